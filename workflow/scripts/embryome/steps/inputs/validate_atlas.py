"""Finds the faults in an atlas's inputs before any long job starts."""

from embryome.inputs.checks.atlas import validate_atlas
from embryome.steps.job import Job
from embryome.tables import write_table


def run(job: Job) -> None:
    notes = validate_atlas(
        job.input["counts"],
        job.settings,
        cells=job.input.get("cells"),
        cell_types=job.input.all("cell_types"),
        gene_sets=job.input.all("gene_sets"),
        transcription_factors=job.input.get("transcription_factors"),
        known_network=job.input.get("known_network"),
        pretrained=job.input.get("pretrained"),
    )
    write_table(notes, job.output["notes"])
