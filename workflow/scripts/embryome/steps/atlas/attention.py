"""One stage's attention among the genes that all stages share."""

from embryome.atlas.networks.candidates import candidate_network
from embryome.atlas.networks.methods.attention import RECIPE
from embryome.atlas.stages import cells_and_panel
from embryome.steps.job import Job
from embryome.store.model import load_encoder
from embryome.store.networks import write_candidates
from embryome.store.tokens import read_tokens
from embryome.tables import read_table


def run(job: Job) -> None:
    settings, tokens = job.settings, read_tokens(job.input["tokens"])
    labels = read_table(job.input["cells"])["stage"].to_numpy()
    stages, panel = cells_and_panel(tokens, labels, settings)
    cells = stages[job.wildcards["stage"]]
    print(f"{len(cells):,} cells, and {len(panel):,} genes that occur in every stage")
    encoder = load_encoder(job.input["model"], device=settings["device"], **settings["inference"])
    network = candidate_network(RECIPE, RECIPE.build(encoder, tokens), tokens, cells, panel)
    write_candidates(network, job.output["attention"])
