"""Zebraformer's steps at the paper's shape and task, beside the stock `BertForMaskedLM`.

`python benchmarks/bench_model.py` times the CPU, and `... cuda` a GPU. The stock model gets the
same dropout and precision, its fastest attention and fused AdamW, and on a GPU also `torch.compile`
and a vocabulary padded to a multiple of 64.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "workflow" / "scripts"))

import numpy as np
import torch
from transformers import BertForMaskedLM

from embryome.arrays import Floats, Ints
from embryome.atlas.networks.attention import attention_sums
from embryome.atlas.perturbation.impact import impacts
from embryome.model.architecture import Architecture, new_model
from embryome.model.embeddings import cell_embeddings
from embryome.model.encoder import Encoder
from embryome.model.hardware import choose_device, has_bfloat16, to_device
from embryome.model.masked_tokens import MaskedTokens
from embryome.model.masking import IGNORED, mask_tokens
from embryome.model.split import split_cells
from embryome.model.tokens import FIRST_GENE, MASK, Tokens, Vocabulary
from embryome.model.training import Recipe, Trainer
from embryome.settings.defaults import dataset_settings
from harness import Comparison, report

SIZE, LENGTH, EXPRESSED = 28_679, 512, 5000
PAPER = dataset_settings("atlas", preset="paper")
SHAPE = Architecture(**PAPER["model"])
VOCABULARY = Vocabulary([f"g{n}" for n in range(FIRST_GENE, SIZE)], np.ones(SIZE - FIRST_GENE))


@dataclass(frozen=True)
class Workload:
    inference_cells: tuple[int, ...]
    stock_batch: int
    training_batches: tuple[int, ...]
    training_steps: int
    targets: tuple[float, float, float]  # training, embeddings, attention


WORKLOADS = {
    "cpu": Workload((16, 64, 256), 4, (8, 32), 1, (4, 2, 2)),
    # The goals on an H100, in cells per second, over the stock model's stated speeds there.
    "cuda": Workload((4096, 16384), 128, (128,), 50, (20_000 / 4412, 150 / 43, 45 / 7.5)),
}
DEVICE = choose_device(sys.argv[1] if len(sys.argv) > 1 else "cpu")
WORK, MIXED = WORKLOADS[DEVICE.type], has_bfloat16(DEVICE)


def precision() -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=MIXED)


def fresh_model(size: int = SIZE) -> BertForMaskedLM:
    return new_model(SHAPE, vocabulary_size=size, max_tokens=LENGTH, seed=0).to(DEVICE).eval()


def within_a_percent(ours: Floats, peer: Floats) -> None:
    assert np.linalg.norm(ours - peer) < 0.01 * np.linalg.norm(peer)


def training(ids: Ints) -> Comparison:
    cells, is_gpu = np.arange(len(ids)), DEVICE.type == "cuda"
    split = split_cells(ids, cells, held_out=0.1, mask_share=0.15, vocabulary_size=SIZE, seed=0)
    # So small a rate leaves both models near their start, where their losses can be compared.
    recipe = Recipe(
        **PAPER["training"] | {"epochs": 10**4, "batch_size": len(ids), "learning_rate": 1e-8}
    )
    tokens = Tokens(ids, np.ones(len(ids), dtype=bool), VOCABULARY)
    task = MaskedTokens(tokens, split, mask_share=recipe.mask_share)
    trainer = Trainer(fresh_model().train(), task, recipe, seed=0)
    stock = fresh_model(-(-SIZE // 64) * 64 if is_gpu else SIZE).train()
    optimizer = torch.optim.AdamW(stock.parameters(), lr=recipe.learning_rate, fused=True)
    forward = torch.compile(stock) if is_gpu else stock

    def ours() -> Floats:
        trainer.loss_sum.zero_()
        for _ in range(WORK.training_steps):
            trainer.learn_from(cells)
        return np.array(trainer.loss_sum.item() / WORK.training_steps)

    def peer() -> Floats:
        for _ in range(WORK.training_steps):
            masked = mask_tokens(ids, share=0.15, vocabulary_size=SIZE, rng=np.random.default_rng())
            labels = np.full(ids.shape, IGNORED)
            np.put_along_axis(labels, masked.positions, masked.labels, axis=1)
            with precision():
                loss = forward(to_device(masked.ids, DEVICE), labels=to_device(labels, DEVICE)).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(stock.parameters(), recipe.clip_norm)
            optimizer.step()
            optimizer.zero_grad()
        return np.array(loss.item())

    step = f"Training, {WORK.training_steps} x {len(ids)} cells"
    return Comparison(step, ours, peer, WORK.targets[0], within_a_percent, repeats=2)


@torch.no_grad()
def penultimate(model: BertForMaskedLM, ids: Ints) -> Iterator[torch.Tensor]:
    for batch in to_device(ids, DEVICE).split(WORK.stock_batch):
        yield model.bert(batch, output_hidden_states=True).hidden_states[-2]


def embeddings(model: BertForMaskedLM, ids: Ints) -> Comparison:
    def ours() -> Floats:
        return cell_embeddings(Encoder.of(model, mixed_precision=MIXED), ids)

    def peer() -> Floats:
        with precision():
            means = [hidden.float().mean(dim=1) for hidden in penultimate(model, ids)]
        return torch.cat(means).cpu().numpy()

    step = f"Cell embeddings, {len(ids)} cells"
    return Comparison(step, ours, peer, WORK.targets[1], within_a_percent, repeats=5)


def attention(model: BertForMaskedLM, ids: Ints) -> Comparison:
    stock, genes = fresh_model(), np.unique(ids)
    stock.set_attn_implementation("eager")

    def ours() -> Floats:
        encoder = Encoder.of(model, mixed_precision=MIXED)
        return attention_sums(encoder, ids, np.arange(len(ids)), genes).cpu().numpy()

    @torch.no_grad()
    def peer() -> Floats:
        sums, known = torch.zeros(len(genes), len(genes), device=DEVICE), to_device(genes, DEVICE)
        for batch in to_device(ids, DEVICE).split(WORK.stock_batch):
            with precision():
                layers = stock.bert(batch, output_attentions=True).attentions
            mean = torch.cat(layers, dim=1).float().mean(dim=1)
            indices = torch.searchsorted(known, batch)
            pairs = indices[:, :, None] * len(genes) + indices[:, None, :]
            sums.view(-1).index_add_(0, pairs.view(-1), mean.view(-1))
        return sums.cpu().numpy()

    step = f"Attention sums, {len(ids)} cells"
    return Comparison(step, ours, peer, WORK.targets[2], within_a_percent, repeats=5)


def perturbation(model: BertForMaskedLM, ids: Ints, rng: np.random.Generator) -> Comparison:
    """In float32 on both sides, since bfloat16's rounding is as large as the effect."""
    cells = np.repeat(np.arange(len(ids)), 12)
    masks = np.array([rng.permutation(LENGTH)[:5] for _ in cells])

    def ours() -> Floats:
        return impacts(Encoder.of(model), ids, cells, list(masks))

    def peer() -> Floats:
        seen = ids[cells]
        np.put_along_axis(seen, masks, MASK, axis=1)
        wild, hit = (torch.cat([*penultimate(model, each)]).double() for each in (ids, seen))
        distances = 1 - torch.cosine_similarity(wild[cells], hit, dim=-1).cpu().numpy()
        return distances.mean(axis=1, where=seen != MASK)

    return Comparison(f"Perturbation, {len(cells)} trials", ours, peer, 2, within_a_percent)


def comparisons(rng: np.random.Generator) -> Iterator[Comparison]:
    genes, model = FIRST_GENE + rng.permutation(SIZE - FIRST_GENE)[:EXPRESSED], fresh_model()

    def random_cells(count: int) -> Ints:
        return np.array([rng.choice(genes, LENGTH, replace=False) for _ in range(count)])

    for ids in map(random_cells, WORK.inference_cells):
        yield embeddings(model, ids)
        yield attention(model, ids)
        yield perturbation(model, ids[: min(len(ids) // 16, 64)], rng)
    yield from (training(random_cells(size)) for size in WORK.training_batches)


if __name__ == "__main__":
    report(f"model_{DEVICE.type}", comparisons(np.random.default_rng()))
