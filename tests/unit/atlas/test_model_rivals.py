"""A model that loses to its simple rival is called so everywhere, and PCA is a fair rival."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix
from sklearn.decomposition import PCA

import embryome as em
from embryome.claims.atlas_model import rival_claim
from embryome.claims.verdicts import NOT_SUPPORTED, SUPPORTED, UNDERPOWERED, claims_table
from embryome.figures.catalogue import FIGURES, MODEL_QUALITY
from embryome.model.gate import LOSES, judge
from embryome.model.neighbours import neighbour_accuracy, principal_components
from embryome.report.overview import overview
from embryome.store.metrics import write_metrics
from embryome.tables import write_table

RIVALS = {
    "a low-rank model": {"rank_baseline_loss": 7.0, "low_rank_baseline_loss": 6.5},
    "the rank rule": {"rank_baseline_loss": 6.5, "swapped_rank_baseline_loss": 6.8},
}
for_both_tasks = pytest.mark.parametrize("rival", RIVALS)


def losses_of(rival, loss):
    swapped = {"swapped_context_loss": loss + 1} if rival == "the rank rule" else {}
    return {"validation_loss": loss, "frequency_baseline_loss": 7.0} | RIVALS[rival] | swapped


def quality_of(rival, loss):
    """Without `lead_over_rival`, which the first release did not write."""
    return losses_of(rival, loss) | {"gain_over_frequencies": 7 - loss, "gain_standard_error": 0.01}


@for_both_tasks
@pytest.mark.parametrize(
    ("loss", "passes", "warns"), [(6, True, False), (6.7, True, True), (6.99, False, False)]
)
def test_the_gate_refuses_or_warns(rival, loss, passes, warns):
    passed, message = judge(quality_of(rival, loss), min_gain=0, origin="informed")
    assert (passed, message.startswith(LOSES)) == (passes, warns)
    assert f"6.500 from {rival}" in message
    advice = "preset: standard" if rival == "the rank rule" else "training.effort"
    assert (advice in message) == (loss > 6.5)


@for_both_tasks
def test_a_diverged_model_that_is_let_through_still_warns(rival):
    assert not judge(quality_of(rival, np.nan), min_gain=0, origin="random").passed
    passed, message = judge(quality_of(rival, np.nan), min_gain=None, origin="random")
    assert passed
    assert message.startswith(LOSES)


@for_both_tasks
@pytest.mark.parametrize(
    ("loss", "at_gate", "verdict"),
    [(6, 6, SUPPORTED), (6.7, 6.7, NOT_SUPPORTED), (6.4, 6.51, UNDERPOWERED)],
)
def test_the_claim_and_the_overview_agree_with_the_gate(rival, loss, at_gate, verdict):
    rng = np.random.default_rng(0)
    cells = pd.DataFrame({"set": "held out", "embryo": np.arange(200) // 20, "tokens": 1})
    cells = cells.assign(**{k: rng.normal(v, 0.05, 200) for k, v in losses_of(rival, loss).items()})
    quality = pd.DataFrame(quality_of(rival, at_gate).items())
    claim = rival_claim(cells, quality, resamples=200, rng=rng)
    assert (claim.verdict, claim.observed) == (verdict, pytest.approx(6.5 - loss, abs=0.03))
    assert claim.control.startswith(f"{LOSES}, {rival}") == (at_gate > 6.5)
    page = overview("mine", claims_table([claim]), pd.DataFrame(), None, simulated=False)
    assert (LOSES in page.partition("<table")[0]) == (at_gate > 6.5)


@for_both_tasks
@pytest.mark.parametrize("loss", [6, 6.7])
def test_a_figure_from_a_losing_model_says_so(rival, loss, tmp_path):
    (tables := tmp_path / "tables").mkdir()
    write_metrics(quality_of(rival, loss), tables / "model_quality.tsv")
    curve = pd.DataFrame({"epoch": [1, 2], "training_loss": loss, "validation_loss": loss})
    write_table(curve, tables / "training_curve.tsv")
    figure = em.results(tmp_path).figure("training")
    assert any(f"{LOSES}, {rival}" in text.get_text() for text in figure.texts) == (loss > 6.5)
    bars = [label.get_text() for label in figure.axes[1].get_yticklabels()]
    assert ("Rank rule" in bars, "Low-rank model" in bars) == ("rule" in rival, "low" in rival)


def test_every_atlas_figure_but_quality_control_can_carry_the_warning():
    unwarned = [name for name, each in FIGURES["atlas"].items() if MODEL_QUALITY not in each.tables]
    assert unwarned == ["qc"]


def typed_counts(n_cells, *, types):
    rng = np.random.default_rng(0)
    labels = rng.integers(types, size=n_cells)
    return csr_matrix(rng.poisson(rng.gamma(1, 1, (types, 200))[labels])), labels


def test_the_components_are_those_of_an_exact_pca():
    counts, _ = typed_counts(400, types=8)
    before, totals = counts.toarray(), counts.sum(axis=1).A
    exact = PCA(50, svd_solver="full").fit_transform(np.log1p(before / totals * np.median(totals)))
    found = principal_components(counts, rng=np.random.default_rng(0))
    np.testing.assert_allclose(found.var(axis=0), exact.var(axis=0), rtol=1e-3)
    np.testing.assert_allclose(abs(found[:, :7]), abs(exact[:, :7]), atol=1e-2)
    np.testing.assert_array_equal(counts.toarray(), before)


def test_pca_is_fitted_on_every_learned_cell_and_scored_on_the_sample():
    (counts, labels), asked = typed_counts(600, types=3), []
    learned = np.arange(600) % 3 > 0
    cells = pd.DataFrame({"cell_type": labels, "embryo": (np.arange(600) % 4).astype(str)})
    table = neighbour_accuracy(
        {"trained": np.eye(3)[labels]},
        lambda chosen: asked.append(chosen) or counts[chosen],
        cells,
        learned,
        accuracy_cells=150,
        neighbours=15,
        resamples=20,
        seed=0,
    )
    np.testing.assert_array_equal(asked, [learned])
    assert (set(table["cells"]), set(table["accuracy"])) == ({150}, {1})
