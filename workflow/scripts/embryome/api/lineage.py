"""Whole embryos with an invariant lineage: their expression, cell types and collective modes."""

import logging
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse
from threadpoolctl import threadpool_limits

from embryome.api.counts import WHERE, raw_counts
from embryome.errors import InputError
from embryome.inputs.cell_sheet import as_text
from embryome.inputs.embryo_shape import read_shape
from embryome.inputs.gene_table import with_table_names
from embryome.inputs.lineage_cells import column_names, embryo_table, require_room, with_roles
from embryome.inputs.messages import suggest
from embryome.inputs.name_clues import read_clues
from embryome.lineage.expression import stage_expression
from embryome.lineage.geometry import at_stage, natural_order
from embryome.lineage.modes.draws import covariance_draws
from embryome.lineage.modes.mode_tables import describe_modes
from embryome.lineage.modes.placement import stage_layout
from embryome.lineage.modes.sparse import sparse_search
from embryome.lineage.sanity import normalize
from embryome.lineage.stage_counts import stage_counts
from embryome.lineage.stages import why_unplaced
from embryome.lineage.types.differential import differential_genes
from embryome.lineage.types.gene_classes import class_tables
from embryome.lineage.types.pooling import pools_of
from embryome.lineage.types.tree import type_cells
from embryome.lineage.types.type_names import name_types
from embryome.lineage.types.typed_cells import TypedCells
from embryome.lineage.variation.components import find_components
from embryome.lineage.variation.signal import judge_signal
from embryome.settings.defaults import dataset_settings
from embryome.settings.project import project_folder

Settings = Mapping[str, Any]

# As in the workflow's jobs. More threads round differently, and only slow matrices this small.
on_one_thread = threadpool_limits.wrap(1)


@dataclass(frozen=True)
class CollectiveModes:
    """One stage's modes, in the workflow's tables. They are empty if no model could be fitted."""

    signal: bool  # whether the cells of an embryo vary together more than independent cells do
    p: float  # of that test
    caveat: str  # empty, unless the modes are missing, exploratory or may be noise
    type_names: pd.DataFrame = field(repr=False)  # the blastomeres of each cell type
    shares: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    patterns: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    genes: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    interactions: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)  # least squares
    left_right: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)  # its test


def lineage_settings(given: Settings, **columns: str) -> Settings:
    plain = {key: os.fspath(v) if isinstance(v, os.PathLike) else v for key, v in given.items()}
    return dataset_settings("lineage", **plain | {"columns": columns | plain.get("columns", {})})


def chosen(settings: Settings, *keys: str) -> dict[str, Any]:
    return {key: settings[key] for key in keys}


def checked_matrix(embryos: AnnData, settings: Settings) -> tuple[sparse.csr_matrix, pd.DataFrame]:
    counts = raw_counts(embryos, settings)
    genes = with_table_names(counts.genes, table_path(settings, "gene_table"))
    return sparse.vstack(list(counts.blocks()), format="csr"), genes


def staged_counts(embryos: AnnData, stage: int, settings: Settings) -> AnnData:
    """As the workflow's counts.h5ad. With no column of stages, every cell is at `stage`."""
    (matrix, genes), columns = checked_matrix(embryos, settings), settings["columns"]
    required, optional = column_names(columns)
    obs = embryos.obs if "stage" in embryos.obs else embryos.obs.assign(stage=stage)
    for name in required:
        if name not in obs:
            raise InputError(f"{WHERE} has no column {name!r} in obs. {suggest(name, obs.columns)}")
    found = pd.DataFrame({name: as_text(obs[name]) for name in required + optional if name in obs})
    cells = with_roles(found, columns, WHERE)
    embryo_table(cells, sides=settings["sides"], path=WHERE)  # refuses an embryo of too many cells
    require_room(cells, copies=settings["copies"], path=WHERE)
    return AnnData(matrix, obs=cells, var=genes)


def typed_stage(
    counts: AnnData, stage: int, settings: Settings
) -> tuple[TypedCells, dict[str, pd.DataFrame]]:
    """The stage's cells, and the tables of their types."""
    expression = stage_expression(stage_counts(counts, stage))
    options = chosen(settings, "sides", "copies", "cell_types", "seed")
    tables = type_cells(expression, stage=stage, **options)
    return TypedCells.of(expression, tables["cell_types"]), tables


def table_path(settings: Settings, key: str, built_in: str | None = None) -> Path | None:
    """The user's file for this key, or else the built-in geometry's table."""
    if built_in and settings["geometry"] == "ascidian" and (key == "geometry" or not settings[key]):
        return project_folder() / "resources" / f"ascidian_{built_in}.tsv"
    path = Path(settings[key]).expanduser() if settings[key] else None
    if path and not path.is_file():
        key = "gene_names" if key == "gene_table" else key
        raise InputError(f"`{key}`: there is no file {path}.")
    return path


def sanity(embryos: AnnData, **settings: Any) -> AnnData:
    """Sanity's log expression in `X`, and its error bar in `layers["error"]`.

    Genes with no read, and spike-ins, are left out. If `obs` has a column of stages, each stage is
    normalised by itself, and a gene is NaN at a stage where it has no read.

    >>> counts = AnnData(np.array([[90, 10, 0], [50, 50, 0]]))
    >>> np.exp(sanity(counts).X).round(1).tolist()
    [[0.9, 0.1], [0.5, 0.5]]
    """
    full = lineage_settings(settings)
    matrix, genes = checked_matrix(embryos, full)
    column = full["columns"]["stage"]
    stages = as_text(embryos.obs[column]) if column in embryos.obs else np.zeros(embryos.n_obs)
    has_reads = matrix.getnnz(axis=0) > 0
    mean, error = np.empty((2, embryos.n_obs, has_reads.sum()))
    for stage in set(stages):
        is_here = np.asarray(stages == stage)
        posterior = normalize(matrix[is_here][:, has_reads])
        mean[is_here], error[is_here] = posterior.mean, posterior.error
    return AnnData(
        mean, obs=embryos.obs.copy(), var=genes[has_reads].copy(), layers={"error": error}
    )


@on_one_thread
def cell_types(
    embryos: AnnData, *, embryo: str = "embryo", stage: int, **settings: Any
) -> pd.Series:
    """The type (C1, C2, ...) of each cell in the embryos of `stage` cells.

    `embryo` names a column of `obs`. If `obs` has no column of stages, all cells are of this stage.
    `settings` are the config's keys, such as `sides=1` for half embryos. The result's
    `attrs["provisional"]` lists the types that too few embryos leave in doubt.

    >>> cell_types(embryos, stage=16, sides=1).value_counts()  # doctest: +SKIP
    """
    full = lineage_settings(settings, embryo=embryo)
    cells = typed_stage(staged_counts(embryos, stage, full), stage, full)[1]["cell_types"]
    doubtful = sorted(set(cells.cell_type[cells.provisional]), key=natural_order)
    if doubtful:
        logging.getLogger(__name__).warning(
            f"The evidence is weak, so these types are provisional: {', '.join(doubtful)}."
        )
    types = cells.set_index("cell").cell_type
    types.attrs["provisional"] = doubtful
    return types


@on_one_thread
def collective_modes(
    embryos: AnnData,
    *,
    embryo: str = "embryo",
    stage: int,
    geometry: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> CollectiveModes:
    """How the cells vary together in the embryos of `stage` cells. Read its `caveat` first.

    `geometry` is "ascidian" or a table of contacts, and without it there is only the verdict on
    the signal. Cells of the `reference_stage`, if there are any, tell which genes are zygotic.

    >>> modes = collective_modes(embryos, stage=32, geometry="ascidian")  # doctest: +SKIP
    >>> modes.shares.query("model == 'sparse'").head(3)  # doctest: +SKIP
    """
    full = lineage_settings(settings | {"geometry": geometry}, embryo=embryo)
    if stage <= full["reference_stage"]:
        raise InputError(
            f"Only stages after `reference_stage` ({full['reference_stage']}) have modes."
        )
    counts = staged_counts(embryos, stage, full)
    shape = read_shape(
        contacts=table_path(full, "geometry", "contacts"),
        areas=table_path(full, "contact_areas"),
        sisters=table_path(full, "sisters"),
        positions=table_path(full, "positions", "positions"),
        **chosen(full, "contact_share", "symmetric", "copies"),
    )
    relations, positions = (at_stage(shape[name], stage) for name in ("relations", "positions"))
    markers, type_names = table_path(full, "markers", "markers"), table_path(full, "type_names")
    clues = read_clues(relations, stage, markers=markers, type_names=type_names)

    typed, tables = typed_stage(counts, stage, full)
    naming = name_types(typed, tables["tree"], clues, stage=stage)
    level, seed = full["gene_classes"]["p_value"], full["seed"]
    tests = differential_genes(typed, tables["genes"].gene, stage=stage, level=level, seed=seed)
    options = chosen(full, "gene_classes", "reference_stage")
    # Maternal genes play no part in the modes, and only they need the other stages' cell types.
    genes = class_tables(typed, tests, counts, stage=stage, **options)["classes"].assign(
        maternal=False
    )
    classes, tables = find_components(
        typed,
        genes,
        pools=pools_of(naming["names"]),
        stage=stage,
        **chosen(full, "components", "seed"),
    )
    tables = judge_signal(
        classes, tables["summary"], stage=stage, **chosen(full, "shuffles", "seed")
    )
    verdict, zygotic = tables["signal"].iloc[0], classes["zygotic"]

    caveat, found = verdict.caveat, {}
    if unplaced := why_unplaced(naming["names"].to_dict("records")):
        caveat = f"{caveat} Stage {stage} has no modes, because {unplaced}.".strip()
    elif verdict.pcs:
        named = stage_layout(zygotic, relations, naming["placement"], copies=full["copies"])
        draws = covariance_draws(
            zygotic.expression, stage=stage, **full["covariances"], seed=full["seed"]
        )
        found = describe_modes(
            named,
            zygotic,
            positions,
            stage=stage,
            count=full["modes"]["count"],
            folds=full["held_out"]["folds"],
            alpha=full["shuffles"]["alpha"],
            caveat=caveat,
            **chosen(full, "sides", "seed"),
        )
        edges = sparse_search(named, draws, sparse=full["sparse"])[1]["edges"]
        found = chosen(found, "shares", "patterns", "genes") | {
            "interactions": edges,
            "left_right": found["sides"],
        }
        caveat = found["shares"].caveat.iloc[0]
        if not found["shares"].stands_out.any():
            caveat = (
                f"{caveat} No mode is clearly stronger than those of independent cells.".strip()
            )
    if caveat:
        logging.getLogger(__name__).warning(caveat)
    return CollectiveModes(bool(verdict.signal), float(verdict.p), caveat, naming["names"], **found)
