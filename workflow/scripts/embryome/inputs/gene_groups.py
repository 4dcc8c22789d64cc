"""Finds the mitochondrial and the non-coding genes, whose share of a cell's counts QC limits."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from embryome.arrays import Bools
from embryome.errors import InputError
from embryome.inputs.counts import matching
from embryome.inputs.gene_names import gene_finder
from embryome.inputs.messages import some

# The flag in `var`, or else the names, that mark each group when the config does not.
CONVENTIONS = {"mitochondrial": ("mt", r"(?i)mt[-:]"), "noncoding": ("nc", r"(?!)")}
DEFAULT_MAX_PERCENT = 15


@dataclass(frozen=True)
class GeneGroup:
    is_member: Bools
    max_percent: float


def flags(genes: pd.DataFrame) -> pd.Index:
    return genes.select_dtypes(bool).columns


def members(genes: pd.DataFrame, given: str | list[str] | None, *, group: str) -> Bools:
    if given is None:
        flag, pattern = CONVENTIONS[group]
        given = flag if flag in flags(genes) else pattern
    if isinstance(given, list):
        find = gene_finder(genes.index)
        return np.isin(np.arange(len(genes)), [at for name in given for at in find(name)])
    if given in flags(genes):
        return genes[given].to_numpy(dtype=bool)
    if given in genes:
        raise InputError(
            f"Config: qc.{group} names the column {given!r}, which holds {some(genes[given])}. "
            f"A flag is true or false, or 1 or 0. For a pattern of names, write `^{given}`."
        )
    return matching(genes.index, given, key=f"qc.{group}")


def gene_groups(genes: pd.DataFrame, qc: Mapping[str, Any], *, where: str) -> dict[str, GeneGroup]:
    """The groups that have genes. Only a filter that the user set must match."""
    groups = {}
    for group in CONVENTIONS:
        given, limit = qc[group], qc[f"max_{group}_percent"]
        is_member = members(genes, given, group=group)
        if is_member.any():
            groups[group] = GeneGroup(is_member, DEFAULT_MAX_PERCENT if limit is None else limit)
        elif given is not None or (limit is not None and limit < 100):
            raise InputError(
                f"The {group} filter matches no gene of {where}, whose names look like "
                f"{some(genes.index, limit=3)} and its flags are {some(flags(genes)) or 'none'}. "
                f"Set `qc.{group}` to a flag, a pattern or a list of genes, or remove both it and "
                f"`qc.max_{group}_percent`."
            )
    return groups
