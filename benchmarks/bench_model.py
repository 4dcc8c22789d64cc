"""Zebraformer's steps on the CPU, at the paper's shape, beside the stock `BertForMaskedLM`.

The stock model gets the same dropout and precision, its fastest attention, and fused AdamW.
"""

import copy

import numpy as np
import torch
from transformers import BertForMaskedLM

from embryome.arrays import Floats, Ints
from embryome.atlas.attention import attention_sums
from embryome.atlas.embeddings import cell_embeddings
from embryome.atlas.encoder import Encoder
from embryome.atlas.hardware import has_bfloat16
from embryome.atlas.masking import IGNORED, mask_tokens, split_cells
from embryome.atlas.model import Architecture, new_model
from embryome.atlas.perturbation import impacts
from embryome.atlas.tokens import FIRST_GENE, MASK
from embryome.atlas.training import Recipe, Trainer
from harness import Comparison, report

SIZE, LENGTH, N_CELLS, STOCK_BATCH = 28_679, 512, 32, 4
SHAPE = Architecture(width=384, layers=2, heads=3, feed_forward=1152, dropout=0.1)
MIXED = has_bfloat16(torch.device("cpu"))


def precision() -> torch.autocast:
    return torch.autocast("cpu", torch.bfloat16, enabled=MIXED)


def within_a_percent(ours: Floats, peer: Floats) -> None:
    assert np.linalg.norm(ours - peer) < 0.01 * np.linalg.norm(peer)


def training(model: BertForMaskedLM, ids: Ints) -> Comparison:
    cells, stock = np.arange(len(ids)), copy.deepcopy(model).train()
    split = split_cells(ids, cells, held_out=0.1, mask_share=0.15, vocabulary_size=SIZE, seed=0)
    recipe = Recipe(epochs=10, batch_size=len(ids), learning_rate=5e-4)
    trainer = Trainer(copy.deepcopy(model), ids, split, recipe, seed=0)
    optimizer = torch.optim.AdamW(stock.parameters(), lr=recipe.learning_rate, fused=True)

    def ours() -> Floats:
        trainer.learn_from(cells)
        return np.array(trainer.loss_sum.item())

    def peer() -> Floats:
        masked = mask_tokens(ids, share=0.15, vocabulary_size=SIZE, rng=np.random.default_rng())
        labels = np.full(ids.shape, IGNORED)
        np.put_along_axis(labels, masked.positions, masked.labels, axis=1)
        with precision():
            loss = stock(torch.from_numpy(masked.ids), labels=torch.from_numpy(labels)).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(stock.parameters(), recipe.clip_norm)
        optimizer.step()
        optimizer.zero_grad()
        return np.array(loss.item())

    return Comparison(f"training, a step of {len(ids)} cells", ours, peer, 4, within_a_percent, 2)


@torch.no_grad()
def penultimate(model: BertForMaskedLM, ids: Ints) -> torch.Tensor:
    batches = torch.from_numpy(ids).split(STOCK_BATCH)
    return torch.cat([model.bert(b, output_hidden_states=True).hidden_states[-2] for b in batches])


def embeddings(model: BertForMaskedLM, ids: Ints) -> Comparison:
    def ours() -> Floats:
        return cell_embeddings(Encoder.of(model, mixed_precision=MIXED), ids)

    def peer() -> Floats:
        with precision():
            return penultimate(model, ids).float().mean(dim=1).numpy()

    return Comparison(f"embeddings, {len(ids)} cells", ours, peer, 2, within_a_percent)


def attention(model: BertForMaskedLM, ids: Ints) -> Comparison:
    stock, genes = copy.deepcopy(model), np.unique(ids)
    stock.set_attn_implementation("eager")

    def ours() -> Floats:
        encoder = Encoder.of(model, mixed_precision=MIXED)
        return attention_sums(encoder, ids, np.arange(len(ids)), genes).numpy()

    @torch.no_grad()
    def peer() -> Floats:
        sums = torch.zeros(len(genes), len(genes))
        for batch in torch.from_numpy(ids).split(STOCK_BATCH):
            with precision():
                layers = stock.bert(batch, output_attentions=True).attentions
            mean = torch.cat(layers, dim=1).float().mean(dim=1)
            indices = torch.searchsorted(torch.from_numpy(genes), batch)
            pairs = indices[:, :, None] * len(genes) + indices[:, None, :]
            sums.view(-1).index_add_(0, pairs.view(-1), mean.view(-1))
        return sums.numpy()

    return Comparison(f"attention sums, {len(ids)} cells", ours, peer, 2, within_a_percent)


def perturbation(model: BertForMaskedLM, ids: Ints, rng: np.random.Generator) -> Comparison:
    """In float32 on both sides, since bfloat16's rounding is as large as the effect."""
    cells = np.repeat(np.arange(len(ids)), 12)
    masks = np.array([rng.permutation(LENGTH)[:5] for _ in cells])

    def ours() -> Floats:
        return impacts(Encoder.of(model), ids, cells, list(masks))

    def peer() -> Floats:
        seen = ids[cells]
        np.put_along_axis(seen, masks, MASK, axis=1)
        wild, hit = penultimate(model, ids).double()[cells], penultimate(model, seen).double()
        distances = 1 - torch.cosine_similarity(wild, hit, dim=-1).numpy()
        return distances.mean(axis=1, where=seen != MASK)

    return Comparison(f"perturbation, {len(cells)} trials", ours, peer, 2, within_a_percent)


def main() -> None:
    rng = np.random.default_rng()
    common = FIRST_GENE + rng.permutation(SIZE - FIRST_GENE)[:5000]
    ids = np.array([rng.permutation(common)[:LENGTH] for _ in range(N_CELLS)])
    model = new_model(SHAPE, vocabulary_size=SIZE, max_tokens=LENGTH, seed=0).eval()
    comparisons = [embeddings(model, ids), attention(model, ids), perturbation(model, ids[:2], rng)]
    report("model", [*comparisons, training(model, ids)])


if __name__ == "__main__":
    main()
