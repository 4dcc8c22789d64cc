rule cell_similarity:
    input:
        embeddings="results/{dataset}/cell_embeddings.h5ad",
    output:
        pooled="results/{dataset}/tables/cell_similarity.tsv",
        per_embryo="results/{dataset}/tables/cell_similarity_by_embryo.tsv",
    log:
        "results/{dataset}/logs/cell_similarity.log",
    benchmark:
        "results/{dataset}/benchmarks/cell_similarity.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(memory_gb=2, minutes=10),
    params:
        **step("atlas.cell_similarity"),
    shell:
        RUN_STEP


rule umap:
    input:
        embeddings="results/{dataset}/cell_embeddings.h5ad",
    output:
        umap="results/{dataset}/tables/umap.tsv",
    log:
        "results/{dataset}/logs/umap.log",
    benchmark:
        "results/{dataset}/benchmarks/umap.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(memory_gb=2, minutes=20),
    params:
        **step("atlas.umap", "umap", "seed"),
    shell:
        RUN_STEP


rule gene_cosines:
    input:
        model="results/{dataset}/model",
        tokens="results/{dataset}/tokens",
        cells="results/{dataset}/tables/cells.tsv",
        gate=gate,
    output:
        cosines="results/{dataset}/similarity/part{part}.parquet",
    log:
        "results/{dataset}/logs/gene_cosines/{part}.log",
    benchmark:
        "results/{dataset}/benchmarks/gene_cosines/{part}.tsv"
    wildcard_constraints:
        dataset=ATLASES,
        part=r"\d+",
    conda:
        env("torch")
    threads: 8
    resources:
        **needs(memory_gb=12, minutes=60, gpu=True),
    params:
        **step(
            "atlas.gene_cosines", "device", "inference", "similarity.jobs", "similarity.memory_gb"
        ),
    shell:
        RUN_STEP


rule gene_similarity:
    input:
        cosines=parts(rules.gene_cosines.output.cosines, "similarity"),
        cells="results/{dataset}/tables/cells.tsv",
    output:
        summary="results/{dataset}/tables/similarity_summary.tsv",
        by_time="results/{dataset}/tables/gene_similarity.tsv",
        by_group="results/{dataset}/tables/gene_similarity_by_group.tsv",
    log:
        "results/{dataset}/logs/gene_similarity.log",
    benchmark:
        "results/{dataset}/benchmarks/gene_similarity.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(memory_gb=4, minutes=10),
    params:
        **step(
            "atlas.gene_similarity",
            "similarity.min_embryos",
            "similarity.more_cells_than",
            "similarity.max_pooled_sd",
            "similarity.min_genes",
        ),
    shell:
        RUN_STEP


rule enrichment:
    input:
        unpack(library_inputs),
        counted="results/{dataset}/qc/genes.tsv",
        similarity=rules.gene_similarity.output.by_time,
    output:
        enrichment="results/{dataset}/enrichment/part{part}.tsv",
        overlap="results/{dataset}/enrichment/overlap{part}.tsv",
    log:
        "results/{dataset}/logs/enrichment/{part}.log",
    benchmark:
        "results/{dataset}/benchmarks/enrichment/{part}.tsv"
    wildcard_constraints:
        dataset=ATLASES,
        part=r"\d+",
    conda:
        env("science")
    resources:
        **needs(memory_gb=4, minutes=20),
    params:
        **step(
            "atlas.enrichment",
            "enrichment.min_size",
            "enrichment.max_size",
            "enrichment.permutations",
            "enrichment.jobs",
            "seed",
        ),
    shell:
        RUN_STEP


rule enrichment_summary:
    input:
        enrichment=parts(rules.enrichment.output.enrichment, "enrichment"),
        overlap=parts(rules.enrichment.output.overlap, "enrichment"),
    output:
        enrichment="results/{dataset}/tables/enrichment.tsv",
        overlap="results/{dataset}/tables/enrichment_coverage.tsv",
        top="results/{dataset}/tables/enrichment_over_time.tsv",
        terms="results/{dataset}/tables/enrichment_leading_terms.tsv",
    log:
        "results/{dataset}/logs/enrichment_summary.log",
    benchmark:
        "results/{dataset}/benchmarks/enrichment_summary.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(memory_gb=2, minutes=10),
    params:
        **step(
            "atlas.enrichment_summary",
            "enrichment.categories",
            "enrichment.top_terms",
            "enrichment.fdr",
        ),
    shell:
        RUN_STEP


rule domain_trends:
    input:
        summary=with_column("domain", rules.gene_similarity.output.summary),
    output:
        trends=reported("results/{dataset}/tables/domain_trends.tsv", "table"),
        lines="results/{dataset}/tables/domain_trend_lines.tsv",
    log:
        "results/{dataset}/logs/domain_trends.log",
    benchmark:
        "results/{dataset}/benchmarks/domain_trends.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(memory_gb=2, minutes=10),
    params:
        **step("atlas.domain_trends", "trends", "seed"),
    shell:
        RUN_STEP


rule cell_type_timing:
    input:
        summary=with_column("cell_type", rules.gene_similarity.output.summary),
    output:
        units="results/{dataset}/tables/cell_type_quartiles.tsv",
        tests=reported("results/{dataset}/tables/cell_type_timing.tsv", "table"),
    log:
        "results/{dataset}/logs/cell_type_timing.log",
    benchmark:
        "results/{dataset}/benchmarks/cell_type_timing.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(memory_gb=2, minutes=10),
    params:
        **step("atlas.cell_type_timing", "trends.significance"),
    shell:
        RUN_STEP


rule developmental_axis_figure:
    input:
        genes=rules.gene_similarity.output.summary,
        cells=rules.cell_similarity.output.pooled,
        embryos=rules.cell_similarity.output.per_embryo,
        umap=rules.umap.output.umap,
        enrichment=with_gene_sets(rules.enrichment_summary.output.top),
    output:
        **figure_files("fig1", caption="developmental_axis"),
    log:
        "results/{dataset}/logs/developmental_axis_figure.log",
    benchmark:
        "results/{dataset}/benchmarks/developmental_axis_figure.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(memory_gb=2, minutes=5),
    params:
        **figure("developmental_axis"),
    shell:
        RUN_STEP


rule enriched_terms_figure:
    input:
        terms=rules.enrichment_summary.output.terms,
        overlap=rules.enrichment_summary.output.overlap,
    output:
        **figure_files("fig1_terms", caption="enriched_terms"),
    log:
        "results/{dataset}/logs/enriched_terms_figure.log",
    benchmark:
        "results/{dataset}/benchmarks/enriched_terms_figure.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(memory_gb=2, minutes=5),
    params:
        **figure("enriched_terms", "enrichment.fdr"),
    shell:
        RUN_STEP


rule domain_trends_figure:
    input:
        summary=rules.gene_similarity.output.summary,
        trends=rules.domain_trends.output.trends,
        lines=rules.domain_trends.output.lines,
    output:
        **figure_files("fig2", caption="domain_trends"),
    log:
        "results/{dataset}/logs/domain_trends_figure.log",
    benchmark:
        "results/{dataset}/benchmarks/domain_trends_figure.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(memory_gb=2, minutes=5),
    params:
        **figure("domain_trends"),
    shell:
        RUN_STEP


rule cell_type_timing_figure:
    input:
        summary=rules.gene_similarity.output.summary,
        units=rules.cell_type_timing.output.units,
        tests=rules.cell_type_timing.output.tests,
    output:
        **figure_files("fig3", caption="cell_type_timing"),
    log:
        "results/{dataset}/logs/cell_type_timing_figure.log",
    benchmark:
        "results/{dataset}/benchmarks/cell_type_timing_figure.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(memory_gb=2, minutes=5),
    params:
        **figure("cell_type_timing"),
    shell:
        RUN_STEP
