"""Each stage's senders and receivers of attention."""

import pandas as pd

from embryome.atlas.networks.influence import assign_roles
from embryome.steps.job import Job
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    genes = read_table(job.input["genes"]).filter(regex="^(stage|gene|cells|sent.*|received.*)$")
    roles = pd.concat(
        assign_roles(network, **job.settings["influence"])
        for _, network in genes.groupby("stage", sort=False)
    )
    write_table(roles, job.output["influence"])
