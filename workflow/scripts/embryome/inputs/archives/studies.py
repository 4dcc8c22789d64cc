"""A published study's sheet of cells and its transcriptome, from ArrayExpress and ENA."""

import logging
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from embryome.errors import InputError
from embryome.inputs.archives import ena, sdrf
from embryome.inputs.archives.download import Remote
from embryome.inputs.archives.fetcher import Fetcher
from embryome.inputs.archives.samples import ROLES, names_shared_by_studies, sheet_of_study
from embryome.inputs.lineage_cells import embryo_table
from embryome.inputs.reads import fasta
from embryome.inputs.reads.runs import read_runs
from embryome.tables import write_table

log = logging.getLogger(__name__)


def archive_file(archive: Mapping[str, Any], key: str, accession: str) -> Remote:
    """The file at one of the archive's addresses."""
    if not (template := archive[key]):
        raise InputError(f"Config: set `archive.{key}` to an address or a path.")
    return Remote(template.replace("{accession}", accession), f"{key}.txt")


def read_study(
    fetcher: Fetcher, archive: Mapping[str, Any], accession: str
) -> tuple[pd.DataFrame, dict[str, list[Remote]]]:
    def read_idf(path: Path) -> list[str]:
        if not (studies := sdrf.ena_studies(path)):
            raise InputError(
                f"The IDF of {accession} names no ENA study. It needs a row with "
                "Comment[SecondaryAccession], a tab, and the study. Correct a copy, and set "
                "`archive.idf` to it."
            )
        return studies

    read_sdrf = partial(sdrf.read_sdrf, accession=accession)
    read_report = partial(ena.read_report, scheme=archive["scheme"])
    samples = read_sdrf(fetcher.get(archive_file(archive, "sdrf", accession), read_sdrf))
    report: dict[str, list[Remote]] = {}
    for study in read_idf(fetcher.get(archive_file(archive, "idf", accession), read_idf)):
        report |= read_report(fetcher.get(archive_file(archive, "report", study), read_report))
    return samples, report


def draft_sheet(
    fetcher: Fetcher,
    draft: Path,
    *,
    archive: Mapping[str, Any],
    columns: Mapping[str, str | None],
    sides: int,
) -> None:
    """Writes a sheet of cells. If the config does not fit, it stays for the user to fill in."""
    sheets, problems, descriptions = [], [], []
    for accession in archive["accessions"]:
        samples, report = read_study(fetcher, archive, accession)
        sheet, misfits = sheet_of_study(samples, report, archive)
        log.info(f"{accession}: taking {len(sheet):,} of its {len(samples):,} runs.")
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

    write_table(sheet.rename(columns={role: columns[role] or role for role in ROLES}), draft)
    if not problems:
        try:
            embryo_table(read_runs(draft, columns)[0], sides=sides, path=draft)
        except InputError as error:
            problems.append(str(error))
    if problems:
        advice = (
            "No FASTQ was fetched. Either set `archive.cell`, `embryo`, `stage`, `mother` and "
            f"`skip` from the columns above, or copy {draft}, fill it in, and give it as `cells`."
        )
        heading = "The archive's samples do not fit the config."
        raise InputError("\n".join([heading, *descriptions, *problems, advice]))


def transcriptome_files(
    fetcher: Fetcher, *, archive: Mapping[str, Any], study: str, organism: str
) -> list[Path]:
    """The FASTA files that an ENA study holds, as single sequences or else as TSA sets."""

    def sequences() -> list[Remote]:
        return [archive_file(archive, "sequences", study)]

    def tsa_sets() -> list[Remote]:
        read = partial(ena.read_tsa_report, scheme=archive["scheme"])
        return read(fetcher.get(archive_file(archive, "tsa_sets", study), read))

    def of_organism(file: Remote) -> Path:
        check = partial(fasta.require_organism, organism=organism, origin=file.url)
        check(path := fetcher.get(file, check))  # a kept file may be of an earlier `organism`
        return path

    failures = []
    for files in (sequences, tsa_sets):
        try:
            return [of_organism(file) for file in files()]
        except InputError as error:
            failures.append(f"- {error}")
    advice = "Check `transcriptome.study`, or set `transcriptome` to a FASTA file."
    heading = f"ENA gave no transcriptome of {organism} for {study}."
    raise InputError("\n".join([heading, *failures, advice]))
