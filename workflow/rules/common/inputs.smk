# What the other rules need to know about a dataset's counts and cells.

READER_KEYS = "layer genome gene_names spike_ins round_counts cells_in only_listed_cells".split()
CHECKED_ATLAS_KEYS = "columns stages qc mask.genes knockout controls.depth claims.domains".split()
CHECKED_LINEAGE_KEYS = "columns sides copies published reference_stage modes.stage".split()


def sort_stages():
    in_order = launcher_module("inputs/times.py")["stages_in_order"]
    for name, settings in DATASETS.items():
        if settings["kind"] == "atlas":
            try:
                settings["stages"] = in_order(settings["stages"])
            except ValueError as error:
                raise WorkflowError(f"Config: datasets.{name}: {error}") from None


sort_stages()


def validated(wildcards):
    """An input that holds a job back until the inputs first pass, and never reruns it."""
    return ancient(f"results/{wildcards.dataset}/logs/validated")


def to_validate(kind, *, first):
    """A wildcard constraint for the datasets whose inputs have never passed, or else for the rest."""
    names = [name for name in DATASETS if DATASETS[name]["kind"] == kind]
    return any_of(n for n in names if Path(f"results/{n}/logs/validated").exists() != first)


def checking_threads(wildcards):
    """After the first pass no job waits for the checks, so they take every core and run alone."""
    return os.cpu_count() if workflow.local_exec else 1


def sheet_for_counts(wildcards):
    """The sheet, only where it shapes the counts: editing a label must not retrain the model."""
    sheet = source_path(wildcards.dataset, "cells")
    if not sheet or DATASETS[wildcards.dataset]["only_listed_cells"]:
        return sheet
    if real_path(source_path(wildcards.dataset, "counts")).endswith((".h5ad", ".h5")):
        return []
    return sheet if is_output(sheet) else ancient(sheet)


def counts_to_validate(wildcards):
    """Reads are checked before they are aligned, so their counts are left out."""
    return [] if from_reads(wildcards.dataset) else source_path(wildcards.dataset, "counts")
