from unittest.mock import Mock

import numpy as np
import pytest
import torch

from embryome.errors import InputError
from embryome.model import fitting, schedule
from embryome.model.baselines import RankRule, gene_frequencies, swap_for_matching_medians
from embryome.model.encoder import Encoder
from embryome.model.gate import beats_frequencies
from embryome.model.informed_start import RANK_OFFSET, gene_loadings
from embryome.model.quality import model_quality
from embryome.model.tokens import FIRST_GENE, MASK, PAD
from embryome.store.resume import save_atomically
from model_settings import tiny_settings

SPLIT = {"seed": 0, "training": {"held_out": 0.3, "mask_share": 0.15}}


@pytest.fixture(params=["two_types", "molecules"], ids=["masked tokens", "hidden molecules"])
def tokens(request):
    return request.getfixturevalue(request.param)


def new_trainer(tokens, **training):
    settings = tiny_settings(model={"dropout": 0.1}, **SPLIT["training"], **training)
    return fitting.new_trainer(tokens, settings)


def trained(trainer):
    list(trainer.steps())
    return trainer


def quality_of(trainer, tokens):
    return model_quality(Encoder.of(trainer.model), tokens, SPLIT)


def assert_same(trainer, other):
    torch.testing.assert_close(trainer.parameters, other.parameters, rtol=0, atol=0)
    assert [epoch[:3] for epoch in trainer.history] == [epoch[:3] for epoch in other.history]


def assert_resumes(begin, path, *, killed_after):
    """Gives the run that was never stopped."""
    whole = begin()
    for _ in whole.steps():
        if whole.step in killed_after:
            save_atomically(whole.state(), path / f"{whole.step}.pt")
    for step in killed_after:
        resumed = begin()
        resumed.restore(torch.load(path / f"{step}.pt"))
        assert resumed.step == step
        assert_same(trained(resumed), whole)
    return whole


def test_a_resumed_run_ends_with_the_same_weights(tokens, tmp_path):
    assert_resumes(lambda: new_trainer(tokens), tmp_path, killed_after=[4, 9, 18])


def test_so_does_one_whose_loss_has_stalled(molecules, tmp_path):
    def begin():
        trainer = new_trainer(molecules, epochs=None)
        trainer.schedule = schedule.Schedule(1, steps=100, check_every=2, span=99, may_stop=True)
        trainer.task.held_out_loss = lambda encoder: 1.0
        return trainer

    stall = 2 * (schedule.PATIENCE + 1)
    whole = assert_resumes(begin, tmp_path, killed_after=[stall - 1, stall, stall + 1])
    assert whole.step == stall + 2 * schedule.CHECKS_TO_COOL


def test_the_number_of_threads_changes_only_rounding(tokens):
    before, losses = torch.get_num_threads(), []
    for threads in (1, 2):
        torch.set_num_threads(threads)
        losses.append(trained(new_trainer(tokens, epochs=1)).history[-1].validation_loss)
    torch.set_num_threads(before)
    assert losses[0] == pytest.approx(losses[1], abs=1e-4)


def test_the_gate_passes_a_model_that_learned_the_types_and_not_an_untrained_one(two_types):
    trainer = new_trainer(two_types, epochs=12)
    assert not beats_frequencies(quality_of(trainer, two_types), min_gain=0)
    quality = quality_of(trained(trainer), two_types)
    assert beats_frequencies(quality, min_gain=0)
    assert quality["frequency_baseline_loss"] == pytest.approx(np.log(40), abs=0.05)
    assert quality["validation_loss"] == pytest.approx(np.log(20), abs=0.15)
    assert quality["validation_loss"] == pytest.approx(trainer.history[-1].validation_loss)
    # The order of these cells' genes is random, so rank says nothing and a swap costs all.
    assert quality["rank_baseline_loss"] > quality["validation_loss"] + 0.4
    assert quality["swapped_context_loss"] > quality["validation_loss"] + 0.4


def test_the_gate_refuses_a_model_that_diverged():
    diverged = {"gain_over_frequencies": np.nan, "gain_standard_error": np.nan}
    assert not beats_frequencies(diverged, min_gain=0)


def test_the_informed_start_is_the_svd_of_genes_weighted_by_rank(two_types):
    ids, table = two_types.ids.copy(), np.zeros((200, 42))
    ids[::3, 9:] = PAD
    np.put_along_axis(table, ids, (ids != PAD) / np.sqrt(np.arange(12) + RANK_OFFSET), axis=1)
    table /= np.linalg.norm(table, axis=1, keepdims=True)
    _, sizes, vectors = np.linalg.svd(table - table.mean(axis=0), full_matrices=False)
    torch.manual_seed(0)
    loadings = gene_loadings(ids, vocabulary_size=42, rank=1).numpy()[:, 0]
    np.testing.assert_allclose(np.abs(loadings), np.abs(sizes[0] ** 0.5 * vectors[0]), atol=1e-3)


def test_the_rank_rule_is_a_distribution_and_finds_a_planted_order():
    rng = np.random.default_rng(0)
    medians = rng.uniform(size=300)
    held = [rng.permutation(300)[:60] for _ in range(200)]
    ids = FIRST_GENE + np.array([genes[np.argsort(medians[genes])] for genes in held])
    frequencies = gene_frequencies(ids, np.arange(200), vocabulary_size=302)
    rule, genes = RankRule.fit(ids, frequencies, medians), np.arange(FIRST_GENE, 302)
    for previous in (PAD, *genes[::7]):
        assert rule.probabilities(np.full(300, previous), genes).sum() == pytest.approx(1)
    # Each gene is held with chance p, so the gap to the next one is geometric.
    p = 0.2
    entropy = -(p * np.log(p) + (1 - p) * np.log(1 - p)) / p
    loss = -np.log(rule.probabilities(ids[:, :-1], ids[:, 1:])).mean()
    assert loss == pytest.approx(entropy, abs=0.06)


def test_a_swap_gives_another_gene_of_nearly_the_same_median():
    rng = np.random.default_rng(0)
    medians, ids = rng.permutation(50).astype(float), np.tile(np.arange(52), (20, 1))
    swapped = swap_for_matching_medians(ids, np.full(52, 0.02), medians, rng=rng)
    assert (swapped[:, :FIRST_GENE] == [PAD, MASK]).all()
    assert set(np.abs(medians[swapped[:, FIRST_GENE:] - FIRST_GENE] - medians).flat) == {1, 2}


@pytest.mark.parametrize("fails_in", ["forward", "backward"])
def test_training_goes_on_uncompiled_if_compiling_fails(tokens, fails_in, caplog):
    def fail(*_):
        raise RuntimeError("Failed to find C compiler.\nMore detail")

    def compiled(encoder, batch):
        if fails_in == "forward":
            fail()
        # Fails last, when the other weights have their gradients already.
        zero = 0 * trainer.parameters[0].sum()
        zero.register_hook(fail)
        return zero + trainer.task.eager_loss(encoder, batch)

    caplog.set_level("INFO", "embryome")
    trainer = new_trainer(tokens, epochs=1)
    trainer.is_compiled, trainer.loss = True, compiled
    assert_same(trained(trainer), trained(new_trainer(tokens, epochs=1)))
    (message,) = caplog.messages
    assert "uncompiled" in message
    assert "Failed to find C compiler" in message


def test_a_batch_too_large_for_the_gpu_names_the_setting(two_types):
    trainer = new_trainer(two_types)
    trainer.loss = Mock(side_effect=torch.OutOfMemoryError)
    with pytest.raises(InputError, match=r"16 cells at a time.*`training\.batch_size`"):
        trained(trainer)
