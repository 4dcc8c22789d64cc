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
from embryome.errors import InputError
from embryome.model.tokenizer import MOST_CELLS_WITH_COUNTS, Tokenizer, joined, sample_of
from embryome.model.tokens import Tokens
from embryome.replicates import has_embryos
from embryome.streams import stream

DESIGN = ["stage", "stage_order", "cells", "median_counts", "embryos", "embryos_left_out"]
DESIGN += ["time_points", "embryos_drawn", "cells_drawn", "depth", "embryos_shared"]
DrawnCells = tuple[dict[str, Ints], pd.DataFrame]
log = logging.getLogger(__name__)


class EqualDepth(NamedTuple):
    tokens: Tokens  # thinned. A cell that is too shallow is not kept, and a drawn one has counts.
    sample: ControlSample
    design: pd.DataFrame  # by stage


def by_embryo(
    cells: pd.DataFrame,
    deep: pd.DataFrame,
    *,
    most: int,
    draws: int,
    permutations: int,
    rng: np.random.Generator,
) -> DrawnCells:
    """Each embryo gives the same number of its `deep` cells to each stage that it is in."""
    units = deep.groupby(["stage_order", "embryo"])
    sizes = [stage.to_numpy() for _, stage in units.size().groupby("stage_order")]
    quota = balance.cells_per_embryo(sizes, most=most)
    sample = np.array([rng.permutation(u.index)[:quota] for _, u in units if len(u) >= quota])
    stages = np.unique(cells.loc[sample[:, 0], "stage_order"], return_inverse=True)[1]
    names = pd.factorize(cells.loc[sample[:, 0], "embryo"])[0]
    is_shared = np.bincount(names)[names] > 1
    spanning = partial(balance.draw_spanning, names=names)
    draw = spanning if is_shared.any() else partial(balance.draw_embryos)
    drawn = {}
    for name, count in {"balanced": draws, "permuted": permutations}.items():
        embryos = draw(stages, draws=count, permuted=name == "permuted", rng=rng)
        drawn[name] = sample[embryos].reshape(count, len(sizes), -1)

    whole, used = (rows.groupby("stage_order") for rows in (cells, cells.loc[sample.ravel()]))
    design = used.agg(embryos=("embryo", "nunique"), time_points=("time", "nunique"))
    return drawn, design.assign(
        embryos_left_out=whole["embryo"].nunique() - design["embryos"],
        embryos_shared=np.bincount(stages, is_shared).astype(int),
        embryos_drawn=embryos.shape[2],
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
    design = whole.join(design).assign(cells_drawn=drawn["balanced"].shape[2], depth=depth)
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
    cells = cells.reset_index(drop=True).assign(counts=totals)[tokens.kept]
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
    parts, start = [], 0
    for block in blocks:
        span = slice(start, start := start + block.shape[0])
        thinned = balance.thin(block, depth, rng=rng)
        parts.append(tokenizer.encode(thinned, tokens.kept[span], with_counts[span]))

    share = (cells["counts"] >= depth).mean()
    log.info(f"The controls thin each cell to {depth:,} counts, which {share:.0%} of cells reach.")
    return EqualDepth(
        replace(joined(parts), batches=tokens.batches), ControlSample(**drawn), design
    )
