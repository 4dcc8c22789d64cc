"""The trends and perturbations again, by the model of another training seed."""

import pandas as pd

from embryome.atlas.retrained import perturbations_again, trends_again
from embryome.inputs.gene_sets import read_libraries
from embryome.steps.job import Job
from embryome.store.model import load_encoder
from embryome.store.tokens import read_tokens
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    settings, folder = job.settings, job.output["tables"]
    encoder = load_encoder(job.input["model"], device=settings["device"], **settings["inference"])
    trends = trends_again(
        encoder,
        read_tokens(job.input["thinned"], counts=encoder.by_level),
        read_table(job.input["cells"]),
        read_libraries(job.input.with_prefix("library_")),
        counted=read_table(job.input["counted"])["gene"].tolist(),
        settings=settings,
    )
    tables = {"trends": trends}
    if trials := job.input.get("trials"):
        exact = load_encoder(job.input["model"], device=settings["device"])
        tokens = read_tokens(job.input["tokens"])
        tables |= perturbations_again(exact, tokens, pd.read_parquet(trials))
    folder.mkdir(exist_ok=True)
    for name, table in tables.items():
        write_table(table, folder / f"{name}.tsv")
