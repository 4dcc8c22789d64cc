use rule atlas_step as validate_atlas_again with:
    input:
        **sources("counts", "cells", "pretrained"),
        **sources("gene_sets", "transcription_factors", "known_network"),
        cell_types=located(Sources.cell_type_tables),
    output:
        notes="results/{dataset}/validation.tsv",
    log:
        "results/{dataset}/logs/validate_atlas_again.log",
    wildcard_constraints:
        dataset=to_validate("atlas", first=False),
    priority: 100
    threads: checking_threads
    params:
        **step("inputs.validate_atlas", *READER_KEYS, *CHECKED_ATLAS_KEYS),


use rule lineage_step as validate_lineage_again with:
    input:
        **sources("cells", "type_names", "gene_table"),
        counts=counts_to_validate,
        relations="results/{dataset}/tables/geometry.tsv",
        markers=geometry_file("markers", "markers"),
    output:
        notes="results/{dataset}/validation.tsv",
    log:
        "results/{dataset}/logs/validate_lineage_again.log",
    wildcard_constraints:
        dataset=to_validate("lineage", first=False),
    priority: 100
    threads: checking_threads
    params:
        **step("inputs.validate_lineage", *READER_KEYS, *CHECKED_LINEAGE_KEYS),


# Once the mark exists it has no rule, so a later validation neither reruns what follows it, nor
# hides changes there: Snakemake checks no job below one that reruns, even across `ancient`.
use rule validate_atlas_again as validate_atlas with:
    output:
        notes="results/{dataset}/validation.tsv",
        mark=touch("results/{dataset}/logs/validated"),
    log:
        "results/{dataset}/logs/validate_atlas.log",
    wildcard_constraints:
        dataset=to_validate("atlas", first=True),
    threads: 1


use rule validate_lineage_again as validate_lineage with:
    output:
        notes="results/{dataset}/validation.tsv",
        mark=touch("results/{dataset}/logs/validated"),
    log:
        "results/{dataset}/logs/validate_lineage.log",
    wildcard_constraints:
        dataset=to_validate("lineage", first=True),
    threads: 1


use rule atlas_step as atlas_counts with:
    input:
        counts=source("counts"),
        cells=sheet_for_counts,
        validated=validated,
    output:
        counts="results/{dataset}/counts.h5ad",
    log:
        "results/{dataset}/logs/atlas_counts.log",
    params:
        **step("inputs.atlas_counts", *READER_KEYS, "columns.cell"),


# Apart from the counts, so that a change of labels retrains no model.
use rule atlas_step as atlas_cells with:
    input:
        **sources("counts", "cells"),
        cell_types=located(Sources.cell_type_tables),
        stored="results/{dataset}/counts.h5ad",
    output:
        cells="results/{dataset}/tables/cells.tsv",
    log:
        "results/{dataset}/logs/atlas_cells.log",
    params:
        **step("inputs.atlas_cells", "columns", "stages"),


use rule lineage_step as lineage_counts with:
    input:
        **sources("counts", "cells", "gene_table"),
    output:
        counts="results/{dataset}/counts.h5ad",
    log:
        "results/{dataset}/logs/lineage_counts.log",
    params:
        **step("inputs.lineage_counts", *READER_KEYS, "columns", "sides"),


# Only the data tells which stages there are.
checkpoint list_embryos:
    input:
        counts="results/{dataset}/counts.h5ad",
    output:
        embryos="results/{dataset}/tables/embryos.tsv",
    log:
        "results/{dataset}/logs/list_embryos.log",
    wildcard_constraints:
        dataset=LINEAGES,
    localrule: True
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **step("inputs.list_embryos", "sides"),
    shell:
        RUN_STEP
