use rule any_step as simulate_atlas with:
    input:
        design=shipped("zebrahub_design.tsv"),
    output:
        counts="results/{dataset}/simulated/atlas.h5ad",
        gene_sets="results/{dataset}/simulated/gene_sets.gmt",
        transcription_factors="results/{dataset}/simulated/transcription_factors.txt",
        true_genes="results/{dataset}/simulated/true_genes.tsv",
        true_gene_sets="results/{dataset}/simulated/true_gene_sets.tsv",
        true_trends="results/{dataset}/simulated/true_trends.tsv",
    log:
        "results/{dataset}/logs/simulate_atlas.log",
    wildcard_constraints:
        dataset=SIMULATED_ATLASES,
    resources:
        **needs(memory_gb=2, minutes=30),
    params:
        **step("simulate.atlas", "simulate", "seed"),


use rule lineage_step as simulate_embryos with:
    input:
        contacts=shipped("ascidian_contacts.tsv"),
    output:
        counts="results/{dataset}/simulated/embryos.h5ad",
        cells="results/{dataset}/simulated/cells.tsv",
        markers="results/{dataset}/simulated/markers.tsv",
        true_cells="results/{dataset}/simulated/true_cells.tsv",
        true_genes="results/{dataset}/simulated/true_genes.tsv",
        true_terms="results/{dataset}/simulated/true_terms.tsv",
    log:
        "results/{dataset}/logs/simulate_embryos.log",
    params:
        **step("simulate.embryos", "simulate", "sides", "seed"),


use rule reads_step as simulate_reads with:
    input:
        counts="results/{dataset}/simulated/embryos.h5ad",
        cells="results/{dataset}/simulated/cells.tsv",
    output:
        cells="results/{dataset}/simulated/read_cells.tsv",
        transcriptome="results/{dataset}/simulated/transcriptome.fa",
        reads=directory("results/{dataset}/simulated/reads"),
    log:
        "results/{dataset}/logs/simulate_reads.log",
    resources:
        **needs(minutes=60),
    params:
        **step("simulate.reads", "simulate_reads", "seed"),
