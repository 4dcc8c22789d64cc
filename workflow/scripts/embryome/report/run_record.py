"""What a dataset's run left out, and the settings and versions behind the rest."""

import importlib.metadata
import logging
import platform
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from embryome.replicates import NO_EMBRYOS, has_embryos


def needing_embryos(settings: Mapping[str, Any]) -> Iterator[str]:
    yield "Intervals over embryos, and so the verdict on every claim"
    yield "Neighbour accuracy on held-out embryos (random cells are held out instead)"
    yield "The filter `similarity.min_embryos` (each time point's cells are pooled)"
    if len(settings["stages"]) >= 3 and settings["controls"]["permutations"]:
        yield "The hourglass's test against permuted stage labels"
    if settings["columns"]["domain"]:
        yield "Collective modes in the latent space"


def skipped_analyses(
    unplanned: Iterable[Sequence[str]], cells: pd.DataFrame | None, settings: Mapping[str, Any]
) -> pd.DataFrame:
    """The analyses and reasons of `unplanned`, then those that an atlas's `cells` rule out."""
    rows = list(unplanned)
    if cells is not None and not has_embryos(cells):
        rows += [[name, NO_EMBRYOS] for name in needing_embryos(settings)]
    skipped = pd.DataFrame(rows, columns=["analysis", "reason"]).drop_duplicates()
    for analysis, reason in skipped.itertuples(index=False):
        logging.getLogger(__name__).info(f"Left out {analysis}: {reason}")
    return skipped


def run_record(settings: Mapping[str, Any], *, version: str) -> dict[str, Any]:
    libraries = {found.name: found.version for found in importlib.metadata.distributions()}
    libraries["embryome"] = version  # a clone or a conda environment has not installed it
    versions = {"python": platform.python_version(), **dict(sorted(libraries.items()))}
    return {"settings": dict(settings), "versions": versions}
