GSEA_KEYS = [*TERM_SIZES, "enrichment.permutations", "enrichment.jobs", "seed"]
ENRICHMENT_TABLES = dict(
    enrichment="results/{dataset}/tables/enrichment.tsv",
    coverage="results/{dataset}/tables/enrichment_coverage.tsv",
    over_time="results/{dataset}/tables/enrichment_over_time.tsv",
    leading_terms="results/{dataset}/tables/enrichment_leading_terms.tsv",
)


use rule atlas_step as enrichment_part with:
    input:
        unpack(given(GENE_SETS, libraries)),
        counted="results/{dataset}/qc/genes.tsv",
        similarity="results/{dataset}/tables/gene_similarity.tsv",
    output:
        enrichment="results/{dataset}/enrichment/part{part}.tsv",
        coverage="results/{dataset}/enrichment/overlap{part}.tsv",
    log:
        "results/{dataset}/logs/enrichment_part/{part}.log",
    resources:
        **needs(memory_gb=4, minutes=20),
    params:
        **step("atlas.enrichment", *GSEA_KEYS),


use rule atlas_step as enrichment_summary with:
    input:
        enrichment=per_part("results/{dataset}/enrichment/part{part}.tsv", "enrichment"),
        coverage=per_part("results/{dataset}/enrichment/overlap{part}.tsv", "enrichment"),
    output:
        **ENRICHMENT_TABLES,
    log:
        "results/{dataset}/logs/enrichment_summary.log",
    wildcard_constraints:
        dataset=in_parts("enrichment", True),
    params:
        **step("atlas.enrichment_summary", *TOP_TERMS, "enrichment.fdr"),


# With a single part, one job does the work of both rules.
use rule enrichment_part as enrichment with:
    output:
        **ENRICHMENT_TABLES,
    log:
        "results/{dataset}/logs/enrichment.log",
    wildcard_constraints:
        dataset=in_parts("enrichment", False),
    params:
        **in_turn(
            step("atlas.enrichment", *GSEA_KEYS),
            step(
                "atlas.enrichment_summary",
                *TOP_TERMS,
                "enrichment.fdr",
                reads=dict(enrichment="enrichment", coverage="coverage"),
            ),
        ),
