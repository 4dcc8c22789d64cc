"""Which genes the model sees differently when a gene is masked."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
from anndata import AnnData

from embryome.api.model import USE, Zebraformer, overlaid
from embryome.atlas.perturbation.chosen_genes import tokens_to_mask
from embryome.atlas.perturbation.gene_masking import mask_genes
from embryome.atlas.perturbation.significance import with_fdr
from embryome.errors import InputError
from embryome.inputs.atlas_cells import stage_of_times
from embryome.inputs.cell_sheet import as_text
from embryome.inputs.messages import suggest
from embryome.replicates import NOT_RECORDED, joined_names
from embryome.settings.defaults import dataset_settings

INHERITED = ("preset", "seed", "device", "columns", "stages", *USE)
COLUMNS = ["gene", "effect", "fdr", "p_value", "paired_effect", "n_cells", "shift", "control_shift"]


def obs_column(obs: pd.DataFrame, name: str) -> pd.Series:
    if name not in obs:
        raise InputError(
            f"The AnnData has no column {name!r} in obs. {suggest(name, map(str, obs.columns))} "
            "Name the right one under `columns`."
        )
    return as_text(obs[name].reset_index(drop=True))


def embryos_and_stages(obs: pd.DataFrame, stage: str, settings: Mapping[str, Any]) -> pd.DataFrame:
    """With no `stage`, all cells are in one of no name."""
    table = pd.DataFrame({"embryo": NOT_RECORDED, "stage": ""}, index=range(len(obs)))
    if named := settings["columns"]["embryo"] or ["embryo"] * ("embryo" in obs):
        names = [named] if isinstance(named, str) else named
        table["embryo"] = joined_names([obs_column(obs, name) for name in names])
    if stage:
        if stage not in settings["stages"]:
            raise InputError(
                f"The setting `stages` has no {stage!r}. {suggest(stage, settings['stages'])} "
                "Give each stage's time points there, or leave `stage` out to use every cell."
            )
        times = obs_column(obs, settings["columns"]["time"])
        table["stage"] = times.map(stage_of_times(list(times.unique()), settings["stages"]))
    return table


def knockout(
    adata: AnnData,
    genes: str | Iterable[str],
    model: Zebraformer,
    *,
    stage: str = "",
    **settings: Any,
) -> pd.DataFrame:
    """Masks a gene, or several together, in cells that have it. The largest `effect` is first.

    `effect` is how much further another gene's embedding moves than under the control, which
    masks the genes next in rank. It is a cosine distance, so it does not say up or down.

    A gene that lies next in rank in a cell has no control there, which can inflate its `effect`.
    `paired_effect` leaves such cells out, and `fdr` corrects its one-sided t-test over cells.
    A small `fdr` says that in these cells this model moves the gene further than under the
    control. It does not say that other embryos or another training seed would agree, or that the
    gene is singled out, since masking one gene can move all others. It comes from association,
    and does not show regulation: in a simulated atlas, 10 of 30 genes had an `fdr` under 0.05
    somewhere in their table, and so did 10 of the 30 with their counts shuffled between cells.

    `settings` changes the model's own, such as `seed`, `columns` or `mask={"cells": 200}`. `stage`
    picks one of the setting `stages`, and gives the numbers of `tables/gene_shifts/<stage>.tsv`.
    For example: `knockout(adata, "ceh-36", model).query("fdr < 0.05")`.
    """
    if not isinstance(model, Zebraformer):
        raise InputError("Call `knockout(adata, gene, model)` with a model from `train` or `load`.")
    genes = list(dict.fromkeys([genes] if isinstance(genes, str) else genes))
    tokens_to_mask(genes, model.vocabulary)  # before the long work
    chosen = dataset_settings(
        "atlas", **overlaid({key: model.settings[key] for key in INHERITED}, settings)
    )
    unused = sorted(settings.keys() - {"mask", *INHERITED})
    if unused := unused + ["mask.genes"] * bool(chosen["mask"]["genes"]):
        raise InputError(f"`knockout` does not use the setting `{unused[0]}`. Leave it out.")
    model = replace(model, settings=chosen)
    tokens, cells = model.tokenize(adata), embryos_and_stages(adata.obs, stage, chosen)
    options = chosen["mask"] | {"genes": genes, "stage": stage, "seed": chosen["seed"]}
    effects = with_fdr(mask_genes(model.encoder(), tokens, cells, **options))
    effects = effects.rename(columns={"excess": "effect", "paired_excess": "paired_effect"})
    return effects[COLUMNS].sort_values("effect", ascending=False, kind="stable", ignore_index=True)
