"""Sets one stage's cell types on its geometry, as far as the markers and the user allow."""

from anndata import read_h5ad

from embryome.inputs.name_clues import read_clues
from embryome.lineage.geometry import at_stage
from embryome.lineage.types.type_names import name_types
from embryome.lineage.types.typed_cells import TypedCells
from embryome.steps.job import Job
from embryome.store.stage_tables import write_named
from embryome.tables import read_table


def run(job: Job) -> None:
    stage = int(job.wildcards["stage"])
    shape = {key: at_stage(read_table(job.input[key]), stage) for key in ("relations", "positions")}
    paths = {key: job.input.get(key) for key in ("markers", "type_names")}
    clues = read_clues(shape["relations"], stage, **paths)
    typed = TypedCells.of(read_h5ad(job.input["expression"]), read_table(job.input["cell_types"]))
    tables = name_types(typed, read_table(job.input["tree"]), clues, stage=stage)
    write_named(shape | tables, job.output)
