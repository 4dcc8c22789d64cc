use rule atlas_step as describe_modules with:
    input:
        unpack(libraries),
        members=given(STAGES, "results/{dataset}/tables/modules.tsv"),
        networks=per_stage("results/{dataset}/networks/{stage}.tsv"),
        counts="results/{dataset}/counts.h5ad",
        cells="results/{dataset}/tables/cells.tsv",
        quality="results/{dataset}/qc/cells.tsv",
        counted="results/{dataset}/qc/genes.tsv",
        transcription_factors=source("transcription_factors"),
    output:
        programmes=reported("results/{dataset}/tables/programmes.tsv", "programmes"),
        markers=reported("results/{dataset}/tables/stage_markers.tsv", "stage_markers"),
        activity="results/{dataset}/tables/programme_activity.tsv",
        courses="results/{dataset}/tables/gene_courses.tsv",
        modules="results/{dataset}/tables/module_summary.tsv",
        genes="results/{dataset}/tables/module_genes.tsv",
        links="results/{dataset}/tables/module_links.tsv",
        terms="results/{dataset}/tables/module_terms.tsv",
        edges="results/{dataset}/tables/module_drawn_edges.tsv",
    log:
        "results/{dataset}/logs/describe_modules.log",
    resources:
        **needs(memory_gb=4, streams=True),
    params:
        **step(
            "atlas.describe_modules",
            "stages",
            "enrichment.min_size",
            "enrichment.max_size",
            "enrichment.fdr",
            "seed",
        ),
