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


def read_sdrf(path: Path, *, accession: str) -> pd.DataFrame:
    """One row per run. Of the columns that share a name, each row keeps the first filled one."""
    rows = [[field.strip() for field in fields] for _, fields in text.rows(path, "\t")]
    header = [re.sub(r"\s+\[", "[", name) for name in (rows[0] if rows else [])]
    records = []
    for fields in rows[1:]:
        record = {STUDY_COLUMN: accession} | dict.fromkeys(header, "")
        for name, value in zip(header, fields, strict=False):
            record[name] = record[name] or value
        records.append(record)
    samples = pd.DataFrame(records, dtype=str)
    runs = [name for name in samples if folded(name) == folded(RUN_COLUMN)]
    if not runs:
        raise InputError(
            f"The SDRF of {accession} has no samples with a column {RUN_COLUMN}, so it names no "
            f"reads. Its first line has {some(header)}."
        )
    samples = samples.rename(columns={runs[0]: RUN_COLUMN})
    is_second_mate = samples[RUN_COLUMN].duplicated() & (samples[RUN_COLUMN] != "")
    return samples[~is_second_mate].reset_index(drop=True)


def ena_studies(idf: Path) -> list[str]:
    """The study's accessions at ENA, which `Comment[SecondaryAccession]` lists among others."""
    return [
        field.strip()
        for _, fields in text.rows(idf, "\t")
        if folded(fields[0]) == folded("Comment[SecondaryAccession]")
        for field in fields[1:]
        if re.fullmatch(r"([EDS]RP|PRJ[A-Z]{2})\d+", field.strip())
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
