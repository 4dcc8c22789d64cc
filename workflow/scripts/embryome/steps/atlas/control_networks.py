"""The pruned network of every control, draw and stage."""

from pathlib import Path

from embryome.atlas.networks.controls import control_networks
from embryome.model.encoder import Encoder
from embryome.steps.job import Job
from embryome.store.controls import read_sample, write_networks
from embryome.store.model import load_encoder
from embryome.store.tokens import read_tokens


def run(job: Job) -> None:
    def load(folder: Path) -> Encoder:
        return load_encoder(folder, device=job.settings["device"], **job.settings["inference"])

    seeds = job.settings["controls"]["training_seeds"]
    networks = control_networks(
        load(job.input["model"]),
        read_tokens(job.input["tokens"]),
        read_tokens(job.input["thinned"]),
        read_sample(job.input["sample"]),
        untrained=load(job.input["untrained"]),
        retrained=dict(zip(seeds, map(load, job.input.all("retrained")), strict=True)),
        **job.settings["attention"],
    )
    write_networks(networks, job.output["networks"])
