"""How far masking some of a cell's tokens in place moves the embeddings of the others."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F
from torch import Tensor

from embryome.arrays import Floats, Ints
from embryome.model.embeddings import gene_embeddings
from embryome.model.encoder import Encoder
from embryome.model.factored import Factored, has_factors
from embryome.model.hardware import side_by_side, to_device
from embryome.model.tokens import FIRST_GENE, MASK, Tokens, rows_of, trimmed
from embryome.progress import with_bar

IMPACT_OF = {"masked": "impact", "control": "control_impact", "rank_control": "rank_impact"}


class Shifts(NamedTuple):
    trials: Ints
    ids: Ints  # as the model saw them
    distances: Floats  # trials x positions, and zero at masks and padding


def cosine_distances(units: Tensor, hidden: Tensor) -> Tensor:
    """As half a squared distance, because 1 - cos would round a shift this small away."""
    return torch.linalg.vector_norm(F.normalize(hidden, dim=-1).sub_(units), dim=-1).square() / 2


def factored_shifts(
    model: Factored, ids: Ints, levels: Ints, cells: Ints, masks: Sequence[Ints]
) -> Iterator[Shifts]:
    """A mask turns its cell's state, and changes the angle between that and each gene's vector."""

    def perturb(trials: Ints) -> Shifts:
        wild_cells, rows = np.unique(cells[trials], return_inverse=True)
        wild_ids = trimmed(ids[wild_cells])
        seen, own = wild_ids[rows], to_device(rows, model.encoder.device)
        for row, trial in zip(seen, trials, strict=True):
            row[masks[trial]] = MASK
        inputs = model.inputs(wild_ids, levels[wild_cells])
        typical, lengths = model.typical_tokens(*inputs), model.lengths.take(model.entries(*inputs))
        wild = model.factors(model.contexts(*inputs), typical)
        contexts = model.contexts(*model.inputs(seen, levels[cells[trials]]))
        masked = model.factors(contexts, typical[own])
        turn = cosine_distances(F.normalize(wild.states, dim=1)[own], masked.states)
        before, after = (
            (each.scales / each.states.norm(dim=1))[:, None] for each in (wild, masked)
        )
        before, squares = before[own], lengths.square()[own]
        # Both terms are formed from differences, which keep their digits.
        both = ((1 + before**2 * squares) * (1 + after**2 * squares)).rsqrt_()
        tilt = (
            (after - before) ** 2 * squares * both**2 / (1 + (1 + before * after * squares) * both)
        )
        distances = (tilt + both * turn[:, None]).cpu().numpy().astype(np.float64)
        return Shifts(trials, seen, distances * (seen >= FIRST_GENE))

    order, size = np.argsort(cells, kind="stable"), model.batch_size(ids.shape[1])
    batches = (order[start : start + size] for start in range(0, len(order), size))
    return side_by_side(perturb, batches, model.encoder.device)


def shifts(
    encoder: Encoder, ids: Ints, cells: Ints, masks: Sequence[Ints], *, levels: Ints | None = None
) -> Iterator[Shifts]:
    """Trial `i` masks the positions `masks[i]` of cell `cells[i]`. Wild types run once each."""
    if levels is not None and has_factors(encoder):
        return factored_shifts(Factored.of(encoder), ids, levels, cells, masks)
    size = encoder.batch_size(ids.shape[1])

    def perturb(batch: tuple[Ints, Tensor, Ints]) -> Shifts:
        wild_cells, units, trials = batch
        seen = ids[cells[trials], : units.shape[1]]
        for row, trial in zip(seen, trials, strict=True):
            row[masks[trial]] = MASK
        hidden = encoder.gene_embeddings(*encoder.inputs(seen, rows_of(levels, cells[trials])))
        rows = to_device(np.searchsorted(wild_cells, cells[trials]), encoder.device)
        distances = cosine_distances(units[rows], hidden).cpu().numpy().astype(np.float64)
        return Shifts(trials, seen, distances * (seen >= FIRST_GENE))

    def trial_batches() -> Iterator[tuple[Ints, Tensor, Ints]]:
        for wild in gene_embeddings(encoder, ids, np.unique(cells), levels=levels):
            units = F.normalize(wild.hidden, dim=-1)
            waiting = np.flatnonzero((cells >= wild.cells[0]) & (cells <= wild.cells[-1]))
            for trials in np.split(waiting, range(size, len(waiting), size)):
                yield wild.cells, units, trials

    return side_by_side(perturb, trial_batches(), encoder.device)


def impacts(
    encoder: Encoder, ids: Ints, cells: Ints, masks: Sequence[Ints], *, levels: Ints | None = None
) -> Floats:
    """Each trial's mean cosine distance from the wild type, over the positions left unmasked."""
    means = np.empty(len(cells))
    with with_bar(None, "Perturbing", total=len(cells)) as bar:
        for batch in shifts(encoder, ids, cells, masks, levels=levels):
            unmasked = (batch.ids >= FIRST_GENE).sum(axis=1)
            means[batch.trials] = batch.distances.sum(axis=1) / unmasked
            bar.update(len(batch.trials))
    return means


def with_impacts(encoder: Encoder, tokens: Tokens, trials: pd.DataFrame) -> pd.DataFrame:
    """Planned trials with impacts in place of positions. A control that is not there gets NaN."""
    masks = trials[list(IMPACT_OF)].to_numpy().ravel()
    has_mask = np.array([len(mask) > 0 for mask in masks], dtype=bool)
    cells = trials["row"].to_numpy(dtype=np.int64).repeat(len(IMPACT_OF))
    measured = np.full(len(masks), np.nan)
    measured[has_mask] = impacts(
        encoder, tokens.ids, cells[has_mask], list(masks[has_mask]), levels=tokens.levels
    )
    table = trials.drop(columns=list(IMPACT_OF)).assign(n_masked=trials["masked"].map(len))
    table[list(IMPACT_OF.values())] = measured.reshape(-1, len(IMPACT_OF))
    return table
