"""Maximum-entropy models written out the slow, plain way, and data drawn from known ones."""

import itertools
from pathlib import Path

import numpy as np
import pandas as pd

from embryome.lineage.geometry import geometries
from embryome.maxent.covariances import Cells
from embryome.maxent.model import Model
from embryome.maxent.resampling import NoisyCells
from embryome.maxent.terms import Layout, Term, candidate_terms
from embryome.simulate import ascidian

CONTACTS = Path(__file__).parents[1] / "resources" / "ascidian_contacts.tsv"
SHAPES = geometries(pd.read_csv(CONTACTS, sep="\t"), sides=2)


def ascidian_layout(stage, n_pcs, cell_types=None):
    shape = SHAPES[stage]
    cell_types = cell_types or ascidian.types_of(ascidian.CELL_TYPES[stage])
    type_of = {name: number for number, names in enumerate(cell_types) for name in names}
    types = np.array([type_of[name] for name in shape.blastomeres])
    return Layout(types, n_pcs, 2, shape.contacts, shape.sisters, shape.midline)


def named_term(stage, family, cells, pcs):
    """From blastomere names and PCs numbered from 1, in the candidates' own orientation."""
    cells, pcs = tuple(map(SHAPES[stage].blastomeres.index, cells)), (pcs[0] - 1, pcs[1] - 1)
    is_reversed = cells[0] > cells[1] if family == "directed" else pcs[0] > pcs[1]
    return Term(family, cells[::-1], pcs[::-1]) if is_reversed else Term(family, cells, pcs)


def small_layout(copies, n_pcs=2):
    """A chain of five cells, two of which are a type by themselves."""
    return Layout(
        np.array([0, 1, 0, 2, 0]),
        n_pcs,
        copies,
        contacts=np.array([[0, 1], [1, 2], [2, 3], [3, 4], [0, 2]]),
        sisters=np.array([[0, 1], [3, 4]]),
        midline=np.array([0, 3] if copies == 2 else [], dtype=int),
    )


def random_model(layout, rng, *, strength=0.02):
    terms = candidate_terms(layout)
    roots = rng.normal(0, 0.4, (layout.n_types, layout.n_pcs, layout.n_pcs))
    couplings = roots @ roots.swapaxes(1, 2) + np.eye(layout.n_pcs)
    return Model.with_terms(layout, terms), couplings, terms, rng.normal(0, strength, len(terms))


def plain_precision(layout, couplings, terms, values):
    """J of the whole embryo, entry by entry."""
    cells = list(itertools.product(range(layout.copies), range(layout.n_cells)))

    def is_joined(term, side, p, other_side, q):
        same_side, is_mirror = side == other_side, side != other_side and p == q
        return {
            "embryo-wide": (side, p) != (other_side, q),
            "sister": same_side and sorted([p, q]) in layout.sisters.tolist(),
            "neighbour": (same_side and sorted([p, q]) in layout.contacts.tolist())
            or (is_mirror and p in layout.midline),
            "midline": is_mirror and (p,) == term.cells,
            "directed": same_side and (p, q) == term.cells,
        }[term.family]

    precision = np.zeros((len(cells), layout.n_pcs) * 2)
    for a, (_, p) in enumerate(cells):
        precision[a, :, a, :] = couplings[layout.types[p]]
    for term, value in zip(terms, values, strict=True):
        i, j = term.pcs
        pairs = itertools.product(enumerate(cells), repeat=2)
        joined = [(a, b) for (a, one), (b, other) in pairs if is_joined(term, *one, *other)]
        for entry in {e for a, b in joined for e in ((a, i, b, j), (b, j, a, i))}:
            precision[entry] += value
    return precision.reshape(len(cells) * layout.n_pcs, -1)


def plain_type_covariances(layout, covariance, n_pcs=None):
    types = np.tile(layout.types, layout.copies)
    blocks = covariance.reshape((len(types), n_pcs or layout.n_pcs) * 2).swapaxes(1, 2)
    members = [np.flatnonzero(types == t) for t in range(layout.n_types)]
    result = [np.mean([blocks[p, p] for p in own], axis=0) for own in members]
    for first, second in itertools.combinations_with_replacement(members, 2):
        pairs = [blocks[p, q] for p in first for q in second if p != q]
        result.append(np.mean(pairs, axis=0) if pairs else np.full_like(result[0], np.nan))
    return np.array(result)


def complete_embryos(types, n_embryos):
    embryos = np.repeat(np.arange(n_embryos), len(types))
    return Cells(np.tile(types, n_embryos), embryos, max(types) + 1)


def sample_embryos(layout, precision, n_embryos, rng):
    root = np.linalg.cholesky(np.linalg.inv(precision))
    scores = (rng.standard_normal((n_embryos, len(root))) @ root.T).reshape(-1, layout.n_pcs)
    return scores, complete_embryos(np.tile(layout.types, layout.copies), n_embryos)


def independent_embryos(rng, *, sizes=(4, 4, 4, 2, 2), embryos=11, genes=40, noise_spread=0.0):
    """Zygotic and maternal expression with no interactions, but every trap for a test of them.

    Genes are correlated within a cell, types differ eightfold in variance, embryos differ in
    staging time and deposits (and in noise, if asked), and some cells are missing.
    """
    whole = complete_embryos(np.repeat(np.arange(len(sizes)), sizes), embryos)
    kept = rng.random(len(whole.types)) > 0.04
    cells = Cells(whole.types[kept], whole.embryos[kept], len(sizes))
    programmes = rng.normal(size=(3, genes)) * np.array([[0.4], [0.3], [0.2]])
    own = rng.normal(size=(kept.sum(), 3)) @ programmes + rng.normal(0, 0.4, (kept.sum(), genes))
    own *= rng.permutation(np.geomspace(0.6, 1.7, len(sizes)))[cells.types, None]
    own *= rng.lognormal(0, noise_spread, embryos)[cells.embryos, None]
    levels, drifts = rng.normal(size=(2, len(sizes), genes))[:, cells.types]
    zygotic = own + levels + rng.normal(0, 0.5, embryos)[cells.embryos, None] * drifts
    return zygotic, own + rng.normal(size=(embryos, genes))[cells.embryos], cells


def staged_embryos(n_embryos, correlation, rng, *, missing=0.0):
    """Four types of two cells and two PCs of variance 1. All cells are correlated in the first.

    A third gene carries the staging time. The error bars are zero.
    """
    whole = complete_embryos(np.repeat(np.arange(4), 2), n_embryos)
    shared, times = rng.standard_normal((2, n_embryos))[:, whole.embryos]
    mean = rng.standard_normal((len(shared), 3)) * [np.sqrt(1 - correlation), 1, 0]
    mean += np.column_stack([np.sqrt(correlation) * shared, 0 * times, 5 * times])
    kept = rng.random(len(mean)) >= missing
    cells = Cells(whole.types[kept], whole.embryos[kept], 4)
    return NoisyCells(mean[kept], np.zeros_like(mean[kept]), cells, np.eye(3)[:2])
