"""The predicted effects of removing genes from one group of cells, beside control genes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special, stats

from embryome.arrays import Floats, Ints
from embryome.atlas.estimates import MIN_EMBRYOS
from embryome.atlas.perturbation.matching import spread_over_embryos
from embryome.atlas.perturbation.removal import GeneRemoval
from embryome.atlas.perturbation.significance import Coexpression, medians, p_against_controls
from embryome.model.dealing import mean_shares
from embryome.model.tokens import FIRST_GENE
from embryome.streams import stream

MOST_CELLS = 20_000
# Knockouts share a pool of controls, which keeps a screen quick.
POOL, CONTROLS, CELLS_PER_CONTROL = 200, 40, 16
PER = 10_000
COLUMNS = ["gene", "effect", "low", "high", "fdr", "log2_fold_change", "control_size", "n_cells"]


class Knockout(NamedTuple):
    effects: pd.DataFrame  # `COLUMNS`, with the largest effect first, whether up or down
    n_cells: int  # from which the genes were removed
    n_embryos: int
    n_controls: int


class Holders(NamedTuple):
    genes: Ints  # cells x the genes to remove
    cells: Ints
    counts: Ints  # of those genes

    def first(self, cells: int) -> "Holders":
        return Holders(*(part[:cells] for part in self))


def log_changes(moves: Floats, readout: Floats, shares: Floats) -> Floats:
    """From moves x width, the change in each gene's log share. The shares still sum to 1."""
    logits = moves @ readout.T
    return logits - np.log(np.exp(logits) @ shares)[:, None]


def root_changes(logs: Floats, shares: Floats) -> Floats:
    """On the scale of square roots, where counting noise is the same for every gene."""
    return np.sqrt(PER * shares) * np.expm1(logs / 2)


def without_each_embryo(moves: Floats, embryos: Ints) -> Floats:
    """The mean over cells with one embryo left out at a time."""
    is_other = embryos != np.unique(embryos)[:, None]
    return is_other @ moves / is_other.sum(axis=1, keepdims=True)


def jackknife_margin(left_out: Floats) -> Floats:
    """Half the width of a 95% interval."""
    freedom = len(left_out) - 1
    return special.stdtrit(freedom, 0.975) * np.sqrt(freedom * left_out.var(axis=0))


def control_pool(abundances: Floats, candidates: Ints) -> Ints:
    """Genes at even steps of log abundance."""
    ordered = candidates[np.argsort(abundances[candidates], kind="stable")]
    if len(ordered) <= POOL:
        return ordered
    steps = np.geomspace(abundances[ordered[0]], abundances[ordered[-1]], POOL)
    places = np.searchsorted(abundances[ordered], steps)
    # Where genes are too few for the steps, the next ones along stand in.
    places = np.maximum.accumulate(places - np.arange(POOL)) + np.arange(POOL)
    return ordered[np.minimum(places, len(ordered) - POOL + np.arange(POOL))]


class CellGroup:
    """A stage or a cell type. A knockout's controls do not depend on which others are asked for."""

    def __init__(
        self,
        removal: GeneRemoval,
        rows: Ints,
        embryos: Ints,
        *,
        cells: int,
        min_cells: int,
        seed: int,
    ) -> None:
        """`rows` are cells that have counts, and `embryos` numbers those of the whole atlas."""
        self.removal, self.cells, self.min_cells = removal, cells, min_cells
        rng = stream(seed, "atlas.knockouts")
        self.rows = spread_over_embryos(rows, embryos, rng=rng)[:MOST_CELLS]
        self.embryos, self.counts = embryos[self.rows], removal.tokens.counts[self.rows]
        self.removable = removal.removable(self.rows).tocsc()
        self.abundances = self.removable.log1p().sum(axis=0).A1
        common = np.flatnonzero(self.removable.getnnz(axis=0) >= min_cells)
        self.pool = control_pool(self.abundances, common)
        self.seen = np.flatnonzero(self.counts.getnnz(axis=0) >= min_cells)
        self.coexpression = Coexpression(self.counts) if len(self.seen) else None
        self.names = np.array(removal.tokens.vocabulary.genes, dtype=object)
        self.known: dict[tuple[int, ...], Floats] = {}

    def holders(self, genes: Sequence[int]) -> Holders:
        """The group's cells that hold any of the genes, and would still have a token."""
        counts = np.zeros((len(self.rows), len(genes)), dtype=np.int64)
        for column, gene in zip(counts.T, genes, strict=True):
            entries = slice(*self.removable.indptr[gene : gene + 2])
            column[self.removable.indices[entries]] = self.removable.data[entries]
        held = np.count_nonzero(counts, axis=1)
        cells = np.flatnonzero((held > 0) & (held < self.removal.tokens.lengths[self.rows]))
        return Holders(np.tile(genes, (len(cells), 1)), cells, counts[cells])

    def moves(self, holders: Holders) -> Floats:
        genes, cells, counts = holders
        return self.removal.changes(genes, self.rows[cells], counts).astype(np.float64)

    def control_moves(self, genes: Sequence[int]) -> list[Floats]:
        """The mean move under each control. Those that are new share one pass."""
        controls = self.controls(np.array(genes))
        new = {c: self.holders(c).first(CELLS_PER_CONTROL) for c in controls if c not in self.known}
        if new := {control: held for control, held in new.items() if len(held.cells)}:
            moves = self.moves(Holders(*map(np.concatenate, zip(*new.values(), strict=True))))
            ends = np.cumsum([len(held.cells) for held in new.values()])
            for control, own in zip(new, np.split(moves, ends[:-1]), strict=True):
                self.known[control] = own.mean(axis=0)
        return [self.known[control] for control in controls if control in self.known]

    def controls(self, genes: Ints) -> list[tuple[int, ...]]:
        """Each has, for every one of the genes that the group holds, another of like abundance."""
        pool, wanted = np.setdiff1d(self.pool, genes), self.abundances[genes]
        distances = np.abs(np.log(self.abundances[pool] / wanted[wanted > 0, None]))
        choices = pool[np.argsort(distances, axis=1, kind="stable")].tolist()
        found = []
        for turn in range(min(CONTROLS, len(pool))):
            chosen: list[int] = []
            for nearest in choices[: len(pool)]:
                chosen.append(next(g for g in nearest[turn:] + nearest if g not in chosen))
            found.append(tuple(sorted(chosen)))
        return list(dict.fromkeys(found))

    def knock_out(self, genes: Sequence[int]) -> Knockout:
        """Removes these tokens together. With under `min_cells` holders there are no effects."""
        holders, removed = self.holders(genes), np.array(genes)
        used, others = holders.first(self.cells), np.setdiff1d(self.seen, removed)
        cells, embryos = used.cells, self.embryos[used.cells]
        n_embryos = len(np.unique(embryos))
        if len(holders.cells) < self.min_cells or not (len(others) and self.coexpression):
            return Knockout(pd.DataFrame(columns=COLUMNS), len(cells), n_embryos, 0)

        holding, readout = self.counts[holders.cells], self.removal.readout[others]
        shares = mean_shares(holding)[others]
        shares /= shares.sum()
        moves, control_moves = self.moves(used), self.control_moves(genes)
        logs = log_changes(np.vstack([moves.mean(axis=0), *control_moves]), readout, shares)
        roots, margin = root_changes(logs, shares), np.full(len(others), np.nan)
        if n_embryos >= MIN_EMBRYOS:
            left_out = log_changes(without_each_embryo(moves, embryos), readout, shares)
            margin = jackknife_margin(root_changes(left_out, shares))
        p_values = np.maximum(
            p_against_controls(logs[0], logs[1:]),
            self.coexpression.p_values(removed, others, -np.sign(logs[0])),
        )
        table = {
            "gene": self.names[others - FIRST_GENE],
            "effect": roots[0],
            "low": roots[0] - margin,
            "high": roots[0] + margin,
            "fdr": stats.false_discovery_control(p_values),
            "log2_fold_change": logs[0] / np.log(2),
            "control_size": medians(np.abs(roots[1:])) if control_moves else np.nan,
            "n_cells": holding[: len(cells)].getnnz(axis=0)[others],
        }
        effects = pd.DataFrame(table).iloc[np.argsort(-np.abs(roots[0]), kind="stable")]
        return Knockout(effects.reset_index(drop=True), len(cells), n_embryos, len(control_moves))
