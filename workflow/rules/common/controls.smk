# Which controls an atlas gets.

NO_WAIST = "It needs `stages`, with one before and one after the focus stage."


def can_have_waist(dataset):
    stages, focus = atlas_stages(dataset), DATASETS[dataset]["perturbation"]["focus_stage"]
    return len(stages) >= 3 and focus not in (stages[0], stages[-1])


def with_waist(pattern):
    """An input function for a file that is of use only if the stages can show an hourglass."""

    def path(wildcards):
        if not can_have_waist(wildcards.dataset):
            raise WorkflowError(
                f"{wildcards.dataset}: there is no hourglass to control. {NO_WAIST}"
            )
        return pattern.format(dataset=wildcards.dataset)

    return path


def retrained_models(wildcards):
    seeds = DATASETS[wildcards.dataset]["controls"]["training_seeds"]
    return [f"results/{wildcards.dataset}/controls/seed{seed}/model" for seed in seeds]


def known_network_source(wildcards):
    dataset = wildcards.dataset
    if has_source(dataset, "known_network"):
        return {"listed": source_path(dataset, "known_network")}
    if DATASETS[dataset]["simulate"] is not None and not DATASETS[dataset]["counts"]:
        return {"planted": f"results/{dataset}/simulated/true_genes.tsv"}
    return {}


def known_network(wildcards):
    path = f"results/{wildcards.dataset}/controls/known_network.npz"
    return path if known_network_source(wildcards) else []


def libraries_if_any(wildcards):
    return library_inputs(wildcards) if gene_set_libraries(wildcards.dataset) else {}


@default_targets("atlas")
def control_targets(dataset):
    if can_have_waist(dataset):
        yield f"results/{dataset}/figures/fig4_controls.pdf"
    else:
        yield Skipped("Controls of the hourglass", NO_WAIST)
