"""ArrayExpress's descriptions of a study (IDF) and of its samples (SDRF)."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from embryome.errors import InputError
from embryome.inputs import text
from embryome.inputs.messages import some, suggest
from embryome.inputs.sheets import folded

RUN_COLUMN = "Comment[ENA_RUN]"
STUDY_COLUMN = "Accession"  # ours, so that names can be made unique across studies
QUOTED_FIELD = re.compile(r'(?<![^\t\n]) *"((?:[^"\t]|"")*)" *(?![^\t\n])')


def read_rows(path: Path) -> list[list[str]]:
    """Submitters paste prose into these files, and a user cannot mend the archive's copy.

    So a byte that is not UTF-8 is spelled out, and only quotes around a whole field are special.
    """
    content = path.read_text(encoding="utf-8-sig", errors="backslashreplace")
    content = QUOTED_FIELD.sub(lambda part: part[1].replace('""', '"').replace("\n", " "), content)
    lines = (line for line in content.split("\n") if line.strip() and not text.is_comment(line))
    return [[field.strip() for field in line.split("\t")] for line in lines]


def read_sdrf(path: Path, *, accession: str) -> pd.DataFrame:
    """One row per run. Of the columns that share a name, each row keeps the first filled one."""
    rows = read_rows(path)
    first = next((row for row in rows if folded(RUN_COLUMN) in map(folded, row)), [])
    below = [row for row in rows[rows.index(first) :] if row != first] if first else []
    if not below:
        raise InputError(
            f"The SDRF of {accession} has no samples with a column {RUN_COLUMN}, so it names no "
            "reads. An SDRF is UTF-8 text with tabs between its columns, and this one starts with "
            f"{some(field[:60] for row in rows[:1] for field in row)}."
        )
    header = [
        RUN_COLUMN if folded(name) == folded(RUN_COLUMN) else re.sub(r"\s+\[", "[", name)
        for name in first
    ]
    records = []
    for fields in below:
        if any(fields[len(header) :]) or len(fields) == 1 < len(header):
            raise InputError(
                f"The SDRF of {accession} has {len(fields)} fields under {len(header)} column "
                f"names in the row of {fields[0]!r}. Correct a copy, and set `archive.sdrf` to it."
            )
        record = {STUDY_COLUMN: accession} | dict.fromkeys(header, "")
        for name, value in zip(header, fields, strict=False):
            record[name] = record[name] or value
        records.append(record)
    samples = pd.DataFrame(records, dtype=str)
    # A run that two samples share keeps both rows, and is refused unless they are skipped.
    keys = [name for name in samples if folded(name) in map(folded, ["Source Name", RUN_COLUMN])]
    is_second_mate = samples.duplicated(keys) & (samples[RUN_COLUMN] != "")
    return samples[~is_second_mate].reset_index(drop=True)


def ena_studies(idf: Path) -> list[str]:
    """The study's accessions at ENA, which `Comment[SecondaryAccession]` lists among others."""
    return [
        study
        for name, *values in read_rows(idf)
        if folded(name) == folded("Comment[SecondaryAccession]")
        for study in re.findall(r"\b(?:[EDS]RP|PRJ[A-Z]{2})\d+\b", " ".join(values))
    ]


def extract(samples: pd.DataFrame, rule: Mapping[str, Any], *, key: str) -> pd.Series:
    """What a rule's pattern finds in its columns, or "". Both are joined by spaces if several."""
    names = {folded(name): name for name in samples}
    columns = [rule["column"]] if isinstance(rule["column"], str) else rule["column"]
    for column in columns:
        if folded(column) not in names:
            raise InputError(
                f"`archive.{key}.column` is {column!r}, which the SDRF lacks. "
                + suggest(column, samples.columns).partition("It has")[0]
            )
    try:
        pattern = re.compile(rule["pattern"])
    except re.error as error:
        raise InputError(f"`archive.{key}.pattern` is not a regular expression: {error}.") from None

    def found(values: pd.Series) -> str:
        match = pattern.search(" ".join(values)) if all(values) else None
        return " ".join(filter(None, match.groups() or [match[0]])) if match else ""

    return samples[[names[folded(column)] for column in columns]].apply(found, axis=1)


def describe(samples: pd.DataFrame) -> str:
    """Each column with its first values, for the user to choose from."""
    return "\n".join(
        f"  {name}: {some(filter(None, samples[name]), limit=4)}"
        for name in samples
        if any(samples[name])
    )
