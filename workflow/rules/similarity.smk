GENE_FILTERS = [
    f"similarity.{key}" for key in ("min_embryos", "more_cells_than", "max_pooled_sd", "min_genes")
]
TERM_SIZES = ["enrichment.min_size", "enrichment.max_size"]
TOP_TERMS = ["enrichment.categories", "enrichment.top_terms"]
TREND_KEYS = [*GENE_FILTERS, *TERM_SIZES, *TOP_TERMS, "controls.resamples", "claims.peak_time"]


use rule atlas_step as cell_similarity with:
    input:
        embeddings="results/{dataset}/cell_embeddings.h5ad",
    output:
        pooled="results/{dataset}/tables/cell_similarity.tsv",
        per_embryo="results/{dataset}/tables/cell_similarity_by_embryo.tsv",
        umap="results/{dataset}/tables/umap.tsv",
    log:
        "results/{dataset}/logs/cell_similarity.log",
    resources:
        **needs(memory_gb=2, minutes=20),
    params:
        **step("atlas.cell_similarity", "umap", "seed"),


use rule model_step as gene_cosines with:
    input:
        model="results/{dataset}/model",
        tokens="results/{dataset}/tokens",
        cells="results/{dataset}/tables/cells.tsv",
        gate="results/{dataset}/gate/accepted",
    output:
        cosines="results/{dataset}/similarity/part{part}.parquet",
    log:
        "results/{dataset}/logs/gene_cosines/{part}.log",
    threads: 8
    resources:
        **needs(memory_gb=12, minutes=60, gpu=True),
    params:
        **step(
            "atlas.gene_cosines", "device", "inference", "similarity.jobs", "similarity.memory_gb"
        ),


use rule atlas_step as gene_similarity with:
    input:
        cosines=per_part("results/{dataset}/similarity/part{part}.parquet", "similarity"),
        cells="results/{dataset}/tables/cells.tsv",
        tokens="results/{dataset}/tokens",
    output:
        summary="results/{dataset}/tables/similarity_summary.tsv",
        by_time="results/{dataset}/tables/gene_similarity.tsv",
        by_group="results/{dataset}/tables/gene_similarity_by_group.tsv",
    log:
        "results/{dataset}/logs/gene_similarity.log",
    resources:
        **needs(memory_gb=4, minutes=10),
    params:
        **step("atlas.gene_similarity", *GENE_FILTERS),


use rule atlas_step as enrichment with:
    input:
        unpack(given(GENE_SETS, libraries)),
        counted="results/{dataset}/qc/genes.tsv",
        similarity="results/{dataset}/tables/gene_similarity.tsv",
    output:
        enrichment="results/{dataset}/enrichment/part{part}.tsv",
        coverage="results/{dataset}/enrichment/overlap{part}.tsv",
    log:
        "results/{dataset}/logs/enrichment/{part}.log",
    resources:
        **needs(memory_gb=4, minutes=20),
    params:
        **step(
            "atlas.enrichment", *TERM_SIZES, "enrichment.permutations", "enrichment.jobs", "seed"
        ),


use rule atlas_step as enrichment_summary with:
    input:
        enrichment=per_part("results/{dataset}/enrichment/part{part}.tsv", "enrichment"),
        coverage=per_part("results/{dataset}/enrichment/overlap{part}.tsv", "enrichment"),
    output:
        enrichment="results/{dataset}/tables/enrichment.tsv",
        coverage="results/{dataset}/tables/enrichment_coverage.tsv",
        over_time="results/{dataset}/tables/enrichment_over_time.tsv",
        leading_terms="results/{dataset}/tables/enrichment_leading_terms.tsv",
    log:
        "results/{dataset}/logs/enrichment_summary.log",
    params:
        **step("atlas.enrichment_summary", *TOP_TERMS, "enrichment.fdr"),


use rule atlas_step as domain_trends with:
    input:
        summary=given(DOMAINS, "results/{dataset}/tables/similarity_summary.tsv"),
    output:
        trends="results/{dataset}/tables/domain_trends.tsv",
        lines="results/{dataset}/tables/domain_trend_lines.tsv",
    log:
        "results/{dataset}/logs/domain_trends.log",
    params:
        **step("atlas.domain_trends", "trends", "seed"),


use rule atlas_step as cell_type_timing with:
    input:
        summary=given(CELL_TYPES, "results/{dataset}/tables/similarity_summary.tsv"),
    output:
        units="results/{dataset}/tables/cell_type_quartiles.tsv",
        tests=reported("results/{dataset}/tables/cell_type_timing.tsv", "table"),
    log:
        "results/{dataset}/logs/cell_type_timing.log",
    params:
        **step("atlas.cell_type_timing", "trends.significance"),


use rule gene_cosines as thinned_gene_cosines with:
    input:
        model="results/{dataset}/model",
        tokens="results/{dataset}/controls/tokens",
        cells="results/{dataset}/tables/cells.tsv",
        gate="results/{dataset}/gate/accepted",
    output:
        cosines="results/{dataset}/controls/similarity/part{part}.parquet",
    log:
        "results/{dataset}/logs/thinned_gene_cosines/{part}.log",


use rule atlas_step as similarity_controls with:
    input:
        unpack(libraries),
        counted="results/{dataset}/qc/genes.tsv",
        cells="results/{dataset}/tables/cells.tsv",
        tokens="results/{dataset}/tokens",
        count_similarity="results/{dataset}/tables/count_similarity.tsv",
        sequenced_embeddings="results/{dataset}/embeddings/cells.npz",
        equal_embeddings="results/{dataset}/controls/thinned_cells.npz",
        sequenced_cosines=per_part("results/{dataset}/similarity/part{part}.parquet", "similarity"),
        equal_cosines=per_part(
            "results/{dataset}/controls/similarity/part{part}.parquet", "similarity"
        ),
    output:
        trends="results/{dataset}/tables/similarity_controls.tsv",
        curves="results/{dataset}/tables/similarity_curves.tsv",
    log:
        "results/{dataset}/logs/similarity_controls.log",
    resources:
        **needs(memory_gb=4, minutes=20),
    params:
        **step("atlas.similarity_controls", *TREND_KEYS, "seed"),
