"""Gives each blastomere its type, or stops the rules that need positions."""

from embryome.errors import InputError
from embryome.lineage.geometry import natural_order
from embryome.steps.job import Job
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    names = read_table(job.input["names"])
    if names.blastomere.isna().any():
        open_types = ", ".join(names.cell_type[names.blastomere.isna()].unique())
        raise InputError(
            f"at stage {job.wildcards['stage']}, the markers do not settle where {open_types} lie. "
            f"Fill in the blastomeres in a copy of {job.input['names']}, and give it as "
            f"`type_names`. The evidence is in {job.input['evidence']}."
        )
    order = sorted(names.blastomere, key=natural_order)
    placement = names.set_index("blastomere").loc[order, ["cell_type"]].reset_index()
    write_table(placement, job.output["placement"])
