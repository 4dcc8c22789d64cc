"""ENA's reports of a study's files."""

import re
from pathlib import Path

from embryome.errors import InputError
from embryome.inputs.archives.download import BadAnswerError, Remote, file_name, is_url
from embryome.inputs.messages import some
from embryome.inputs.sheets import read_sheet

REPORT_COLUMNS = ("run_accession", "fastq_ftp", "fastq_md5", "fastq_bytes")


def report_rows(path: Path, *columns: str) -> list[list[str]]:
    try:
        sheet = read_sheet(path, required=columns)
    except InputError as error:
        raise BadAnswerError(f"no report of ENA's ({error})") from None
    return [list(row) for row in sheet[list(columns)].itertuples(index=False)]


def with_scheme(address: str, scheme: str) -> str:
    return address if is_url(address) else f"{scheme}://{address}"


def mates(run: str, files: list[Remote]) -> list[Remote]:
    """A paired run may have a third file, of the reads that lost their mate. It is left out."""
    pair = [file for mate in "12" for file in files if re.search(rf"_{mate}\.f(ast)?q", file.name)]
    if len(files) == 1:
        return files
    if len(pair) != 2 or len(files) > 3:
        raise InputError(
            f"ENA's files for {run} are not one or two mates: {some(file.name for file in files)}. "
            "Write a sheet of your own with the right ones, and set `cells` to it."
        )
    return pair


def read_report(path: Path, *, scheme: str) -> dict[str, list[Remote]]:
    """The files of each run that has any."""
    runs = {}
    for run, *lists in report_rows(path, *REPORT_COLUMNS):
        addresses, md5s, sizes = (values.split(";") for values in lists)
        if not any(addresses):
            continue
        is_complete = run and all(md5s) and all(map(str.isdigit, sizes))
        if not (is_complete and len(addresses) == len(md5s) == len(sizes)):
            raise BadAnswerError(f"a report that lacks the run, checksum or size of {addresses[0]}")
        urls = [with_scheme(address, scheme) for address in addresses]
        runs[run] = [
            Remote(url, file_name(url), f"md5:{md5}", int(size))
            for url, md5, size in zip(urls, md5s, sizes, strict=True)
        ]
    if not runs:
        raise BadAnswerError("an empty report, which lists no FASTQ files")
    return runs


def read_tsa_report(path: Path, *, scheme: str) -> list[Remote]:
    """The FASTA files of a study's assembled transcriptomes."""
    addresses = [
        address for (row,) in report_rows(path, "set_fasta_ftp") for address in row.split(";")
    ]
    if not any(addresses):
        raise BadAnswerError("an empty report, which lists no transcriptome")
    urls = [with_scheme(address, scheme) for address in addresses if address]
    return [Remote(url, file_name(url)) for url in urls]
