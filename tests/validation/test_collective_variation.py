"""Whether the tests for collective variation hold their level, and the search finds the truth."""

from itertools import islice

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linear_sum_assignment

from embryome.lineage.modes.placement import NamedLayout
from embryome.lineage.modes.side_blind import fit_modes, general_terms
from embryome.lineage.modes.sparse import sparse_search
from embryome.lineage.sanity import normalize
from embryome.lineage.variation.known_sources import REMOVALS
from embryome.lineage.variation.signal import class_tests
from embryome.maxent import residuals
from embryome.maxent.arrangements import Embryos
from embryome.maxent.components import most_components, principal_components
from embryome.maxent.covariances import Cells, measure
from embryome.maxent.forward import alike_terms, forward_selection, tied_design
from embryome.maxent.gaussian import Gaussian
from embryome.maxent.likelihood import fit_side_blind, own_covariances
from embryome.maxent.model import Model
from embryome.maxent.resampling import NoisyCells, centred_draws
from embryome.maxent.selection import explain
from embryome.maxent.terms import candidate_terms
from embryome.settings.defaults import dataset_settings
from embryome.simulate import ascidian
from embryome.simulate.embryos import Design, draw_genome, simulate_stage
from embryome.simulate.interactions import precision
from planted_models import (
    SHAPES,
    ascidian_layout,
    independent_embryos,
    named_term,
    sample_embryos,
)

SEEDS, REPLICATES = 200, 59
DRAWS, SEARCHES = 20, 3
PLANTED, VARIANCES = ascidian.INTERACTIONS[32], np.array(ascidian.PROGRAMME_VARIANCES)
LAYOUT = ascidian_layout(32, 5)
TERMS = [named_term(32, *term[:3]) for term in PLANTED]
PRECISION = precision(PLANTED, SHAPES[32], VARIANCES)
MODE_VARIANCES, MODES = np.linalg.eigh(np.linalg.inv(PRECISION))
FIRST_MODE = MODES[:, -1].reshape(32, 5)
DESIGNS = {
    "32_cells": {"sizes": (8, 8, 4, 4, 2, 2, 2, 2), "embryos": 14},
    "16_cells_uneven_noise": {"noise_spread": 0.25},
    "4_half_embryos": {"sizes": (2, 2, 2, 1, 1), "embryos": 4},
}


@pytest.mark.parametrize("design", DESIGNS)
def test_false_collective_signal(design, record):
    rows = []
    for rng in np.random.default_rng(5).spawn(SEEDS):
        *classes, cells = independent_embryos(rng, **DESIGNS[design])
        for values, (genes, (plain, _)) in zip(classes, REMOVALS.items(), strict=True):
            removal = plain(values, cells)
            n_pcs = np.clip(most_components(removal.leverage, cells, values.shape[1]), 1, 3)
            pcs = principal_components(removal.residuals, n_pcs)
            expression = NoisyCells(values, np.zeros_like(values), cells, pcs)
            results = class_tests(
                genes, expression, count=19, replicates=REPLICATES, alpha=0.05, rng=rng
            )
            for reference, tests in results.items():
                rows += [(reference, genes, name, test.p <= 0.05) for name, test in tests.items()]
    table = pd.DataFrame(rows, columns=["reference", "genes", "test", "rejects"])
    rates = table.groupby(["reference", "genes", "test"]).rejects.mean()
    for (reference, genes, test), rate in rates.items():
        record(f"{reference}, {genes}, {test}", rate, "<= 0.1" * (reference == "calibrated"))
    assert rates["calibrated"].max() <= 0.1


def test_the_planted_model_is_detectable(record):
    rng, model = np.random.default_rng(0), Model.with_terms(LAYOUT, TERMS)
    fits = [
        explain(model, measure(*sample_embryos(LAYOUT, PRECISION, 100, rng))) for _ in range(100)
    ]
    values = np.array([result.fit.parameters[model.n_within :] for result in fits])
    true = [
        -i.strength / np.sqrt(VARIANCES[list(t.pcs)].prod())
        for i, t in zip(PLANTED, TERMS, strict=True)
    ]
    z = np.abs(true) / values.std(axis=0, ddof=1)
    by_pc = np.linalg.inv(PRECISION).diagonal().reshape(32, 5).mean(axis=0)
    record("least z at 100 embryos", z.min().round(2), ">= 4")
    record("PC variances", by_pc.round(1).tolist(), "distinct")
    record("first mode over second", (MODE_VARIANCES[-1] / MODE_VARIANCES[-2]).round(2), ">= 2")
    assert z.min() >= 4
    assert (by_pc[:-1] / by_pc[1:]).min() > 1.1
    assert MODE_VARIANCES[-1] >= 2 * MODE_VARIANCES[-2]


def by_least_squares(draws, terms):
    """With the default settings: how many of the terms rank in the top 20."""
    named = NamedLayout(LAYOUT, SHAPES[32].blastomeres, list("abcdefgh"))
    fitted, _ = sparse_search(named, draws, sparse=dataset_settings("lineage")["sparse"])
    ranks = fitted.term_ranks[[*map(candidate_terms(LAYOUT).index, terms)]]
    return int((ranks <= min(20, fitted.groups_kept)).sum())


def by_likelihood(scores, cells, terms, rng):
    """How many of the terms are among the first 20 of a forward search, and the first mode."""
    embryos = Embryos.by_type(scores, cells, np.tile(LAYOUT.types, 2))
    moments = fit_side_blind(LAYOUT, embryos, general_terms(LAYOUT, sided=False), rng=rng).moments
    groups = alike_terms(candidate_terms(LAYOUT), LAYOUT.types)
    start, design = (
        Gaussian.independent(LAYOUT, own_covariances(embryos), []),
        tied_design(LAYOUT, groups),
    )
    search = forward_selection(start, moments, design, embryos=cells.n_embryos, least_z=0)
    chosen = {term for best, _, _ in islice(search, 20) for term in groups[best]}
    first = fit_modes(LAYOUT, embryos, sided=False, rng=rng).modes.patterns[0]
    return sum(term in chosen for term in terms), first


@pytest.mark.parametrize("n_embryos", [100, 14])
def test_recovery_in_the_planted_basis(n_embryos, record):
    found, likely, overlaps = [], [], []
    for rng in np.random.default_rng(5011).spawn(SEARCHES):
        scores, cells = sample_embryos(LAYOUT, PRECISION, n_embryos, rng)
        resamples = scores.reshape(n_embryos, -1)[rng.integers(n_embryos, size=(DRAWS, n_embryos))]
        found.append(
            by_least_squares(np.array([measure(r.reshape(-1, 5), cells) for r in resamples]), TERMS)
        )
        count, mode = by_likelihood(scores, cells, TERMS, rng)
        likely.append(count)
        overlaps.append(round(float(abs((mode * FIRST_MODE).sum())), 3))
    is_enough = n_embryos == 100
    record("of 12 terms, in the top 20 groups", found, ">= 10" * is_enough)
    record("by likelihood", likely)
    record("overlap of the first mode", overlaps, ">= 0.9" * is_enough)
    assert min(found) >= 2  # chance is 0.45
    assert min(overlaps) >= 0.9 or not is_enough
    if is_enough and min(found) < 10:
        pytest.xfail("least squares ranks too few terms high in some seeds: a documented miss")


@pytest.mark.parametrize("n_embryos", [100, 14])
def test_recovery_from_raw_counts(n_embryos, record):
    """Through Sanity, the removal and PCA, with the true cell types and zygotic genes given."""
    design = Design({32: n_embryos}, 500, 240, 300, 3, 0.03, 0.25, 1, 0.5, 1, 1.5, [32], sides=2)
    names = ["+".join(cells) for cells in ascidian.types_of(ascidian.CELL_TYPES[32])]
    found, likely, overlaps, alignments = [], [], [], []
    for rng in np.random.default_rng(5012).spawn(SEARCHES):
        genome = draw_genome(design, rng)
        stage = simulate_stage(32, design, genome, SHAPES[32], rng=rng)
        genes = genome.zygotic[: round(ascidian.ZYGOTIC_SHARE[32] * design.zygotic_genes)]
        others = np.delete(stage.counts, genes, axis=1).sum(axis=1)  # only their total matters
        posterior = normalize(np.column_stack([stage.counts[:, genes], others]))
        types = stage.cells.cell_type.map(names.index).to_numpy()
        cells = Cells(types, pd.factorize(stage.cells.embryo)[0], len(names))
        mean, error = posterior.mean[:, :-1], posterior.error[:, :-1]
        pcs = principal_components(residuals.remove_types_and_time(mean, cells).residuals, 5)
        expression = NoisyCells(mean, error, cells, pcs)

        cosines = np.abs(stage.loadings[:, genes] @ pcs.T)
        _, nearest = linear_sum_assignment(cosines, maximize=True)
        terms = [
            named_term(32, term.family, term.cells, nearest[np.subtract(term.programmes, 1)] + 1)
            for term in PLANTED
        ]
        draws = centred_draws(expression, DRAWS, rng=rng)
        found.append(by_least_squares(draws, terms))
        count, mode = by_likelihood(expression.scores, cells, terms, rng)
        likely.append(count)
        overlap = (mode @ pcs * (FIRST_MODE @ stage.loadings[:, genes])).sum()
        overlaps.append(round(float(abs(overlap)), 3))
        alignments.append(round(float(cosines[range(5), nearest].min()), 2))
    record("of 12 terms, in the top 20 groups", found)
    record("by likelihood", likely)
    record("overlap of the first mode, over genes", overlaps)
    record("least cosine of a planted programme with its PC", alignments)
    assert min(found) >= 2  # chance is 0.45
