"""Writes a sheet of cells from ArrayExpress's SDRFs and ENA's reports."""

import functools
from pathlib import Path

import pandas as pd

from embryome.errors import InputError
from embryome.inputs import ena, sdrf
from embryome.inputs.archive_sheet import ROLES, names_shared_by_studies, sheet_of_study
from embryome.inputs.download import Remote
from embryome.inputs.lineage_cells import embryo_table
from embryome.inputs.runs import read_runs
from embryome.steps.inputs.download import Fetcher, write_receipts
from embryome.steps.job import Job
from embryome.tables import write_table


def remote(job: Job, key: str, accession: str) -> Remote:
    """The file at one of the archive's addresses."""
    if not (template := job.settings["archive"][key]):
        raise InputError(f"Config: set `archive.{key}` to an address or a path.")
    return Remote(template.replace("{accession}", accession), f"{key}.txt")


def read_study(
    job: Job, fetcher: Fetcher, accession: str
) -> tuple[pd.DataFrame, dict[str, list[Remote]]]:
    def read_idf(path: Path) -> list[str]:
        if not (studies := sdrf.ena_studies(path)):
            raise InputError(
                f"The IDF of {accession} names no ENA study. It needs a row with "
                "Comment[SecondaryAccession], a tab, and the study. Correct a copy, and set "
                "`archive.idf` to it."
            )
        return studies

    read_sdrf = functools.partial(sdrf.read_sdrf, accession=accession)
    read_report = functools.partial(ena.read_report, scheme=job.settings["archive"]["scheme"])
    samples = read_sdrf(fetcher.get(remote(job, "sdrf", accession), read_sdrf))
    report: dict[str, list[Remote]] = {}
    for study in read_idf(fetcher.get(remote(job, "idf", accession), read_idf)):
        report |= read_report(fetcher.get(remote(job, "report", study), read_report))
    return samples, report


def run(job: Job) -> None:
    archive, columns, fetcher = job.settings["archive"], job.settings["columns"], Fetcher(job)
    sheets, problems, descriptions = [], [], []
    for accession in archive["accessions"]:
        samples, report = read_study(job, fetcher, accession)
        sheet, misfits = sheet_of_study(samples, report, archive)
        job.tell(f"{accession}: taking {len(sheet):,} of its {len(samples):,} runs.")
        sheets.append(sheet)
        problems += [f"{accession}: {problem}" for problem in misfits]
        descriptions.append(f"The columns of {accession}:\n{sdrf.describe(samples)}")
    if not any(map(len, sheets)):
        raise InputError(
            "No run is left. Check `archive.accessions`, `archive.skip` and `archive.stages`.\n"
            + "\n".join(descriptions)
        )
    sheet = pd.concat([sheet for sheet in sheets if len(sheet)])
    problems += names_shared_by_studies(sheet)

    # The draft is no declared output, because Snakemake removes those when a job fails.
    draft = job.output["cells"].with_name("draft_cells.tsv")
    write_table(sheet.rename(columns={role: columns[role] or role for role in ROLES}), draft)
    if not problems:
        try:
            embryo_table(read_runs(draft, columns)[0], sides=job.settings["sides"], path=draft)
        except InputError as error:
            problems.append(str(error))
    if problems:
        advice = (
            "No FASTQ was fetched. Either set `archive.cell`, `embryo`, `stage`, `mother` and "
            f"`skip` from the columns above, or copy {draft}, fill it in, and give it as `cells`."
        )
        heading = "The archive's samples do not fit the config."
        raise InputError("\n".join([heading, *descriptions, *problems, advice]))
    draft.replace(job.output["cells"])
    write_receipts(fetcher.receipts, job.output["receipts"])
