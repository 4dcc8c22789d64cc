# Which perturbations an atlas gets.


def per_stage(path):
    """An input function for a file under a dataset's results, once for each stage."""

    def paths(wildcards):
        if not (stages := atlas_stages(wildcards.dataset)):
            raise WorkflowError(f"Config: datasets.{wildcards.dataset} needs `stages` for this.")
        return expand(f"results/{wildcards.dataset}/{path}", stage=stages)

    return paths


@default_targets("atlas")
def perturbation_targets(dataset):
    if not atlas_stages(dataset):
        yield Skipped(
            "Perturbations (Figures 5 and S5, `mask.genes`)", "The config has no `stages`."
        )
        return
    yield f"results/{dataset}/figures/fig5.png"
    yield f"results/{dataset}/figures/figS5.png"
    if not has_source(dataset, "transcription_factors"):
        yield Skipped("Figure S5, C and D", "The config has no `transcription_factors`.")
    if DATASETS[dataset]["mask"]["genes"]:
        for stage in atlas_stages(dataset):
            yield f"results/{dataset}/tables/gene_shifts/{stage}.tsv"
