"""The default task's arithmetic, and its stored model's answers, against plain versions."""

from dataclasses import replace

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from transformers import BertForMaskedLM

import embryome as em
from embryome.atlas.networks.attention import attention_sums
from embryome.atlas.perturbation.impact import impacts
from embryome.model.embeddings import cell_embeddings
from embryome.model.encoder import Encoder
from embryome.model.fitting import complete_bert, new_trainer, train_last_block
from embryome.model.levels import pool_weights
from embryome.model.tokens import MASK, PAD
from embryome.model.training import compiled
from embryome.store.model import Bert, load_encoder, write_model
from embryome.store.pretrained import HEAD_WEIGHTS
from model_settings import tiny_settings


def with_gradients(parameters, loss):
    found = torch.autograd.grad(loss, parameters)
    return loss.item(), torch.cat([gradient.flatten() for gradient in found])


def stock_output(model, ids, levels):
    ids, levels = torch.as_tensor(ids).long(), torch.as_tensor(levels).long()
    return model(
        ids, ids != PAD, position_ids=levels, output_hidden_states=True, output_attentions=True
    )


def finished(tokens, **model):
    trainer = new_trainer(tokens, settings := tiny_settings(model=model))
    list(trainer.steps())
    complete_bert(trainer)
    return trainer, settings


@pytest.fixture(scope="module")
def trainer(molecules):
    trainer, settings = finished(molecules)
    train_last_block(trainer, molecules, settings)
    return trainer


@pytest.fixture
def folder(trainer, molecules, tmp_path):
    write_model(tmp_path, Bert.of(trainer.model), molecules.vocabulary, {})
    return tmp_path


def test_a_cell_is_a_mean_weighted_by_gene_and_level(trainer, molecules):
    counts = molecules.counts.toarray()
    lowest = np.sqrt(2) ** np.floor(2 * np.log2(np.maximum(counts, 1)))
    weights = (counts > 0) * np.log1p(lowest) * pool_weights(molecules.vocabulary.weight_of_token)
    found = trainer.task.pool(molecules.counts).toarray()
    np.testing.assert_allclose(found, weights / weights.sum(axis=1, keepdims=True), rtol=1e-5)


@pytest.mark.parametrize("has_batches", [True, False])
def test_the_gpus_loss_is_one_graph_with_the_cpus_gradients(molecules, has_batches):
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


@pytest.mark.parametrize(("width", "heads"), [(16, 1), (24, 3), (32, 4), (96, 2)])
def test_stock_bert_holds_the_model_that_was_trained(molecules, width, heads):
    """To 2% of a cell's length, since its layer norms are only nearly linear."""
    trainer, _ = finished(replace(molecules, batches=None), width=width, heads=heads)
    task, encoder, half = trainer.task, Encoder.of(trainer.model), width // 2
    ids, levels = (torch.tensor(part).long() for part in (molecules.ids, molecules.levels))
    trainer.model.set_attn_implementation("eager")
    with torch.no_grad():
        cells = task.model.embed(task.pool(molecules.counts))
        cells -= task.model.embed(task.typical).mean(dim=0)
        logits = task.model.logits(cells, None, torch.arange(encoder.vocabulary_size))
        genes = stock_output(trainer.model.eval(), ids, levels).hidden_states[-2]
        states = encoder.cell_states(ids, levels)
        predicted = encoder.molecule_logits(states)
    errors = (genes[:, :, :half] - cells[:, None]).norm(dim=2)[ids != PAD]
    assert errors.max() < 0.02 * half**0.5
    torch.testing.assert_close(states[:, :half], genes[:, 0, :half], rtol=0, atol=1e-3)
    divergences = F.kl_div(
        *(part[:, 2:].log_softmax(dim=1) for part in (predicted, logits)),
        log_target=True,
        reduction="none",
    )
    assert divergences.sum(dim=1).max() < 1e-3


@torch.no_grad()
def test_a_saved_model_gives_our_answers_in_transformers(folder, molecules):
    model, report = BertForMaskedLM.from_pretrained(
        folder, attn_implementation="eager", output_loading_info=True
    )
    assert not any(report.values())
    tokens, cells = molecules.rows(slice(20)), np.arange(20)
    means, sums, shifts = [], np.zeros((42, 42)), []
    for ids, places in zip(tokens.ids, tokens.levels, strict=True):
        ids, places = ids[ids > 0], places[ids > 0]
        output = stock_output(model, np.array([ids, [MASK, *ids[1:]]]), np.array([places] * 2))
        wild, masked = output.hidden_states[-2].double()
        means.append(wild.mean(dim=0))
        sums[np.ix_(ids, ids)] += output.attentions[-1][0].mean(dim=0).numpy()
        shifts.append(1 - torch.cosine_similarity(wild, masked)[1:].mean())

    encoder, ids, levels = load_encoder(folder, device="cpu"), tokens.ids, tokens.levels
    found = cell_embeddings(encoder, ids, levels=levels, batch_size=7)
    np.testing.assert_allclose(found, means, atol=1e-4)
    found = attention_sums(encoder, ids, cells, np.arange(2, 42), levels=levels, batch_size=7)
    np.testing.assert_allclose(found, sums[2:, 2:], atol=1e-4)
    found = impacts(encoder, ids, cells, [np.array([0])] * 20, levels=levels)
    np.testing.assert_allclose(found, shifts, rtol=1e-2)


def test_a_head_that_is_cut_short_or_missing_is_named(folder):
    (head := folder / HEAD_WEIGHTS).write_bytes(head.read_bytes()[:-4])
    for _ in ("cut short", "missing"):
        with pytest.raises(em.InputError, match=HEAD_WEIGHTS):
            em.load(folder)
        head.unlink(missing_ok=True)


def test_a_first_block_that_no_longer_only_pools_is_refused(folder):
    bert = Bert.read(folder)
    bert.weights["bert.encoder.layer.0.attention.self.query.weight"][0, 0] = 1
    with pytest.raises(em.InputError, match="first block was changed"):
        bert.encoder(device="cpu")


@pytest.mark.parametrize("stock", [2], indirect=True)
def test_tokens_of_the_other_task_are_refused(stock, ragged, levels):
    by_rank = Encoder.of(stock)
    for encoder, given in [(by_rank, levels), (replace(by_rank, by_level=True), None)]:
        with pytest.raises(ValueError, match="another kind of position"):
            cell_embeddings(encoder, ragged, levels=given)
