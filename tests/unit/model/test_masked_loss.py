import numpy as np
import pytest
import torch

from embryome.model.encoder import Encoder
from embryome.model.masked_tokens import MaskedBatch, MaskedTokens
from embryome.model.masking import IGNORED, at_mask_tokens, mask_tokens
from embryome.model.tokens import FIRST_GENE, MASK, PAD
from embryome.model.training import compiled

FORMS = [MaskedTokens.eager_loss, MaskedTokens.static_loss]


def masking(ids, seed=0):
    return mask_tokens(ids, share=0.3, vocabulary_size=42, rng=np.random.default_rng(seed))


def with_gradients(model, loss):
    model.zero_grad()
    loss.backward()
    return loss.item(), torch.cat([p.grad.flatten() for p in model.parameters() if p.requires_grad])


def by_stock(model, masked, levels=None):
    labels = np.full(masked.ids.shape, IGNORED)
    np.put_along_axis(labels, masked.positions, masked.labels, axis=1)
    ids = torch.tensor(masked.ids).long()
    places = None if levels is None else torch.tensor(levels).long()
    output = model(ids, ids != PAD, position_ids=places, labels=torch.tensor(labels))
    return with_gradients(model, output.loss)


def by_ours(loss, model, encoder, masked, levels=None):
    targets = torch.tensor(masked.positions), torch.tensor(masked.labels).long()
    batch = MaskedBatch(*encoder.inputs(masked.ids, levels), *targets)
    return with_gradients(model, loss(encoder, batch))


@pytest.mark.parametrize("loss", FORMS)
@pytest.mark.parametrize("is_padded", [True, False])
def test_loss_and_gradients_equal_the_stock_models(stock, ragged, loss, is_padded):
    masked = masking(ragged if is_padded else ragged[ragged.all(axis=1)])
    ours = by_ours(loss, stock, Encoder.of(stock), masked)
    torch.testing.assert_close(ours, by_stock(stock, masked), rtol=1e-5, atol=2e-6)


def test_so_do_they_for_a_last_block_that_trains_after_one_that_pools(
    stock_by_level, ragged, levels
):
    model, masked = stock_by_level, masking(ragged)
    model.bert.encoder.layer[0].requires_grad_(False)
    ours = by_ours(MaskedTokens.eager_loss, model, Encoder.of(model), masked, levels)
    torch.testing.assert_close(ours, by_stock(model, masked, levels), rtol=1e-5, atol=2e-6)


@pytest.mark.parametrize("loss", FORMS)
def test_mixed_precision_differs_only_by_rounding(stock, ragged, loss):
    masked = masking(ragged)
    value, gradient = by_ours(loss, stock, Encoder.of(stock, mixed_precision=True), masked)
    exact_value, exact_gradient = by_stock(stock, masked)
    assert value == pytest.approx(exact_value, abs=0.02)
    assert 0 < (gradient - exact_gradient).norm() < 0.05 * exact_gradient.norm()


@pytest.mark.parametrize("stock", [2], indirect=True)
def test_the_gpus_loss_is_one_graph_for_every_batch(stock, ragged):
    loss, encoder = (
        compiled(MaskedTokens.static_loss, backend="aot_eager", mode=None),
        Encoder.of(stock),
    )
    for stance, masked in [
        ("default", masking(ragged[:8], seed=1)),
        ("fail_on_recompile", masking(ragged[8:16], seed=2)),
    ]:
        with torch.compiler.set_stance(stance):
            ours = by_ours(loss, stock, encoder, masked)
        torch.testing.assert_close(ours, by_stock(stock, masked), rtol=1e-5, atol=2e-6)


def test_masking_follows_berts_shares():
    ids = np.tile(np.arange(2, 202), (400, 1))
    ids[200:, 100:] = PAD
    masked = mask_tokens(ids, share=0.15, vocabulary_size=5000, rng=np.random.default_rng(0))
    is_used = masked.labels != IGNORED
    assert is_used.sum(axis=1).tolist() == [30] * 200 + [15] * 200
    shown = np.take_along_axis(masked.ids, masked.positions, axis=1)[is_used]
    assert np.mean(shown == MASK) == pytest.approx(0.8, abs=0.015)
    assert np.mean(shown == masked.labels[is_used]) == pytest.approx(0.1, abs=0.01)
    assert np.sum(masked.ids != ids) == np.sum(shown != masked.labels[is_used])
    assert np.array_equal(masked.ids == PAD, ids == PAD)
    assert masked.labels[is_used].min() >= FIRST_GENE
    assert np.sum(at_mask_tokens(masked).labels != IGNORED) == np.sum(masked.ids == MASK)
