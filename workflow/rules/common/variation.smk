# What the tests for collective variation found at each stage.


def at_stages(pattern, stages_of):
    """An input function for a file at each of the stages that `stages_of(dataset)` lists."""
    return lambda wildcards: expand(
        pattern, dataset=wildcards.dataset, stage=stages_of(wildcards.dataset)
    )


def stage_verdict(dataset, stage):
    is_placed(dataset, stage)  # the jobs that follow a verdict ask this; see `lineage_stages`
    job = checkpoints.shuffle_tests.get(dataset=dataset, stage=stage)
    return read_rows(job.output.signal)[0]


def has_signal(dataset, stage):
    return stage_verdict(dataset, stage)["signal"] == "True"


def fitted_stages(dataset):
    """Those with enough embryos and genes to fit a model, whether or not it would mean much."""
    return [
        stage for stage in analysed_stages(dataset) if int(stage_verdict(dataset, stage)["pcs"])
    ]


@default_targets("lineage")
def variation_targets(dataset):
    if analysed_stages(dataset):
        yield f"results/{dataset}/figures/fig4.pdf"
    else:
        yield Skipped("Figures 4 to 7", "no stage has cell types")
