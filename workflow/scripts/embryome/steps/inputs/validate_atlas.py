"""Finds the faults in an atlas's inputs before any long job starts."""

from collections.abc import Iterator
from itertools import chain

import pandas as pd

from embryome.inputs import atlas_checks as checks
from embryome.inputs.atlas_cells import cell_notes
from embryome.inputs.counts import Counts
from embryome.inputs.gene_groups import gene_groups
from embryome.inputs.gene_sets import read_gene_list, read_gene_sets
from embryome.inputs.sheets import read_sheet, require_filled
from embryome.steps.inputs.atlas_cells import describe_cells
from embryome.steps.inputs.atlas_counts import open_atlas
from embryome.steps.job import Job
from embryome.store.pretrained import pretrained_vocabulary
from embryome.tables import write_table


def file_notes(job: Job, genes: pd.Index) -> Iterator[str]:
    for path in job.input.all("gene_sets"):
        yield checks.overlap_note(chain.from_iterable(read_gene_sets(path).values()), genes, path)
    for path in job.input.all("transcription_factors"):
        yield checks.overlap_note(read_gene_list(path), genes, path)
    for path in job.input.all("known_network"):
        require_filled(edges := read_sheet(path, required=checks.ENDS), path, checks.ENDS)
        yield checks.known_edges_note(edges, genes, path)


def check_what_qc_keeps(job: Job, counts: Counts, cells: pd.DataFrame, tokens: set[str]) -> None:
    from embryome.atlas.qc import quality_control  # takes seconds, which few configs need to pay

    qc = job.settings["qc"]
    groups = gene_groups(counts.genes, qc, where=str(job.input["counts"]))
    limits = {key: qc[key] for key in ("min_genes", "min_cells")}
    quality = quality_control(counts.blocks(), **limits, groups=groups)
    kept = set(counts.genes.index[quality.genes["kept"]])
    checks.require_masked_genes(job.settings["mask"]["genes"], counts.genes.index, tokens or kept)
    totals = quality.cells["total_counts"].where(quality.cells["kept"], 0)
    checks.require_depth(job.settings["controls"]["depth"], totals, cells["stage"])


def run(job: Job) -> None:
    counts, settings = open_atlas(job), job.settings
    next(counts.blocks())  # the other cells' values are checked as they are stored
    cells, genes = describe_cells(job, counts.cells), counts.genes.index
    notes = [*cell_notes(cells), *file_notes(job, genes)]
    notes += checks.group_notes(counts.genes, settings["qc"], where=str(job.input["counts"]))
    checks.require_domains(settings["claims"]["domains"], cells)
    model = job.input.get("pretrained")
    tokens = set(pretrained_vocabulary(model, list(genes)).genes) if model else set()
    if settings["mask"]["genes"] or settings["controls"]["depth"]:
        check_what_qc_keeps(job, counts, cells, tokens)
    for note in notes:
        job.tell(note)
    write_table(pd.DataFrame({"note": counts.notes + notes}), job.output["notes"])
