"""Checks the names in an atlas's settings and gene lists against its data."""

import logging
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from embryome.errors import InputError
from embryome.inputs.atlas_cells import cell_notes, describe_cells
from embryome.inputs.atlas_counts import open_atlas
from embryome.inputs.counts import Counts
from embryome.inputs.gene_groups import CONVENTIONS, gene_groups
from embryome.inputs.gene_names import gene_finder
from embryome.inputs.gene_sets import read_gene_list, read_gene_sets
from embryome.inputs.messages import some, suggest
from embryome.inputs.sheets import read_sheet, require_filled
from embryome.store.pretrained import pretrained_vocabulary

ENDS = ["source", "target"]
OTHER_NAMES = (
    "Set `gene_names` to the column of `var` with such names, or use a file for this species."
)


def overlap_note(listed: Iterable[str], genes: pd.Index, path: Path) -> str:
    names, find = dict.fromkeys(listed), gene_finder(genes)
    if not (matched := {position for name in names for position in find(name)}):
        raise InputError(
            f"{path} matches no gene: it has {some(names, limit=3)}, and the counts have "
            f"{some(genes, limit=3)}. {OTHER_NAMES}"
        )
    return f"{path} names {len(matched):,} of the {len(genes):,} genes."


def known_edges_note(path: Path, genes: pd.Index) -> str:
    require_filled(edges := read_sheet(path, required=ENDS), path, ENDS)
    find = gene_finder(genes)
    pairs = zip(*(map(find, edges[end]) for end in ENDS), strict=True)
    if not (usable := sum(bool(first and second and first != second) for first, second in pairs)):
        raise InputError(
            f"known_network: no edge of {path} joins two genes of the counts, which have "
            f"{some(genes, limit=3)}. {OTHER_NAMES}"
        )
    return f"{usable:,} of the {len(edges):,} edges of {path} join two genes of the counts."


def group_notes(genes: pd.DataFrame, qc: Mapping[str, Any], *, where: str) -> Iterator[str]:
    groups = gene_groups(genes, qc, where=where)
    for group in CONVENTIONS:
        if group not in groups:
            yield f"No gene is marked as {group}, so that filter is off. `qc.{group}` turns it on."
        elif isinstance(listed := qc[group], list) and (absent := set(listed) - set(genes.index)):
            yield f"These genes of `qc.{group}` are not in the counts: {some(sorted(absent))}."


def require_genes(key: str, named: Iterable[str], genes: pd.Index, tokens: Collection[str]) -> None:
    for gene in named:
        if gene not in genes:
            raise InputError(f"{key}: {gene!r} is not in the counts. {suggest(gene, genes)}")
        if gene not in tokens:
            raise InputError(
                f"{key}: {gene!r} will have no token, because it is in fewer cells than "
                "`qc.min_cells` or a `pretrained` model lacks it. Remove it from the list."
            )


def require_depth(depth: int | None, totals: pd.Series, stages: pd.Series) -> None:
    """`totals` has each cell's counts, or 0 if quality control removes it."""
    for stage, deepest in totals.groupby(stages).max().items():
        if depth and deepest < depth:
            raise InputError(
                f"controls.depth: no cell of {stage or 'the atlas'} has {depth:,} counts. "
                "Lower it, or remove it to have it chosen from the data."
            )


def require_domains(named: Mapping[str, str], cells: pd.DataFrame) -> None:
    """Only a name that the user gave must exist, since most atlases lack the paper's domains."""
    domains = sorted(set(cells.get("domain", ())) - {""})
    for key, name in named.items():
        if name != key and name not in domains:
            raise InputError(
                f"Config: claims.domains.{key}: no domain is {name!r}. {suggest(name, domains)}"
            )


def check_what_qc_keeps(
    counts: Counts, cells: pd.DataFrame, tokens: Collection[str], settings: Mapping[str, Any]
) -> None:
    from embryome.atlas.qc import quality_control  # takes seconds, which few configs need to pay

    qc = settings["qc"]
    groups = gene_groups(counts.genes, qc, where=str(counts.path))
    limits = {key: qc[key] for key in ("min_genes", "min_cells")}
    quality = quality_control(counts.blocks(), **limits, groups=groups)
    kept = set(counts.genes.index[quality.genes["kept"]])
    require_genes("mask.genes", settings["mask"]["genes"], counts.genes.index, tokens or kept)
    require_genes("knockout", settings["knockout"], counts.genes.index, tokens or kept)
    totals = quality.cells["total_counts"].where(quality.cells["kept"], 0)
    require_depth(settings["controls"]["depth"], totals, cells["stage"])


def validate_atlas(
    path: Path,
    settings: Mapping[str, Any],
    *,
    cells: Path | None = None,
    cell_types: Sequence[Path] = (),
    gene_sets: Sequence[Path] = (),
    transcription_factors: Path | None = None,
    known_network: Path | None = None,
    pretrained: Path | None = None,
) -> pd.DataFrame:
    """Raises at the first fault in the counts or the other files, or else returns the notes."""
    counts = open_atlas(path, settings, sheet=cells)
    next(counts.blocks())  # the other cells' values are checked as they are stored
    labels = {key: settings[key] for key in ("columns", "stages")}
    table = describe_cells(counts.cells, counts=path, sheet=cells, cell_types=cell_types, **labels)
    notes, genes = list(cell_notes(table)), counts.genes.index
    for file in gene_sets:
        notes.append(overlap_note(chain.from_iterable(read_gene_sets(file).values()), genes, file))
    if factors := transcription_factors:
        notes.append(overlap_note(read_gene_list(factors), genes, factors))
    if known_network:
        notes.append(known_edges_note(known_network, genes))
    notes += group_notes(counts.genes, settings["qc"], where=str(path))
    require_domains(settings["claims"]["domains"], table)
    tokens = set(pretrained_vocabulary(pretrained, list(genes)).genes) if pretrained else set()
    if settings["mask"]["genes"] or settings["knockout"] or settings["controls"]["depth"]:
        check_what_qc_keeps(counts, table, tokens, settings)
    for note in notes:
        logging.getLogger(__name__).info(note)
    return pd.DataFrame({"note": counts.notes + notes})
