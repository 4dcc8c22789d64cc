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
        trends="results/{dataset}/tables/domain_trends.tsv",
        lines="results/{dataset}/tables/domain_trend_lines.tsv",
        units="results/{dataset}/tables/cell_type_quartiles.tsv",
        tests=reported("results/{dataset}/tables/cell_type_timing.tsv", "table"),
    log:
        "results/{dataset}/logs/gene_similarity.log",
    resources:
        **needs(memory_gb=4, minutes=10),
    params:
        **in_turn(
            step("atlas.gene_similarity", *GENE_FILTERS),
            step("atlas.domain_trends", "trends", "seed", reads=dict(summary="summary")),
            step("atlas.cell_type_timing", "trends.significance", reads=dict(summary="summary")),
        ),
