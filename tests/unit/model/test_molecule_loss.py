"""The default task's arithmetic, and a stored model's answers, against the stock model."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from transformers import BertForMaskedLM

from embryome.atlas.networks.attention import attention_sums
from embryome.atlas.perturbation.impact import impacts
from embryome.model.embeddings import cell_embeddings
from embryome.model.encoder import Encoder
from embryome.model.fitting import new_trainer
from embryome.model.hidden_molecules import MoleculeBatch, molecule_loss
from embryome.model.tokens import MASK, PAD, Vocabulary
from embryome.model.training import compiled
from embryome.store.model import Bert, load_encoder, write_model
from model_settings import tiny_settings


def with_gradients(parameters, loss):
    found = torch.autograd.grad(loss, parameters, materialize_grads=True)
    return loss.item(), torch.cat([gradient.flatten() for gradient in found])


def stock_output(model, ids, levels):
    ids, levels = torch.as_tensor(ids).long(), torch.as_tensor(levels).long()
    return model(
        ids, ids != PAD, position_ids=levels, output_hidden_states=True, output_attentions=True
    )


def stock_loss(model, batch):
    genes = stock_output(model, batch.ids, batch.levels).hidden_states[-2]
    rows = zip(genes, batch.visible, strict=True)
    cells = torch.stack([hidden[visible].mean(dim=0) for hidden, visible in rows])
    cells = cells - cells.mean(dim=0)
    directions = cells / cells.square().mean(dim=1, keepdim=True).sqrt()
    logits = model.cls(directions + batch.noise)[:, batch.genes] + batch.offsets
    return torch.nn.functional.cross_entropy(logits, batch.shares)


def test_with_every_query_the_loss_and_gradients_are_the_stock_models(
    stock_by_level, ragged, levels
):
    model, lengths = stock_by_level, np.count_nonzero(ragged, axis=1)
    # Each length divides 12, so 12 queries ask every position equally often.
    cells = np.flatnonzero(12 % lengths == 0)
    ids, places = (torch.tensor(part[cells]).long() for part in (ragged, levels))
    queries = torch.arange(12) % torch.tensor(lengths[cells, None])
    genes, noise = torch.arange(2, 42, 2), torch.randn(len(cells), 12)
    shares, offsets = torch.randn(2, len(cells), 20)
    offsets.requires_grad_()
    batch = MoleculeBatch(
        ids, ids != PAD, places, queries, genes, shares.softmax(1), noise, offsets
    )
    parameters = [*model.parameters(), offsets]
    ours = with_gradients(parameters, molecule_loss(Encoder.of(model), batch))
    expected = with_gradients(parameters, stock_loss(model, batch))
    torch.testing.assert_close(ours, expected, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("has_batches", [True, False])
def test_the_gpus_loss_is_one_graph_for_every_batch(molecules, has_batches):
    tokens = molecules if has_batches else replace(molecules, batches=None)
    trainer = new_trainer(tokens, tiny_settings())
    task, encoder, parameters = trainer.task, trainer.encoder, trainer.parameters
    loss = compiled(task.static_loss, backend="aot_eager", mode=None)
    by_depth = np.argsort(tokens.counts.getnnz(axis=1))
    for stance, cells in [("default", by_depth[:8]), ("fail_on_recompile", by_depth[-8:])]:
        static, plain = (
            task.batch(encoder, cells, np.random.default_rng(cells), is_static=is_static)
            for is_static in (True, False)
        )
        with torch.compiler.set_stance(stance):
            ours = with_gradients(parameters, loss(encoder, static))
        expected = with_gradients(parameters, task.eager_loss(encoder, plain))
        torch.testing.assert_close(ours, expected, rtol=1e-4, atol=1e-5)


@torch.no_grad()
def test_a_saved_model_gives_our_answers_in_transformers(stock_by_level, ragged, levels, tmp_path):
    vocabulary = Vocabulary([f"g{gene}" for gene in range(40)], np.ones(40), np.ones(40))
    write_model(tmp_path, Bert.of(stock_by_level), vocabulary, {})
    model = BertForMaskedLM.from_pretrained(tmp_path, attn_implementation="eager")
    cells = np.flatnonzero(ragged[:, 1])
    means, sums, shifts = [], np.zeros((42, 42)), []
    for ids, places in zip(ragged[cells], levels[cells], strict=True):
        ids, places = ids[ids > 0], places[ids > 0]
        output = stock_output(model, np.array([ids, [MASK, *ids[1:]]]), np.array([places] * 2))
        wild, masked = output.hidden_states[-2].double()
        means.append(wild.mean(dim=0))
        sums[np.ix_(ids, ids)] += torch.stack(output.attentions)[:, 0].mean(dim=(0, 1)).numpy()
        shifts.append(1 - torch.cosine_similarity(wild, masked)[1:].mean())

    encoder, masks = load_encoder(tmp_path, device="cpu"), [np.array([0])] * len(cells)
    found = cell_embeddings(encoder, ragged, levels=levels, batch_size=5)
    np.testing.assert_allclose(found[cells], means, atol=1e-5)
    found = attention_sums(encoder, ragged, cells, np.arange(2, 42), levels=levels, batch_size=5)
    np.testing.assert_allclose(found, sums[2:, 2:], atol=1e-5)
    found = impacts(encoder, ragged, cells, masks, levels=levels)
    np.testing.assert_allclose(found, shifts, rtol=1e-3)


@pytest.mark.parametrize("stock", [2], indirect=True)
def test_tokens_of_the_other_task_are_refused(stock, ragged, levels):
    by_rank = Encoder.of(stock)
    for encoder, given in [(by_rank, levels), (replace(by_rank, by_level=True), None)]:
        with pytest.raises(ValueError, match="another kind of position"):
            cell_embeddings(encoder, ragged, levels=given)
