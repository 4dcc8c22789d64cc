"""The trends and perturbations again, by the model of each further training seed."""

from pathlib import Path

import pandas as pd

from embryome.atlas.retrained import perturbations_again, trends_again
from embryome.inputs.gene_sets import read_libraries
from embryome.steps.job import Job
from embryome.store.model import load_encoder
from embryome.store.tokens import read_tokens
from embryome.tables import read_table, write_table


def evidence(job: Job, model: Path) -> dict[str, pd.DataFrame]:
    settings = job.settings
    encoder = load_encoder(model, device=settings["device"], **settings["inference"])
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
        exact = load_encoder(model, device=settings["device"])
        tokens = read_tokens(job.input["tokens"])
        tables |= perturbations_again(exact, tokens, pd.read_parquet(trials))
    return tables


def run(job: Job) -> None:
    for number, model in enumerate(job.input.all("models")):
        (folder := job.output["tables"] / f"{number:03}-{model.parent.name}").mkdir(parents=True)
        for name, table in evidence(job, model).items():
            write_table(table, folder / f"{name}.tsv")
