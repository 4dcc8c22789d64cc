# The inputs and default targets of the analyses of similarity (Figures 1 to 3).

NO_GENE_SETS = "The config names no `gene_sets`."


def parts(pattern, section):
    """An input function for every job's file, where `<section>.jobs` jobs share the time points."""
    return lambda wildcards: expand(
        pattern, dataset=wildcards.dataset, part=range(DATASETS[wildcards.dataset][section]["jobs"])
    )


def library_inputs(wildcards):
    libraries = gene_set_libraries(wildcards.dataset)
    if not libraries:
        raise WorkflowError(f"{wildcards.dataset}: enrichment cannot run. {NO_GENE_SETS}")
    return {f"library_{name}": path for name, path in libraries.items()}


def with_gene_sets(pattern):
    """An input function for a file that exists only if the dataset has gene sets."""
    return lambda wildcards: (
        expand(pattern, dataset=wildcards.dataset) if gene_set_libraries(wildcards.dataset) else []
    )


def with_column(column, pattern):
    """An input function for a file that is of use only if the cells have this label."""

    def path(wildcards):
        if not DATASETS[wildcards.dataset]["columns"].get(column):
            raise WorkflowError(
                f"{wildcards.dataset}: this needs `columns.{column}` in the config."
            )
        return pattern.format(dataset=wildcards.dataset)

    return path


@default_targets("atlas")
def similarity_targets(dataset):
    figures = f"results/{dataset}/figures"
    yield f"{figures}/fig1.pdf"
    if gene_set_libraries(dataset):
        yield f"{figures}/fig1_terms.pdf"
    else:
        yield Skipped("Figure 1's enrichment panel and its supplement", NO_GENE_SETS)
    for number, column in ((2, "domain"), (3, "cell_type")):
        if DATASETS[dataset]["columns"].get(column):
            yield f"{figures}/fig{number}.pdf"
        else:
            yield Skipped(f"Figure {number}", f"The config names no `columns.{column}`.")
