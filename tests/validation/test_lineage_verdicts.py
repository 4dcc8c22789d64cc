"""Whether held-out eta and the intervals behind the lineage claims mean what they say."""

import numpy as np
import pandas as pd
import pytest

from embryome.claims.lineage import absent
from embryome.claims.lineage_evidence import Evidence
from embryome.claims.verdicts import SUPPORTED
from embryome.lineage.modes.held_out import CrossValidation
from embryome.lineage.variation.effect_sizes import collective_shares
from embryome.lineage.variation.jackknife import deal_folds, interval
from embryome.maxent.covariances import eta
from embryome.maxent.model import Model
from embryome.maxent.resampling import NoisyCells
from embryome.maxent.residuals import remove_types_and_time
from embryome.maxent.selection import explain
from embryome.maxent.shuffles import ACROSS, calibrated_tests
from embryome.maxent.terms import family_terms
from embryome.simulate import ascidian
from embryome.simulate.interactions import precision
from planted_models import SHAPES, ascidian_layout, sample_embryos, staged_embryos

LAYOUT = ascidian_layout(32, 5)
PRECISION = precision(ascidian.INTERACTIONS[32], SHAPES[32], np.array(ascidian.PROGRAMME_VARIANCES))


def planted_stage(n_embryos, rng):
    """The example's 32-cell model in its own PCs, and a sixth gene with the staging time."""
    scores, cells = sample_embryos(LAYOUT, PRECISION, n_embryos, rng)
    mean = np.column_stack([scores, rng.normal(0, 30, n_embryos)[cells.embryos]])
    return NoisyCells(mean, np.zeros_like(mean), cells, np.eye(6)[:5])


def test_held_out_eta_against_new_embryos(record):
    models = {
        "none": Model.with_terms(LAYOUT, []),
        "embryo-wide": Model.with_terms(LAYOUT, family_terms("embryo-wide", 5)),
    }
    rows = []
    for rng in np.random.default_rng(5030).spawn(30):
        old, new = planted_stage(14, rng), planted_stage(14, rng)
        validation = CrossValidation.of(old, deal_folds(old.cells.embryos, 10, rng=rng))
        target, fresh = old.covariances, new.covariances
        for name, model in models.items():
            whole, *folds = (
                explain(model, t, tolerance=1e-3) for t in [target, *validation.targets]
            )
            held_out = validation.etas([fit.covariances for fit in folds])[0]
            ends = interval(whole.eta, np.array([fit.eta for fit in folds]))
            rows.append((name, whole.eta, held_out, eta(fresh, whole.covariances), *ends))
    columns = ["fitted", "held out", "new embryos"]
    table = pd.DataFrame(rows, columns=["model", *columns, "low", "high"])
    for name, own in table.groupby("model"):
        for column in columns:
            record(
                f"{name}: mean eta, {column}",
                f"{own[column].mean():.2f} (SD {own[column].std():.2f})",
            )
        covered = (own.low <= own.fitted.mean()) & (own.fitted.mean() <= own.high)
        record(f"{name}: intervals that hold the mean fitted eta", f"{covered.sum()} of 30", "95%")
        assert covered.mean() >= 0.8
        assert own["held out"].median() == pytest.approx(own["new embryos"].median(), abs=0.1)
    gain = table.groupby("model")["held out"].apply(np.array)
    record(
        "embryo-wide beats none when held out",
        f"{(gain['embryo-wide'] > gain['none']).sum()} of 30",
    )


@pytest.mark.parametrize("n_embryos", [8, 14, 50])
def test_absence_is_supported_only_where_it_is_true(n_embryos, record):
    """A correlation of 0.3 between all cells gives 0.1 of the squared covariances."""
    rates = {}
    for correlation in (0, 0.3):
        verdicts = []
        for rng in np.random.default_rng(31).spawn(40):
            data = staged_embryos(n_embryos, correlation, rng)
            folds = deal_folds(data.cells.embryos, 10, rng=rng)
            share = collective_shares(data, remove_types_and_time, folds, rng=rng)[ACROSS]
            tests = calibrated_tests(
                data.mean,
                data.cells,
                remove_types_and_time,
                data.components,
                replicates=39,
                rng=rng,
            )
            verdicts.append(absent(Evidence("", *share[:3], tests[ACROSS].p <= 0.05), 0, 0.1))
        rates[correlation] = verdicts.count(SUPPORTED)
    record("no signal, and its absence is supported", f"{rates[0]} of 40")
    record("signal at the limit, and its absence is supported", f"{rates[0.3]} of 40", "<= 2")
    assert rates[0.3] <= 2
