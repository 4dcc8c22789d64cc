"""Each gene's cosine moments within each embryo, on the embeddings' device.

An exact variance needs a gene's embeddings side by side: a running Gram matrix for every gene
would take 17 GB at the paper's size. So the embeddings of one embryo at one time point are held,
and dropped before the next. Too many for memory go through files, a shard of the genes in each.
The default model needs none of that, since its moments follow from its two factors.
"""

import logging
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F
from scipy import sparse

from embryome.arrays import Floats, Ints
from embryome.atlas.similarity.cosines import LEVELS, coded, pair_moments
from embryome.atlas.similarity.factored_moments import EmbryoFactors
from embryome.model.embeddings import gene_embeddings, longest_first
from embryome.model.encoder import Encoder
from embryome.model.factored import Factored, has_factors
from embryome.model.hardware import rows_held, rows_per_batch
from embryome.model.levels import leading_tokens
from embryome.model.tokens import FIRST_GENE, PAD, Tokens
from embryome.progress import with_bar

log = logging.getLogger(__name__)

CPU_BLOCK_ENTRIES, GPU_BLOCK_ENTRIES = 2**20, 2**27
COPIES_OF_BLOCK = 6  # that `pair_moments` and its arguments hold at most
MAX_PADDING = 1.25
# A level, and for each of its rows the group, the token, its cells, and its mean and variance.
Moments = tuple[str, list[np.ndarray]]
MomentFinder = Callable[[Tokens, dict[str, Ints]], Iterator[Moments]]


def blocks_of_like_size(sizes: Ints, *, max_rows: int) -> Iterator[Ints]:
    """Indices of the groups with two rows or more, in blocks that need little padding."""
    order = np.argsort(sizes, kind="stable")
    ascending = sizes[order]
    start = int(np.searchsorted(ascending, 2))
    while start < len(order):
        longest = int(ascending[start] * MAX_PADDING)
        stop = int(np.searchsorted(ascending, longest, side="right"))
        stop = min(stop, start + max(1, max_rows // longest))
        yield order[start:stop]
        start = stop


def grouped_means(units: torch.Tensor, keys: Ints) -> tuple[Ints, Ints, Floats, Floats]:
    """As `grouped_moments`, from sums alone and so with no variance."""
    rows = np.flatnonzero(keys >= 0)
    distinct, group, sizes = np.unique(keys[rows], return_inverse=True, return_counts=True)
    members = sparse.csr_array(
        (np.ones(len(rows), np.float32), (group, rows)), (len(sizes), len(keys))
    )
    squares = np.square(members @ units.cpu().numpy(), dtype=float).sum(axis=1)
    pairs = np.where(sizes > 1, sizes * (sizes - 1.0), np.nan)
    return distinct, sizes, (squares - sizes) / pairs, np.full(len(sizes), np.nan)


def grouped_moments(units: torch.Tensor, keys: Ints) -> tuple[Ints, Ints, Floats, Floats]:
    """Each distinct key, its number of rows, and the mean and variance of their cosines.

    Rows with a negative key are left out. A key with a single row has no pair, and gets NaN.
    """
    order = np.argsort(keys, kind="stable")[np.count_nonzero(keys < 0) :]
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    sizes = np.diff(starts, append=len(order))
    device, width = units.device, units.shape[1]
    rows = torch.from_numpy(order).to(device)

    moments = torch.full((2, len(sizes)), torch.nan, dtype=units.dtype, device=device)
    entries = CPU_BLOCK_ENTRIES if device.type == "cpu" else GPU_BLOCK_ENTRIES
    row_bytes = COPIES_OF_BLOCK * width * units.element_size()
    max_rows = min(entries // width, rows_per_batch(device, row_bytes=row_bytes))
    for block in blocks_of_like_size(sizes, max_rows=max_rows):
        index, first, size = torch.from_numpy(np.stack([block, starts[block], sizes[block]])).to(
            device
        )
        steps = torch.arange(int(sizes[block[-1]]), device=device)
        present = steps < size[:, None]
        padded = units.index_select(0, rows[first[:, None] + steps * present].ravel())
        padded = padded.view(len(block), len(steps), width)
        moments[:, index] = torch.stack(pair_moments(padded, present.to(units.dtype)))
    mean, variance = moments.cpu().numpy()
    return keys[order[starts]], sizes, mean, variance


def plan_shards(occurrences: Ints, *, max_rows: int) -> Ints:
    """A shard number for each gene. A shard exceeds `max_rows` by less than its last gene."""
    return np.unique((occurrences.cumsum() - occurrences) // max_rows, return_inverse=True)[1]


def by_shard(
    batches: Iterable[torch.Tensor], shard_of_row: Ints, encoder: Encoder
) -> Iterator[tuple[Ints, torch.Tensor]]:
    """Regroups consecutive batches of rows. Yields each shard's row numbers, and those rows."""
    start = 0
    if not shard_of_row.any():
        held = torch.empty(len(shard_of_row), encoder.width, device=encoder.device)
        for batch in batches:
            held[start : (start := start + len(batch))] = batch
        yield np.arange(len(held)), held
        return
    with tempfile.TemporaryDirectory(prefix="embryome-") as folder:
        for batch in batches:
            rows, shards = batch.cpu().numpy(), shard_of_row[start : (start := start + len(batch))]
            for shard in np.unique(shards):
                with Path(folder, str(shard)).open("ab") as file:
                    file.write(rows[shards == shard].data)
        for shard in np.unique(shard_of_row):
            stored = np.fromfile(Path(folder, str(shard)), np.float32).reshape(-1, encoder.width)
            yield np.flatnonzero(shard_of_row == shard), torch.from_numpy(stored).to(encoder.device)
            del stored


def with_every_gene(tokens: Tokens) -> Tokens:
    """Each cell's tokens, and after them its other genes, if its counts are at hand.

    Hidden molecules keeps the most informative genes, which would leave housekeeping ones untested.
    """
    if tokens.levels is None or tokens.molecules is None:
        return tokens
    most, weights = tokens.ids.shape[1], tokens.vocabulary.weight_of_token
    length = max(most, tokens.counts.getnnz(axis=1).max())
    ids, levels = leading_tokens(tokens.counts, weights, length=length, max_tokens=most)
    ids[:, :most], levels[:, :most] = tokens.ids, tokens.levels
    return replace(tokens, ids=ids, levels=levels)


def embedded_moments(
    encoder: Encoder, tokens: Tokens, groups: dict[str, Ints], *, max_rows: int, variances: bool
) -> Iterator[Moments]:
    """`groups` numbers each cell's group at each level, with -1 for none."""
    context, own = tokens.ids.shape[1], with_every_gene(tokens)
    ids, in_order = own.ids, np.arange(len(own.ids))
    cell_of_row, token_of_row = np.nonzero(ids != PAD)[0], ids[ids != PAD]
    # Beside its embedding, a row has its number and a share of the results.
    max_rows = rows_held(encoder.device, rows=max_rows, row_bytes=4 * encoder.width + 16)
    shard_of_row = plan_shards(np.bincount(token_of_row), max_rows=max_rows)[token_of_row]
    batches = (
        F.normalize(batch.hidden[batch.mask], dim=1)
        for batch in gene_embeddings(encoder, ids, in_order, levels=own.levels, context=context)
    )
    size, moments = tokens.vocabulary.size, grouped_moments if variances else grouped_means
    for rows, units in by_shard(batches, shard_of_row, encoder):
        for level, group in groups.items():
            keys, *found = moments(units, group[cell_of_row[rows]] * size + token_of_row[rows])
            yield level, [keys // size, keys % size, *found]
        del units  # or two shards would be held at once


def factored_moments(
    model: Factored, tokens: Tokens, groups: dict[str, Ints], *, variances: bool
) -> Iterator[Moments]:
    embryo = EmbryoFactors(model, tokens)
    for level, group in groups.items():
        for number in np.unique(group[group >= 0]):
            genes, *found = embryo.moments(np.flatnonzero(group == number), variances=variances)
            yield level, [np.full(len(genes), number), genes, *found]


def moments_by(encoder: Encoder, *, max_rows: int, variances: bool) -> MomentFinder:
    if has_factors(encoder):
        return partial(factored_moments, Factored.of(encoder), variances=variances)
    return partial(embedded_moments, encoder, max_rows=max_rows, variances=variances)


def time_point_table(
    find: MomentFinder, tokens: Tokens, labels: dict[str, np.ndarray], cells: Ints
) -> pd.DataFrame:
    """The moments of each embryo's `cells` at one time point, at each level that has labels."""
    levels = [level for level in LEVELS if level in labels]
    names = pd.Index(np.unique(np.concatenate([labels[level][cells] for level in levels])))
    names, embryos = names[names != ""], np.unique(labels["embryo"][cells])
    parts = []
    for number, embryo in enumerate(embryos):
        own = longest_first(tokens.ids, cells[labels["embryo"][cells] == embryo])
        log.debug(f"{labels['time'][cells[0]]}, {embryo}: {len(own)} cells")
        groups = {level: names.get_indexer(labels[level][own]) for level in levels}
        for level, (group, *found) in find(tokens.rows(own), groups):
            codes = (np.full(len(group), code, np.int32) for code in (number, levels.index(level)))
            parts.append((*codes, group, *found))
    embryo, level, name, token, sizes, mean, variance = map(
        np.concatenate, zip(*parts, strict=True)
    )
    return pd.DataFrame(
        {
            "time": coded(np.zeros(len(token), np.int8), [labels["time"][cells[0]]]),
            "embryo": coded(embryo, embryos),
            "level": coded(level, levels),
            "name": coded(name, names),
            "gene": coded(token - FIRST_GENE, tokens.vocabulary.genes),
            "cells": sizes.astype(np.int32),
            "similarity": mean,
            "variance": variance,
        }
    )


def gene_cosines(
    encoder: Encoder,
    tokens: Tokens,
    cells: pd.DataFrame,
    *,
    memory_gb: float,
    jobs: int,
    part: int = 0,
    variances: bool = True,
) -> Iterator[pd.DataFrame]:
    """A table for each time point, with a row for each embryo, group of its cells and gene.

    The time points are dealt among `jobs` calls, of which this is number `part`. The variances
    take most of the time, and only a limit on the SD needs them.
    """
    labels = {
        name: values.astype("string").fillna("").to_numpy(object)
        for name, values in cells.filter(["embryo", *LEVELS]).items()
    }
    max_rows = max(1, int(memory_gb * 1e9) // (4 * encoder.width))
    is_used = tokens.kept & (labels["time"] != "") & (labels["embryo"] != "")
    orders = cells["time_order"].to_numpy(float)
    own = np.unique(orders[is_used & (orders % jobs == part)])
    find = moments_by(encoder, max_rows=max_rows, variances=variances)
    for order in with_bar(own, "Comparing genes at each time point"):
        yield time_point_table(find, tokens, labels, np.flatnonzero(is_used & (orders == order)))
