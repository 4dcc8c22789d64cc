"""Fetches the transcriptome that an ENA study holds, as single sequences or as a TSA set."""

import functools
from collections.abc import Callable
from pathlib import Path

from embryome.errors import InputError
from embryome.inputs import ena, fasta
from embryome.inputs.download import Remote
from embryome.steps.inputs.archive_sheet import remote
from embryome.steps.inputs.download import Fetcher, write_receipts
from embryome.steps.job import Job


def run(job: Job) -> None:
    fetcher, given = Fetcher(job), job.settings["transcriptome"]
    study, organism = given["study"], given["organism"]

    def tsa_sets() -> list[Remote]:
        read = functools.partial(ena.read_tsa_report, scheme=job.settings["archive"]["scheme"])
        return read(fetcher.get(remote(job, "tsa_sets", study), read))

    def of_organism(file: Remote) -> Path:
        check = functools.partial(fasta.require_organism, organism=organism, origin=file.url)
        check(path := fetcher.get(file, check))  # a kept file may be of an earlier `organism`
        return path

    places: list[Callable[[], list[Remote]]] = [lambda: [remote(job, "sequences", study)], tsa_sets]
    failures = []
    for files in places:
        try:
            paths = [of_organism(file) for file in files()]
        except InputError as error:
            failures.append(f"- {error}")
            continue
        with job.output["transcriptome"].open("w", encoding="utf-8") as file:
            for path in paths:
                file.writelines(f">{header}\n{bases}\n" for header, bases in fasta.records(path))
        write_receipts(fetcher.receipts, job.output["receipts"])
        return
    advice = "Check `transcriptome.study`, or set `transcriptome` to a FASTA file."
    heading = f"ENA gave no transcriptome of {organism} for {study}."
    raise InputError("\n".join([heading, *failures, advice]))
