"""Writes the Gene Ontology's transcription factors as a list, or its processes as a GMT file."""

from embryome.inputs.ontology import biological_processes, transcription_factors
from embryome.steps.job import Job
from embryome.store.lists import write_gmt, write_list


def run(job: Job) -> None:
    files, path = (job.input["annotations"], job.input["ontology"]), job.output["genes"]
    if term := job.settings["term"]:
        write_list(transcription_factors(*files, term=term), path)
    else:
        write_gmt(((name, "", genes) for name, genes in biological_processes(*files).items()), path)
