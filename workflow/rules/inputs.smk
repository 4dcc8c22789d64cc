rule validate_atlas:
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
    benchmark:
        "results/{dataset}/benchmarks/validate_atlas.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    priority: 100
    conda:
        env("science")
    threads: checking_threads
    resources:
        **needs(memory_gb=2),
    params:
        **step("inputs.validate_atlas", *READER_KEYS, *CHECKED_ATLAS_KEYS),
    shell:
        RUN_STEP


rule validate_lineage:
    input:
        counts=counts_to_validate,
        cells=source("cells"),
        relations="results/{dataset}/tables/geometry.tsv",
        markers=marker_file,
        type_names=source("type_names"),
    output:
        notes="results/{dataset}/validation.tsv",
    log:
        "results/{dataset}/logs/validate_lineage.log",
    benchmark:
        "results/{dataset}/benchmarks/validate_lineage.tsv"
    wildcard_constraints:
        dataset=LINEAGES,
    priority: 100
    conda:
        env("science")
    threads: checking_threads
    resources:
        **needs(memory_gb=2),
    params:
        **step("inputs.validate_lineage", *READER_KEYS, *CHECKED_LINEAGE_KEYS),
    shell:
        RUN_STEP


# Once the mark exists it has no rule, so a later validation neither reruns what follows it, nor
# hides changes there: Snakemake checks no job below one that reruns, even across `ancient`.
rule mark_validated:
    input:
        "results/{dataset}/validation.tsv",
    output:
        "results/{dataset}/logs/validated",
    log:
        "results/{dataset}/logs/mark_validated.log",
    benchmark:
        "results/{dataset}/benchmarks/mark_validated.tsv"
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


rule atlas_counts:
    input:
        counts=source("counts"),
        cells=sheet_for_counts,
        validated=validated,
    output:
        counts="results/{dataset}/counts.h5ad",
    log:
        "results/{dataset}/logs/atlas_counts.log",
    benchmark:
        "results/{dataset}/benchmarks/atlas_counts.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(memory_gb=2),
    params:
        **step("inputs.atlas_counts", *READER_KEYS, "columns.cell"),
    shell:
        RUN_STEP


rule atlas_cells:
    input:
        counts=source("counts"),
        cells=source("cells"),
        cell_types=cell_type_tables,
        stored=rules.atlas_counts.output.counts,
    output:
        cells="results/{dataset}/tables/cells.tsv",
    log:
        "results/{dataset}/logs/atlas_cells.log",
    benchmark:
        "results/{dataset}/benchmarks/atlas_cells.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(memory_gb=2),
    params:
        **step("inputs.atlas_cells", "columns", "stages"),
    shell:
        RUN_STEP


checkpoint lineage_counts:
    input:
        counts=source("counts"),
        cells=source("cells"),
    output:
        embryos="results/{dataset}/tables/embryos.tsv",
        counts="results/{dataset}/counts.h5ad",
    log:
        "results/{dataset}/logs/lineage_counts.log",
    benchmark:
        "results/{dataset}/benchmarks/lineage_counts.tsv"
    wildcard_constraints:
        dataset=LINEAGES,
    conda:
        env("science")
    resources:
        **needs(memory_gb=2),
    params:
        **step("inputs.lineage_counts", *READER_KEYS, "columns", "sides"),
    shell:
        RUN_STEP
