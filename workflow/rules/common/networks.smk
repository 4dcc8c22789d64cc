# The inputs and default targets of the analyses of networks (Figure 4 and influence).


def each_atlas_stage(pattern):
    """An input function for every stage's file, in the stages' order."""

    def paths(wildcards):
        if not (stages := atlas_stages(wildcards.dataset)):
            raise WorkflowError(f"{wildcards.dataset}: networks need `stages` in the config.")
        return expand(pattern, dataset=wildcards.dataset, stage=stages)

    return paths


@default_targets("atlas")
def network_targets(dataset):
    if not atlas_stages(dataset):
        yield Skipped("Figure 4 and regulatory influence", "The config names no `stages`.")
        return
    yield f"results/{dataset}/figures/fig4.pdf"
    yield f"results/{dataset}/figures/influence.pdf"
    if not gene_set_libraries(dataset):
        yield Skipped("Terms enriched in regulatory influence", NO_GENE_SETS)
