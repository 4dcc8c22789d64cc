# Which stages are analysed, which of them have named types, and Figures 1 and 2.


def analysed_stages(dataset):
    first = DATASETS[dataset]["reference_stage"] + 1
    return sorted(stage for stage in lineage_stages(dataset) if stage >= first)


def is_placed(dataset, stage):
    """Whether every blastomere's type is known."""
    if not has_geometry(dataset, stage):
        return False
    names = checkpoints.name_types.get(dataset=dataset, stage=stage).output.names
    return all(row["blastomere"] for row in read_rows(names))


def marker_file(wildcards):
    geometry = DATASETS[wildcards.dataset]["geometry"]
    if geometry in BUILT_IN_GEOMETRIES and not has_source(wildcards.dataset, "markers"):
        return resource(f"{geometry}_markers.tsv")
    return source("markers")(wildcards)


def featured_stage(dataset):
    stages, wanted = analysed_stages(dataset), DATASETS[dataset]["featured_stage"]
    if not stages:
        raise WorkflowError(f"{dataset} has no cells from a stage after its `reference_stage`.")
    return wanted if wanted in stages else stages[0]


def every_analysed_stage(path):
    return lambda wildcards: expand(
        path, dataset=wildcards.dataset, stage=analysed_stages(wildcards.dataset)
    )


def shown_stage(path, needs_geometry=False, overview=False):
    """An input function for a file of a figure's own stage, or else of the featured one.

    For an `overview`, the main figure takes the file of every stage.
    """

    def paths(wildcards):
        dataset = wildcards.dataset
        if stage := wildcards.get("stage"):
            stages = [stage]
        else:
            stages = analysed_stages(dataset) if overview else [featured_stage(dataset)]
        stages = [stage for stage in stages if not needs_geometry or has_geometry(dataset, stage)]
        return list(dict.fromkeys(path.format(dataset=dataset, stage=stage) for stage in stages))

    return paths


@default_targets("lineage")
def cell_type_targets(dataset):
    if not (stages := analysed_stages(dataset)):
        yield Skipped("Cell types", "No cell is from a stage after `reference_stage`.")
    for stage in stages:
        suffix = "" if stage == featured_stage(dataset) else f"_stage{stage}"
        for number in (1, 2):
            yield f"results/{dataset}/figures/fig{number}{suffix}.pdf"
