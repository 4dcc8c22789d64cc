"""How well a cell's nearest neighbours predict its labels."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import normalize

from embryome.arrays import Bools, Floats, Ints
from embryome.atlas.estimates import embryo_means
from embryome.model.leading_axes import leading_axes
from embryome.model.sparse_products import over_columns, over_rows
from embryome.model.tokens import CELLS_PER_BLOCK
from embryome.replicates import has_embryos
from embryome.streams import stream

COMPONENTS = 50
TOLERANCE = 0.03  # squared, it bounds the relative error of each component's variance
FOLDS = 5
LABELS = ("cell_type", "time", "domain")
COLUMNS = ["label", "held_out", "method", "cells", "embryos", "accuracy", "low", "high"]
COLUMNS += ["trained_lead", "lead_low", "lead_high"]


def principal_components(counts: csr_matrix, *, rng: np.random.Generator) -> Floats:
    """Of log(1 + count), after each cell is scaled to the median total. Floats are overwritten."""
    # In place and in blocks, since the counts of a large atlas take gigabytes.
    logs = counts.astype(np.float32, copy=False)
    totals = np.asarray(logs.sum(axis=1)).ravel()
    scales, (cells, genes) = np.median(totals) / np.maximum(totals, 1), logs.shape
    for start in range(0, cells, CELLS_PER_BLOCK):
        ends = logs.indptr[start : start + CELLS_PER_BLOCK + 1]
        values = logs.data[ends[0] : ends[-1]]
        values[:] = np.log1p(values * np.repeat(scales[start:][: len(ends) - 1], np.diff(ends)))

    def covariance(axes: Floats) -> Floats:
        scores = over_columns(logs, over_rows(logs, axes - axes.mean(axis=0)))
        return scores - scores.mean(axis=0)

    rank, seed = min(COMPONENTS, min(cells, genes) - 1), int(rng.integers(2**31))
    variances, axes = leading_axes(covariance, cells, rank, tolerance=TOLERANCE, seed=seed)
    return (axes * np.sqrt(variances.clip(min=0)))[:, ::-1]


def random_folds(n_cells: int, *, rng: np.random.Generator) -> Ints:
    return rng.permutation(n_cells) % FOLDS


def is_predicted(embeddings: Floats, labels: Ints, folds: Ints, *, neighbours: int) -> Floats:
    """1 where the vote of the nearest cells of other folds is right, by cosine after centring.

    A cell whose label no other fold has cannot be predicted, and gets NaN. So do all cells, if
    some fold leaves too few outside it, or fewer than two labels are left.
    """
    can_be_known = pd.Series(folds).groupby(labels).transform("nunique").to_numpy() > 1
    n_labels = len(np.unique(labels[can_be_known]))
    if n_labels < 2 or len(folds) - np.bincount(folds).max() < neighbours:
        return np.full(len(labels), np.nan)
    units = normalize(embeddings - embeddings.mean(axis=0))
    voter = KNeighborsClassifier(neighbours, algorithm="brute")
    predicted = cross_val_predict(voter, units, labels, groups=folds, cv=LeaveOneGroupOut())
    return np.where(can_be_known, predicted == labels, np.nan)


def neighbour_accuracy(
    embeddings: Mapping[str, Floats],
    counts_of: Callable[[Bools], csr_matrix],
    cells: pd.DataFrame,
    learned: Bools,
    *,
    accuracy_cells: int,
    neighbours: int,
    resamples: int,
    seed: int,
) -> pd.DataFrame:
    """For each label of `cells`, from each embedding and from PCA, with the first one's lead.

    `learned` marks the cells that the model learns from. PCA is fitted on them all, and every
    method is scored on one sample of them. `counts_of` gives the counts of the cells asked for.
    """
    rng = stream(seed, "atlas.neighbour_accuracy")
    chosen = np.sort(rng.permutation(np.flatnonzero(learned))[:accuracy_cells])
    methods = {name: points[chosen] for name, points in embeddings.items()}
    methods["PCA"] = principal_components(counts_of(learned), rng=rng)[learned.cumsum()[chosen] - 1]
    cells = cells.iloc[chosen]

    rows = []
    for label in (label for label in LABELS if label in cells):
        is_named = cells[[label, "embryo"]].notna().all(axis=1).to_numpy()
        if not is_named.any():
            continue
        labels, embryos = (pd.factorize(cells.loc[is_named, key])[0] for key in (label, "embryo"))
        splits = {"embryo": embryos} if has_embryos(cells) else {}
        splits["random fifth"] = random_folds(len(labels), rng=rng)
        for held_out, folds in splits.items():
            hits = np.column_stack(
                [
                    is_predicted(points[is_named], labels, folds, neighbours=neighbours)
                    for points in methods.values()
                ]
            )
            is_scored = np.isfinite(hits[:, 0]) | np.isnan(hits).all()
            scores = np.hstack([hits, hits[:, :1] - hits])[is_scored]
            owners, names = pd.factorize(embryos[is_scored])
            found = embryo_means(scores, owners, resamples=resamples, rng=rng)
            leads = found[len(methods) :]
            rows += [
                (label, held_out, method, len(scores), len(names), *accuracy, *lead)
                for method, accuracy, lead in zip(methods, found, leads, strict=False)
            ]
    return pd.DataFrame(rows, columns=COLUMNS)
