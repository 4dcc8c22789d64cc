# What the other rules need to know about a dataset's counts and cells.

READER_KEYS = "layer genome gene_names spike_ins round_counts cells_in only_listed_cells".split()
CHECKED_ATLAS_KEYS = "columns stages qc mask.genes controls.depth claims.domains".split()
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


def validation_mark(dataset):
    return f"results/{dataset}/logs/validated"


NEVER_VALIDATED = (
    "|".join(re.escape(name) for name in DATASETS if not os.path.exists(validation_mark(name)))
    or "(?!)"
)


def validated(wildcards):
    """An input that holds a job back until the inputs first pass, and never reruns it."""
    return ancient(validation_mark(wildcards.dataset))


def checking_threads(wildcards):
    """After the first pass no job waits for the checks, so they take every core and run alone."""
    is_repeat = not re.fullmatch(NEVER_VALIDATED, wildcards.dataset)
    return os.cpu_count() if is_repeat and workflow.local_exec else 1


def sheet_for_counts(wildcards):
    """The sheet, only where it shapes the counts: editing a label must not retrain the model."""
    sheet = source_path(wildcards.dataset, "cells")
    if not sheet or DATASETS[wildcards.dataset]["only_listed_cells"]:
        return sheet
    is_hdf5 = real_path(source_path(wildcards.dataset, "counts")).endswith((".h5ad", ".h5"))
    if is_hdf5:
        return []
    return sheet if is_output(sheet) else ancient(sheet)


def counts_to_validate(wildcards):
    """Reads are checked before they are aligned, so their counts are left out."""
    return [] if from_reads(wildcards.dataset) else source_path(wildcards.dataset, "counts")
