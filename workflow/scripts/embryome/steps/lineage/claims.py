"""Gives each claim of the collective-modes paper its verdict."""

from dataclasses import fields

import pandas as pd

from embryome.claims.lineage import judge
from embryome.claims.lineage_evidence import Tables
from embryome.claims.verdicts import claims_table
from embryome.steps.job import Job
from embryome.tables import read_table, read_tables, write_table


def run(job: Job) -> None:
    files = [job.input.all(field.name) for field in fields(Tables)]
    tables = Tables(*(read_tables(paths) if paths else pd.DataFrame() for paths in files))
    paper = read_table(job.input["paper"], text=["paper"])
    claims = claims_table(judge(paper, tables, alpha=job.settings["shuffles"]["alpha"]))
    write_table(claims.round(4), job.output["claims"])
    counts = claims.verdict.value_counts().sort_index()
    job.tell(f"The paper's claims: {', '.join(f'{n} {verdict}' for verdict, n in counts.items())}.")
