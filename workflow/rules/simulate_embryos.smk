rule simulate_embryos:
    input:
        contacts=resource("ascidian_contacts.tsv"),
    output:
        counts="results/{dataset}/simulated/embryos.h5ad",
        cells="results/{dataset}/simulated/cells.tsv",
        markers="results/{dataset}/simulated/markers.tsv",
        true_cells="results/{dataset}/simulated/true_cells.tsv",
        true_genes="results/{dataset}/simulated/true_genes.tsv",
        terms="results/{dataset}/simulated/true_terms.tsv",
    log:
        "results/{dataset}/logs/simulate_embryos.log",
    benchmark:
        "results/{dataset}/benchmarks/simulate_embryos.tsv"
    wildcard_constraints:
        dataset=LINEAGES,
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **step("lineage.simulate_embryos", "simulate", "sides", "seed"),
    shell:
        RUN_STEP
