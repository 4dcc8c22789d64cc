"""Thins every cell to one depth, and draws the embryos and cells that the controls share."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from embryome.arrays import Ints
from embryome.atlas.balance import (
    cells_per_embryo,
    common_depth,
    draw_embryos,
    draw_spanning,
    medians_at_depth,
    thin,
)
from embryome.errors import InputError
from embryome.model.ranking import rank_tokens
from embryome.model.tokens import FIRST_GENE, Vocabulary
from embryome.replicates import has_embryos
from embryome.steps.job import Job
from embryome.store.counts import blocks_with_kept
from embryome.store.tokens import as_arrow, read_tokens, write_encoding
from embryome.tables import read_table, write_table

DESIGN = ["stage", "stage_order", "cells", "median_counts", "embryos", "embryos_left_out"]
DESIGN += ["time_points", "embryos_drawn", "cells_drawn", "depth", "embryos_shared"]
Sample = tuple[dict[str, Ints], pd.DataFrame]


def by_embryo(
    cells: pd.DataFrame, deep: pd.DataFrame, options: dict[str, Any], rng: np.random.Generator
) -> Sample:
    """Each embryo gives the same number of its `deep` cells to each stage that it is in."""
    units = deep.groupby(["stage_order", "embryo"])
    sizes = [stage.to_numpy() for _, stage in units.size().groupby("stage_order")]
    quota = cells_per_embryo(sizes, most=options["cells_per_embryo"])
    sample = np.array([rng.permutation(u.index)[:quota] for _, u in units if len(u) >= quota])
    stages = np.unique(cells.loc[sample[:, 0], "stage_order"], return_inverse=True)[1]
    names = pd.factorize(cells.loc[sample[:, 0], "embryo"])[0]
    is_shared = np.bincount(names)[names] > 1
    draw = partial(draw_spanning, names=names) if is_shared.any() else partial(draw_embryos)
    draws = {}
    for name, count in {"balanced": options["draws"], "permuted": options["permutations"]}.items():
        embryos = draw(stages, draws=count, permuted=name == "permuted", rng=rng)
        draws[name] = sample[embryos].reshape(count, len(sizes), -1)

    whole, used = (rows.groupby("stage_order") for rows in (cells, cells.loc[sample.ravel()]))
    design = used.agg(embryos=("embryo", "nunique"), time_points=("time", "nunique"))
    return draws, design.assign(
        embryos_left_out=whole["embryo"].nunique() - design["embryos"],
        embryos_shared=np.bincount(stages, is_shared).astype(int),
        embryos_drawn=embryos.shape[2],
    )


def by_cell(deep: pd.DataFrame, options: dict[str, Any], rng: np.random.Generator) -> Sample:
    """With no embryos, a draw takes each stage's cells at random, and nothing can be permuted."""
    stages = deep.groupby("stage_order")
    quota = min(stages.size().min(), options["cells_per_embryo"])
    balanced = np.array(
        [[rng.permutation(s.index)[:quota] for _, s in stages] for _ in range(options["draws"])]
    )
    design = stages.agg(time_points=("time", "nunique"))
    design = design.assign(embryos=0, embryos_left_out=0, embryos_shared=0, embryos_drawn=0)
    return {"balanced": balanced, "permuted": balanced[:0]}, design


def draw_cells(
    cells: pd.DataFrame, options: dict[str, Any], *, depth: int, rng: np.random.Generator
) -> Sample:
    """The `balanced` and `permuted` draws x stages x cells, and what they hold of each stage."""
    reaches = cells["counts"] >= depth
    cells = cells.dropna(subset=["stage", "embryo"]).astype({"stage_order": int})
    deep = cells[reaches[cells.index]]
    if (lost := sorted({*cells["stage"]} - {*deep["stage"]})) or not reaches.any():
        raise InputError(
            f"controls.depth: no cell of {', '.join(lost) or 'the atlas'} has {depth:,} counts. "
            "Lower it, or remove it to have it chosen from the data."
        )
    if deep.empty:
        return {}, pd.DataFrame(columns=DESIGN)

    draws, design = (
        by_embryo(cells, deep, options, rng) if has_embryos(deep) else by_cell(deep, options, rng)
    )
    whole = cells.groupby("stage_order").agg(
        stage=("stage", "first"), cells=("counts", "size"), median_counts=("counts", "median")
    )
    design = whole.join(design).assign(cells_drawn=draws["balanced"].shape[2], depth=depth)
    return draws, design.reset_index()[DESIGN]


def run(job: Job) -> None:
    options, rng = job.settings["controls"], job.rng()
    tokens = read_tokens(job.input["tokens"])
    vocabulary, max_tokens = tokens.vocabulary, tokens.ids.shape[1]
    totals = read_table(job.input["totals"])["total_counts"].to_numpy()
    cells = read_table(job.input["cells"]).assign(counts=totals)[tokens.kept]
    times = pd.factorize(cells["time"])[0]
    depth = options["depth"] or common_depth(
        totals[tokens.kept], times, quantile=options["depth_quantile"]
    )
    draws, design = draw_cells(cells, options, depth=depth, rng=rng)
    is_drawn = np.zeros(len(totals), dtype=bool)
    for drawn in draws.values():
        is_drawn[drawn] = True

    vocabulary = Vocabulary(vocabulary.genes, medians_at_depth(vocabulary.medians, depth))
    token_of_gene = vocabulary.tokens_of(read_table(job.input["genes"])["gene"])
    medians = np.pad(vocabulary.medians, (FIRST_GENE, 0))[token_of_gene]
    batches, sampled = [], []
    for block, flags in blocks_with_kept(
        job.input["counts"], np.column_stack([tokens.kept, is_drawn])
    ):
        thinned = thin(block, depth, rng=rng)
        ids = rank_tokens(thinned, token_of_gene, medians, max_tokens=max_tokens)
        batches.append(as_arrow(ids, flags[:, 0]))
        sampled.append(thinned[flags[:, 1]].astype(np.int32))

    job.output["tokens"].mkdir(parents=True)
    with pa.ipc.new_stream(str(job.output["tokens"] / "data.arrow"), batches[0].schema) as writer:
        writer.write_table(pa.Table.from_batches(batches))
    write_encoding(job.output["tokens"], vocabulary, max_tokens=max_tokens)
    counts = sparse.vstack(sampled, format="csr")
    np.savez(
        job.output["sample"],
        cells=np.flatnonzero(is_drawn),
        indptr=counts.indptr,
        indices=token_of_gene[counts.indices],
        data=counts.data,
        allow_pickle=False,
        **draws,
    )
    write_table(design, job.output["design"])
    share = (cells["counts"] >= depth).mean()
    job.tell(f"The controls thin each cell to {depth:,} counts, which {share:.0%} of cells reach.")
