"""Gives a lineage's genes the names in a user's table."""

from collections import Counter
from pathlib import Path

import pandas as pd

from embryome.errors import InputError
from embryome.inputs.sheets import read_sheet, require_filled
from embryome.inputs.text import tidy

NO_NAME = ("", "NA", "#N/A")  # as R and spreadsheets write it. The fly has genes na and nan.


def with_table_names(genes: pd.DataFrame, path: Path | None) -> pd.DataFrame:
    """Each gene keeps its old name as `gene_id`. Genes that share a name stay apart."""
    if path is None:
        return genes
    table = read_sheet(path, required=["gene", "name"], row_names="gene").map(tidy)
    require_filled(table, path, ["gene"])
    table = table[~table.name.isin(NO_NAME)].drop_duplicates()
    if len(repeats := table[table.gene.duplicated()]):
        raise InputError(
            f"{path}, line {repeats.index[0]}: {repeats.gene.iloc[0]!r} has two names. Keep one."
        )
    given = dict(zip(table.gene, table.name, strict=True))
    if given.keys().isdisjoint(genes.index):
        raise InputError(
            f"{path} names no gene of the counts. Its column `gene` must have their names, "
            f"such as {genes.index[0]!r}."
        )
    names = [given.get(gene, gene) for gene in genes.index]
    uses = Counter(names)
    labels = [
        name if uses[name] == 1 or name == gene else f"{name} ({gene})"
        for gene, name in zip(genes.index, names, strict=True)
    ]
    ids = pd.Categorical(genes.index, pd.Index(sorted(genes.index), dtype=object))
    return genes.assign(gene_id=ids).set_axis(pd.Index(labels, dtype=object))
