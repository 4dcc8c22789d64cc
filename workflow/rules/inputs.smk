use rule atlas_step as validate_atlas with:
    input:
        counts=source("counts"),
        cells=source("cells"),
        cell_types=cell_type_tables,
        gene_sets=source("gene_sets"),
        transcription_factors=source("transcription_factors"),
        known_network=source("known_network"),
        pretrained=source("pretrained"),
    output:
        notes="results/{dataset}/validation.tsv",
    log:
        "results/{dataset}/logs/validate_atlas.log",
    priority: 100
    threads: checking_threads
    params:
        **step("inputs.validate_atlas", *READER_KEYS, *CHECKED_ATLAS_KEYS),


use rule lineage_step as validate_lineage with:
    input:
        counts=counts_to_validate,
        cells=source("cells"),
        relations="results/{dataset}/tables/geometry.tsv",
        markers=geometry_file("markers", "markers"),
        type_names=source("type_names"),
    output:
        notes="results/{dataset}/validation.tsv",
    log:
        "results/{dataset}/logs/validate_lineage.log",
    priority: 100
    threads: checking_threads
    params:
        **step("inputs.validate_lineage", *READER_KEYS, *CHECKED_LINEAGE_KEYS),


# Once the mark exists it has no rule, so a later validation neither reruns what follows it, nor
# hides changes there: Snakemake checks no job below one that reruns, even across `ancient`.
rule mark_validated:
    input:
        "results/{dataset}/validation.tsv",
    output:
        "results/{dataset}/logs/validated",
    log:
        "results/{dataset}/logs/mark_validated.log",
    wildcard_constraints:
        dataset=NEVER_VALIDATED,
    localrule: True
    conda:
        env("science")
    resources:
        mem_mb=100,
        runtime=1,
    shell:
        "touch {output:q} 2> {log:q}"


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


use rule atlas_step as atlas_cells with:
    input:
        counts=source("counts"),
        cells=source("cells"),
        cell_types=cell_type_tables,
        stored="results/{dataset}/counts.h5ad",
    output:
        cells="results/{dataset}/tables/cells.tsv",
    log:
        "results/{dataset}/logs/atlas_cells.log",
    params:
        **step("inputs.atlas_cells", "columns", "stages"),


use rule lineage_step as lineage_counts with:
    input:
        counts=source("counts"),
        cells=source("cells"),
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
