"""How the model expects other genes to change when a gene is removed."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
from anndata import AnnData

from embryome.api.counts import by_name
from embryome.api.model import USE, Zebraformer, overlaid
from embryome.atlas.perturbation.chosen_genes import tokens_to_mask
from embryome.atlas.perturbation.removal import removal_for
from embryome.atlas.perturbation.screen import knock_out_together
from embryome.errors import InputError
from embryome.inputs.atlas_cells import stage_of_times
from embryome.inputs.cell_sheet import as_text
from embryome.inputs.messages import suggest
from embryome.replicates import NOT_RECORDED, joined_names
from embryome.settings.defaults import dataset_settings

INHERITED = ("preset", "seed", "device", "columns", "stages", *USE)
COLUMNS = ["gene", "effect", "fdr", "low", "high", "log2_fold_change", "control_size", "n_cells"]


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
    """Removes a gene, or several together, from the cells that hold it. See docs/knockouts.md.

    `effect` is the signed change in another gene's predicted share, on a square-root scale, and
    the largest is first. `low` and `high` are its 95% interval over embryos, if three or more are
    recorded. A small `fdr` says that the gene changes more than when control genes of like
    abundance are removed, and that the counts show the same association.
    It is a prediction from association, and does not show that one gene regulates another.

    `settings` changes the model's own, such as `seed`, `columns` or `mask={"cells": 200}`. `stage`
    picks one of the setting `stages`, and gives the numbers of `tables/knockouts.tsv`.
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
    model, adata = replace(model, settings=chosen), by_name(adata)
    tokens, cells = model.tokenize(adata), embryos_and_stages(adata.obs, stage, chosen)
    options = chosen["mask"] | {"genes": genes, "stage": stage, "seed": chosen["seed"]}
    return knock_out_together(removal_for(model.encoder(), tokens), cells, **options)[COLUMNS]
