"""Writes a sheet of cells from ArrayExpress's SDRFs and ENA's reports."""

from embryome.inputs.archives.fetcher import Fetcher
from embryome.inputs.archives.studies import draft_sheet
from embryome.steps.job import Job
from embryome.tables import write_table


def run(job: Job) -> None:
    fetcher = Fetcher(job.settings["download"], job.console)
    # The draft is no declared output, because Snakemake removes those when a job fails.
    draft = job.output["cells"].with_name("draft_cells.tsv")
    draft_sheet(fetcher, draft, **{k: job.settings[k] for k in ("archive", "columns", "sides")})
    draft.replace(job.output["cells"])
    write_table(fetcher.receipts(), job.output["receipts"])
