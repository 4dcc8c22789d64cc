"""Writes the FASTQ files that would give the simulated embryos' counts."""

import gzip

import numpy as np

from embryome.inputs.h5ad import read_part
from embryome.simulate.reads import as_fastq, draw_reads, draw_transcriptome
from embryome.steps.job import Job
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    rng, options = job.rng(), dict(job.settings["simulate_reads"])
    n_runs, folder = options.pop("runs_per_cell"), job.output["reads"]
    folder.mkdir()
    transcriptome = draw_transcriptome(list(read_part(job.input["counts"], "var").index), rng=rng)
    job.output["transcriptome"].write_text(transcriptome.fasta(), encoding="utf-8")

    cells = read_table(job.input["cells"])
    for number, counts in enumerate(read_part(job.input["counts"], "X")):
        reads = draw_reads(counts, transcriptome, **options, rng=rng)
        for mate, of_mate in enumerate(reads, start=1):
            names = [f"cell{number}_run{run}_{mate}.fastq.gz" for run in range(n_runs)]
            for name, of_run in zip(names, np.array_split(of_mate, n_runs), strict=True):
                (folder / name).write_bytes(gzip.compress(as_fastq(of_run), 1, mtime=0))
            cells.loc[number, f"fastq_{mate}"] = ";".join(str(folder / name) for name in names)
    write_table(cells, job.output["cells"])
