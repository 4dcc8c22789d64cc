"""Writes the FASTQ files that would give the simulated embryos' counts."""

import anndata as ad

from embryome.simulate.reads import simulate_reads
from embryome.steps.job import Job
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    data, folder = ad.read_h5ad(job.input["counts"]), job.output["reads"]
    options = job.settings["simulate_reads"] | {"seed": job.settings["seed"]}
    transcriptome, files = simulate_reads(data.X, list(data.var_names), folder, **options)
    job.output["transcriptome"].write_text(transcriptome.fasta(), encoding="utf-8")
    write_table(read_table(job.input["cells"]).join(files), job.output["cells"])
