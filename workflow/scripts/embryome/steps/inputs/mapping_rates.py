"""Writes each cell's mapping rate, and whether it is kept."""

from embryome.inputs.lineage_cells import read_lineage_cells
from embryome.inputs.reads.mapping import judge_cells, sum_runs
from embryome.steps.job import Job
from embryome.store.alignments import read_batches
from embryome.store.lists import read_list
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    sheet, runs = job.input["cells"], read_table(job.input["runs"], text=["batch"])
    cells = read_lineage_cells(job.settings["columns"], counts=sheet, sheet=sheet)
    batches, genes = read_batches(job.input.all("batches")), read_list(job.input["genes"])
    rates = judge_cells(sum_runs(batches, runs, cells.index, len(genes)), **job.settings["star"])
    table = cells[["embryo", "stage"]].reset_index(names="cell").join(rates)
    write_table(table, job.output["rates"])
