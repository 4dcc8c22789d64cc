"""Turns an archive's samples into a sheet of cells, by the config's columns and patterns."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from embryome.errors import InputError
from embryome.inputs.archives import ena, sdrf
from embryome.inputs.archives.download import Remote
from embryome.inputs.messages import some
from embryome.inputs.table_numbers import STAGE

ROLES = ("cell", "embryo", "stage", "mother")


def file_columns(run: str, report: Mapping[str, list[Remote]]) -> dict[str, str]:
    columns = {f"{name}_{mate}": "" for name in ("fastq", "md5", "bytes") for mate in (1, 2)}
    for mate, file in enumerate(ena.mates(run, report[run]) if run in report else [], start=1):
        columns[f"fastq_{mate}"] = file.url
        columns[f"md5_{mate}"] = file.checksum.removeprefix("md5:")
        columns[f"bytes_{mate}"] = str(file.size)
    return columns


def is_wanted(samples: pd.DataFrame, archive: Mapping[str, Any]) -> pd.Series:
    """Without the samples that `skip` matches, and those of other stages."""
    wanted = pd.Series(True, index=samples.index)
    if archive["skip"]["column"]:
        wanted &= sdrf.extract(samples, archive["skip"], key="skip") == ""
    if archive["stages"]:
        matches = map(STAGE.fullmatch, sdrf.extract(samples, archive["stage"], key="stage"))
        is_in_scope = [not match or int(match[1]) in archive["stages"] for match in matches]
        wanted &= pd.Series(is_in_scope, index=samples.index)
    return wanted


def sheet_of_study(
    samples: pd.DataFrame, report: Mapping[str, list[Remote]], archive: Mapping[str, Any]
) -> tuple[pd.DataFrame, list[str]]:
    """One row per run, blank where the config does not fit, and each way in which it does not."""
    problems = []
    try:
        samples = samples[is_wanted(samples, archive)]
    except InputError as error:
        problems.append(str(error))
    if samples.empty:
        return pd.DataFrame(), problems

    sheet = pd.DataFrame("", index=samples.index, columns=list(ROLES))
    for role in ROLES:
        if not (rule := archive[role])["column"]:
            continue
        try:
            sheet[role] = sdrf.extract(samples, rule, key=role)
        except InputError as error:
            problems.append(str(error))
            continue
        is_unread = sheet[role] == ""
        if role == "stage":
            is_unread = sheet[role].map(STAGE.fullmatch).isna()
        if is_unread.any():
            values = sdrf.extract(samples[is_unread], rule | {"pattern": ".+"}, key=role)
            problems.append(
                f"`archive.{role}` (column {rule['column']!r}, pattern {rule['pattern']!r}) finds "
                f"no {role} in {is_unread.sum()} of {len(samples)} runs, which have {some(values)}."
            )
    runs = samples[sdrf.RUN_COLUMN]
    if absent := [run for run in runs if run not in report]:
        problems.append(f"ENA lists no FASTQ for {len(absent)} runs: {some(absent)}.")
    files = pd.DataFrame([file_columns(run, report) for run in runs], index=samples.index)
    descriptions = samples.drop(columns=sheet.columns.intersection(samples.columns))
    return pd.concat([sheet, files, descriptions], axis=1), list(dict.fromkeys(problems))


def names_shared_by_studies(sheet: pd.DataFrame) -> list[str]:
    """Rows with one name are runs of one cell, which those of two studies are unlikely to be."""
    studies = sheet[sheet["cell"] != ""].groupby("cell")[sdrf.STUDY_COLUMN].nunique()
    if not (studies > 1).any():
        return []
    return [
        f"The cells {some(studies.index[studies > 1])} are in several studies. To tell them apart, "
        f"give `archive.cell.column` as a list that starts with {sdrf.STUDY_COLUMN}."
    ]
