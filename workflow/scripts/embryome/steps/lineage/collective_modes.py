"""Fits the likelihood that is blind to places, tests the sides, and describes the leading modes."""

from embryome.lineage.modes.mode_tables import describe_modes
from embryome.steps.job import Job
from embryome.store.stage_tables import read_caveat, write_named
from embryome.store.variation import read_expression, read_layout
from embryome.tables import read_table


def run(job: Job) -> None:
    stage = int(job.wildcards["stage"])
    tables = describe_modes(
        read_layout(job.input, copies=job.settings["copies"]),
        read_expression(job.input["zygotic"]),
        read_table(job.input["positions"]),
        stage=stage,
        count=job.settings["modes"]["count"],
        folds=job.settings["held_out"]["folds"],
        alpha=job.settings["shuffles"]["alpha"],
        sides=job.settings["sides"],
        seed=job.settings["seed"],
        caveat=read_caveat(job.input["signal"]),
    )
    write_named(tables, job.output, stage=stage)
    for test in tables["sides"].query("passed == True").itertuples():
        job.tell(f"Stage {stage} has a left-right mode (p = {test.p:.2g}).")
