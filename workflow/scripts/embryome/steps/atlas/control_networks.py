"""The pruned network of every control, draw and stage."""

from pathlib import Path

from embryome.atlas.networks.controls import control_networks
from embryome.atlas.networks.method import recipe_of
from embryome.model.encoder import Encoder
from embryome.steps.job import Job
from embryome.store.controls import read_sample, write_networks
from embryome.store.model import load_encoder
from embryome.store.tokens import read_tokens


def run(job: Job) -> None:
    def load(folder: Path) -> Encoder:
        return load_encoder(folder, device=job.settings["device"], **job.settings["inference"])

    seeds = job.settings["controls"]["training_seeds"]
    recipe = recipe_of(job.settings["network"]["method"])
    networks = control_networks(
        recipe,
        load(job.input["model"]),
        read_tokens(job.input["tokens"], counts=recipe.reads_counts),
        read_tokens(job.input["thinned"], counts=True),
        read_sample(job.input["sample"]),
        untrained=load(job.input["untrained"]),
        retrained=dict(zip(seeds, map(load, job.input.all("retrained")), strict=False)),
        seed=job.settings["seed"],
        min_cells=job.settings["network"]["min_cells"],
        **job.settings["attention"],
    )
    write_networks(networks, job.output["networks"])
