"""Each stage's candidate edges by `network.method`: on the shared panel, and among its genes."""

from embryome.atlas.networks.candidates import candidate_network, resampled_networks
from embryome.atlas.networks.method import recipe_of
from embryome.atlas.stages import stage_cells
from embryome.steps.job import Job
from embryome.store.model import encoder_if_any
from embryome.store.networks import OWN, PANEL, RESAMPLES, write_candidates, write_resamples
from embryome.store.tokens import read_tokens
from embryome.tables import read_table


def run(job: Job) -> None:
    settings, options = job.settings, job.settings["network"]
    recipe, table = recipe_of(options["method"]), read_table(job.input["cells"])
    tokens = read_tokens(job.input["tokens"], counts=recipe.reads_counts)
    folders = [job.input.get("model"), *job.input.all("retrained") * recipe.uses_model]
    methods = [recipe.build(encoder_if_any(path, settings), tokens) for path in folders]
    stages = stage_cells(tokens, table["stage"].to_numpy(), settings["stages"])
    limits = {"min_cells": options["min_cells"], **settings["attention"]}
    panel = recipe.shared_genes(tokens, stages.values(), **limits)
    for stage, cells in stages.items():
        own, folder = recipe.own_genes(tokens, cells, **limits), job.output["candidates"] / stage
        print(
            f"{stage}: {len(cells):,} cells, {len(own):,} genes, and {len(panel):,} in all stages"
        )
        folder.mkdir(parents=True)
        for name, genes in {PANEL: panel, OWN: own}.items():
            network = candidate_network(recipe, methods[0], tokens, cells, genes)
            write_candidates(network, folder / name)
        embryos = table["embryo"].to_numpy()[cells]
        resamples = resampled_networks(
            methods, cells, own, embryos, resamples=options["resamples"], seed=settings["seed"]
        )
        write_resamples(resamples, folder / RESAMPLES)
        if resamples.over.startswith("cells"):
            job.tell(
                f"Stage {stage} has no two recorded embryos, so its network's "
                "stability is over halves of its cells, and says nothing of other embryos."
            )
