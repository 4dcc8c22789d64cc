"""Indexes the transcriptome."""

from embryome.inputs.messages import some
from embryome.inputs.reads.fasta import transcripts
from embryome.inputs.reads.star import build_index
from embryome.steps.job import Job
from embryome.store.lists import write_list


def run(job: Job) -> None:
    genes = build_index(
        transcripts(job.input["transcriptome"], gene_field=job.settings["gene_field"]),
        job.output["index"],
        executable=job.settings["star"]["executable"],
        threads=job.threads,
    )
    job.tell(f"The transcriptome has {len(genes):,} genes, such as {some(genes[:3])}.")
    write_list(genes, job.output["genes"])
