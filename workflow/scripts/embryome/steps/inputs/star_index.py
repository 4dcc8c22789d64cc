"""Indexes the transcriptome."""

from embryome.inputs.fasta import transcripts
from embryome.inputs.messages import some
from embryome.inputs.star import build_index
from embryome.steps.job import Job


def run(job: Job) -> None:
    genes = build_index(
        transcripts(job.input["transcriptome"], gene_field=job.settings["gene_field"]),
        job.output["index"],
        executable=job.settings["star"]["executable"],
        threads=job.threads,
    )
    job.tell(f"The transcriptome has {len(genes):,} genes, such as {some(genes[:3])}.")
    job.output["genes"].write_text("\n".join(genes) + "\n", encoding="utf-8")
