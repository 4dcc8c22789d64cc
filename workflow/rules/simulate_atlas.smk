rule simulate_atlas:
    input:
        design=ancient(resource("zebrahub_design.tsv")),
    output:
        counts="results/{dataset}/simulated/atlas.h5ad",
        gene_sets="results/{dataset}/simulated/gene_sets.gmt",
        transcription_factors="results/{dataset}/simulated/transcription_factors.txt",
        true_genes="results/{dataset}/simulated/true_genes.tsv",
        true_gene_sets="results/{dataset}/simulated/true_gene_sets.tsv",
        true_trends="results/{dataset}/simulated/true_trends.tsv",
    log:
        "results/{dataset}/logs/simulate_atlas.log",
    benchmark:
        "results/{dataset}/benchmarks/simulate_atlas.tsv"
    wildcard_constraints:
        dataset=SIMULATED_ATLASES,
    conda:
        env("science")
    resources:
        **needs(memory_gb=2, minutes=30),
    params:
        **step("atlas.simulate", "simulate", "seed"),
    shell:
        RUN_STEP
