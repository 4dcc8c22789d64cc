"""The pruned network of every control, draw and stage."""

from functools import partial

from embryome.atlas.networks.controls import control_networks
from embryome.atlas.networks.method import recipe_of
from embryome.steps.job import Job
from embryome.store.controls import read_sample, write_networks
from embryome.store.model import encoder_if_any
from embryome.store.tokens import read_tokens


def run(job: Job) -> None:
    load = partial(encoder_if_any, settings=job.settings)
    seeds = job.settings["controls"]["training_seeds"]
    recipe = recipe_of(job.settings["network"]["method"])
    networks = control_networks(
        recipe,
        load(job.input.get("model")),
        read_tokens(job.input["tokens"], counts=recipe.reads_counts),
        read_tokens(job.input["thinned"], counts=True),
        read_sample(job.input["sample"]),
        untrained=load(job.input.get("untrained")),
        retrained=dict(zip(seeds, map(load, job.input.all("retrained")), strict=False)),
        seed=job.settings["seed"],
        min_cells=job.settings["network"]["min_cells"],
        **job.settings["attention"],
    )
    write_networks(networks, job.output["networks"])
