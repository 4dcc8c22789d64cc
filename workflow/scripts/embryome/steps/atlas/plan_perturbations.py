"""Chooses the cells and positions of every perturbation, for all stages at once."""

from embryome.atlas.perturbation.design import factor_tokens, plan_perturbations
from embryome.atlas.stages import cells_and_panel, focus_order
from embryome.inputs.gene_sets import read_gene_list
from embryome.steps.job import Job
from embryome.store.tokens import read_tokens
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    tokens, cells = read_tokens(job.input["tokens"]), read_table(job.input["cells"])
    stages, panel = cells_and_panel(tokens, cells["stage"].to_numpy(dtype=str), job.settings)
    networks = [read_table(path) for path in job.input.all("networks")]
    factors = []
    if path := job.input.get("transcription_factors"):
        factors = factor_tokens(read_gene_list(path), tokens.vocabulary, where=str(path))
    focus = list(stages)[focus_order(job.settings)]
    options = job.settings["perturbation"] | {"focus_stage": focus, "seed": job.settings["seed"]}
    plan = plan_perturbations(tokens, cells, stages, panel, networks, factors, **options)
    plan.trials.to_parquet(job.output["trials"], index=False)
    write_table(plan.targets, job.output["targets"])
