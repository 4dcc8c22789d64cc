"""The controls' sampling design: every cell thinned to one depth, and the draws of embryos."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from embryome.arrays import Ints
from embryome.atlas import balance
from embryome.atlas.networks.samples import ControlSample
from embryome.atlas.similarity.count_similarity import CountSimilarity
from embryome.errors import InputError
from embryome.model.tokenizer import Tokenizer, joined, sample_of
from embryome.model.tokens import MOST_CELLS_WITH_COUNTS, Tokens
from embryome.replicates import has_embryos
from embryome.streams import stream

DESIGN = ["stage", "stage_order", "cells", "median_counts", "embryos", "embryos_left_out"]
DESIGN += ["time_points", "embryos_drawn", "cells_drawn", "depth", "embryos_shared"]
DESIGN += ["cells_used", "embryos_in_all"]
TRIES = 10  # draws of embryos for each one that is kept, to learn how many cells they hold
DrawnCells = tuple[dict[str, Ints], pd.DataFrame]
log = logging.getLogger(__name__)


class EqualDepth(NamedTuple):
    tokens: Tokens  # thinned. A cell that is too shallow is not kept, and a drawn one has counts.
    sample: ControlSample
    design: pd.DataFrame  # by stage
    count_similarity: pd.DataFrame  # by embryo and group of its cells


def by_embryo(
    cells: pd.DataFrame,
    deep: pd.DataFrame,
    *,
    most: int,
    draws: int,
    permutations: int,
    rng: np.random.Generator,
) -> DrawnCells:
    """Every stage of a draw has as many embryos, which give it as many of their `deep` cells."""
    units = deep.groupby(["stage_order", "embryo"])
    by_stage = [stage.to_numpy() for _, stage in units.size().groupby("stage_order")]
    fewest = balance.fewest_cells(by_stage, most=most)
    pools = [rng.permutation(unit.index)[:most] for _, unit in units if len(unit) >= fewest]
    sizes, owners = np.array([*map(len, pools)]), cells.loc[[pool[0] for pool in pools]]
    stages = np.unique(owners["stage_order"], return_inverse=True)[1]
    names = pd.factorize(owners["embryo"])[0]
    is_shared = np.bincount(names)[names] > 1
    spanning = partial(balance.draw_spanning, names=names)
    draw = spanning if is_shared.any() else partial(balance.draw_embryos)
    counts = {"balanced": draws, "permuted": permutations}
    tried = {
        name: draw(stages, draws=TRIES * count, permuted=name == "permuted", rng=rng)
        for name, count in counts.items()
    }
    held = (balance.matched_sizes(each, sizes).sum(axis=1) for each in tried.values() if len(each))
    total = int(min(np.quantile(each, balance.SHORT_DRAWS, method="lower") for each in held))
    drawn = {
        name: balance.cells_of_draws(tried[name], pools, total=total, draws=count, rng=rng)
        for name, count in counts.items()
    }

    whole, used = (rows.groupby("stage_order") for rows in (cells, cells.loc[np.hstack(pools)]))
    design = used.agg(embryos=("embryo", "nunique"), time_points=("time", "nunique"))
    return drawn, design.assign(
        embryos_left_out=whole["embryo"].nunique() - design["embryos"],
        embryos_shared=np.bincount(stages, is_shared).astype(int),
        embryos_in_all=names.max() + 1,
        embryos_drawn=balance.embryos_per_draw(stages),
    )


def by_cell(deep: pd.DataFrame, *, most: int, draws: int, rng: np.random.Generator) -> DrawnCells:
    """With no embryos, a draw takes each stage's cells at random, and nothing can be permuted."""
    stages = deep.groupby("stage_order")
    quota = min(stages.size().min(), most)
    balanced = np.array(
        [[rng.permutation(s.index)[:quota] for _, s in stages] for _ in range(draws)]
    )
    design = stages.agg(time_points=("time", "nunique"))
    design = design.assign(embryos=0, embryos_left_out=0, embryos_shared=0, embryos_drawn=0)
    design["embryos_in_all"] = 0
    return {"balanced": balanced, "permuted": balanced[:0]}, design


def draw_cells(
    cells: pd.DataFrame,
    *,
    depth: int,
    cells_per_embryo: int,
    draws: int,
    permutations: int,
    rng: np.random.Generator,
) -> DrawnCells:
    """The `balanced` and `permuted` draws x stages x cells, and what they hold of each stage."""
    reaches = cells["counts"] >= depth
    # A categorical column would group by embryos that a stage does not have.
    types = {"stage_order": int, "embryo": object}
    cells = cells.dropna(subset=list(types)).astype(types)
    deep = cells[reaches[cells.index]]
    if (lost := sorted({*cells["stage"]} - {*deep["stage"]})) or not reaches.any():
        raise InputError(
            f"controls.depth: no cell of {', '.join(lost) or 'the atlas'} has {depth:,} counts. "
            "Lower it, or remove it to have it chosen from the data."
        )
    if deep.empty:
        none = np.empty((0, 0, 0), dtype=np.int64)
        return {"balanced": none, "permuted": none}, pd.DataFrame(columns=DESIGN)

    if has_embryos(deep):
        drawn, design = by_embryo(
            cells, deep, most=cells_per_embryo, draws=draws, permutations=permutations, rng=rng
        )
    else:
        drawn, design = by_cell(deep, most=cells_per_embryo, draws=draws, rng=rng)
    whole = cells.groupby("stage_order").agg(
        stage=("stage", "first"), cells=("counts", "size"), median_counts=("counts", "median")
    )
    used = [len(np.unique(stage)) for stage in drawn["balanced"].swapaxes(0, 1)]
    design = whole.join(design).assign(
        cells_drawn=drawn["balanced"].shape[2], depth=depth, cells_used=used
    )
    return drawn, design.reset_index()[DESIGN]


def equal_depth(
    blocks: Iterable[sparse.csr_matrix],
    tokens: Tokens,
    cells: pd.DataFrame,
    *,
    totals: Ints,
    genes: Sequence[str],
    depth: int | None,
    depth_quantile: float,
    cells_per_embryo: int,
    draws: int,
    permutations: int,
    seed: int,
) -> EqualDepth:
    """`blocks` hold the counts of every cell, whose sums are `totals` and columns `genes`.

    `cells` has each one's `time`, `embryo`, `stage` and `stage_order`.
    """
    rng = stream(seed, "atlas.equal_depth")
    labels, cells = cells, cells.reset_index(drop=True).assign(counts=totals)[tokens.kept]
    times = pd.factorize(cells["time"])[0]
    depth = depth or balance.common_depth(totals[tokens.kept], times, quantile=depth_quantile)
    drawn, design = draw_cells(
        cells,
        depth=depth,
        cells_per_embryo=cells_per_embryo,
        draws=draws,
        permutations=permutations,
        rng=rng,
    )
    with_counts = sample_of(tokens.kept, MOST_CELLS_WITH_COUNTS)
    for rows in drawn.values():
        with_counts[rows] = True

    own = tokens.vocabulary
    vocabulary = replace(own, medians=balance.medians_at_depth(own.medians, depth))
    tokenizer = Tokenizer(vocabulary, genes, max_tokens=tokens.ids.shape[1])
    similarity = CountSimilarity(labels, tokens.kept & (totals >= depth), genes=len(genes))
    parts, start = [], 0
    for block in blocks:
        span = slice(start, start := start + block.shape[0])
        thinned = balance.thin(block, depth, rng=rng)
        parts.append(tokenizer.encode(thinned, tokens.kept[span], with_counts[span]))
        similarity.add(thinned, span)

    share = (cells["counts"] >= depth).mean()
    log.info(f"The controls thin each cell to {depth:,} counts, which {share:.0%} of cells reach.")
    tokens = replace(joined(parts), batches=tokens.batches)
    return EqualDepth(tokens, ControlSample(**drawn), design, similarity.table())
