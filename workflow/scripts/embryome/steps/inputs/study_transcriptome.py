"""Fetches the transcriptome that an ENA study holds."""

from embryome.inputs.archives.fetcher import Fetcher
from embryome.inputs.archives.studies import transcriptome_files
from embryome.inputs.reads.fasta import records
from embryome.steps.job import Job
from embryome.store.lists import write_list
from embryome.tables import write_table


def run(job: Job) -> None:
    fetcher = Fetcher(job.settings["download"], job.console)
    study = {key: job.settings["transcriptome"][key] for key in ("study", "organism")}
    paths = transcriptome_files(fetcher, archive=job.settings["archive"], **study)
    entries = (f">{header}\n{bases}" for path in paths for header, bases in records(path))
    write_list(entries, job.output["transcriptome"])
    write_table(fetcher.receipts(), job.output["receipts"])
