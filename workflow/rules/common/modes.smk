# Which stages get which models.

import math

from snakemake.exceptions import WorkflowError


def why_no_positions(dataset, stage):
    if has_geometry(dataset, stage):
        return "its cell types are not placed on the embryo: give `markers` or `type_names`"
    return "it has no contact graph: give `geometry`"


def layout_files(wildcards):
    folder = f"results/{wildcards.dataset}/stage{wildcards.stage}"
    files = dict(zygotic=f"{folder}/zygotic.npz")
    if is_placed(wildcards.dataset, int(wildcards.stage)):
        files |= dict(geometry=f"{folder}/geometry.tsv", placement=f"{folder}/placement.tsv")
    return files


def placed_layout_files(wildcards):
    if not is_placed(wildcards.dataset, int(wildcards.stage)):
        reason = why_no_positions(wildcards.dataset, int(wildcards.stage))
        raise WorkflowError(f"Stage {wildcards.stage} has no sparse model, because {reason}.")
    return layout_files(wildcards)


def fit_batches(wildcards):
    settings = DATASETS[wildcards.dataset]
    count = math.ceil(settings["covariances"]["draws"] / settings["sparse"]["draws_per_batch"])
    return expand(rules.penalised_fits.output.fits, batch=range(count), **wildcards)


def stages_to_fit(dataset):
    if stages := fitted_stages(dataset):
        return stages
    raise WorkflowError(
        f"No stage of {dataset} has variation to model: its tables/signal_stage*.tsv say why."
    )


def main_stage(dataset):
    """The stage of Figures 5 and 7, as a list of one."""
    stages, chosen = stages_to_fit(dataset), DATASETS[dataset]["modes"]["stage"]
    if chosen is not None and chosen not in stages:
        raise WorkflowError(f"Config: datasets.{dataset}.modes.stage must be one of {stages}.")

    def merit(stage):
        embryos = int(stage_verdict(dataset, stage)["embryos"])
        return is_placed(dataset, stage), has_signal(dataset, stage), embryos, stage

    return [chosen or max(stages, key=merit)]


def mode_tables(dataset, stage):
    patterns = dict(rules.collective_modes.output.items())
    patterns |= {name: rules.sparse_model.output[name] for name in ("summary", "ranking", "growth")}
    patterns["positions"] = rules.stage_geometry.output.positions
    return {
        name: expand(pattern, dataset=dataset, stage=stage, origin="")
        for name, pattern in patterns.items()
    }


@default_targets("lineage")
def model_targets(dataset):
    figures, stages = f"results/{dataset}/figures", fitted_stages(dataset)
    if stages:
        yield from (f"{figures}/fig5.pdf", f"{figures}/fig6.pdf")
    for stage in analysed_stages(dataset):
        caveat, here = stage_verdict(dataset, stage)["caveat"], f"at stage {stage}"
        if stage not in stages:
            yield Skipped(f"Figures 5 to 7 {here}", caveat)
        elif not is_placed(dataset, stage):
            yield Skipped(
                f"the sister, neighbour and sparse models and Figure 7 {here}",
                why_no_positions(dataset, stage),
            )
        else:
            is_main = [stage] == main_stage(dataset)
            if is_main:
                yield f"{figures}/fig7.pdf"
            if not has_signal(dataset, stage):
                analysis = "self-consistency" if is_main else "the sparse model and its modes"
                yield Skipped(f"{analysis} {here}", "no collective signal was detected")
                continue
            if not is_main:
                yield f"{figures}/fig7_stage{stage}.pdf"
            yield f"{figures}/self_consistency_stage{stage}.pdf"
