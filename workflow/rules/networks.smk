rule network_topology:
    input:
        edges="results/{dataset}/networks/{stage}.tsv",
        attention="results/{dataset}/attention/{stage}.npz",
    output:
        graphml="results/{dataset}/networks/{stage}.graphml",
        network="results/{dataset}/topology/{stage}/network.tsv",
        genes="results/{dataset}/topology/{stage}/genes.tsv",
        degrees="results/{dataset}/topology/{stage}/degrees.tsv",
    log:
        "results/{dataset}/logs/network_topology/{stage}.log",
    benchmark:
        "results/{dataset}/benchmarks/network_topology/{stage}.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(memory_gb=2, minutes=10),
    params:
        **step("atlas.network_topology", "topology", "seed"),
    shell:
        RUN_STEP


rule network_tables:
    input:
        network=each_atlas_stage(rules.network_topology.output.network),
        genes=each_atlas_stage(rules.network_topology.output.genes),
        degrees=each_atlas_stage(rules.network_topology.output.degrees),
    output:
        network=reported("results/{dataset}/tables/network_topology.tsv", "table"),
        genes="results/{dataset}/tables/network_genes.tsv",
        degrees="results/{dataset}/tables/network_degrees.tsv",
    log:
        "results/{dataset}/logs/network_tables.log",
    benchmark:
        "results/{dataset}/benchmarks/network_tables.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(memory_gb=2, minutes=10),
    params:
        **step("atlas.gather"),
    shell:
        RUN_STEP


rule influence:
    input:
        genes=rules.network_tables.output.genes,
    output:
        influence="results/{dataset}/tables/influence.tsv",
    log:
        "results/{dataset}/logs/influence.log",
    benchmark:
        "results/{dataset}/benchmarks/influence.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(memory_gb=2, minutes=10),
    params:
        **step("atlas.influence", "influence"),
    shell:
        RUN_STEP


rule influence_terms:
    input:
        unpack(library_inputs),
        counted="results/{dataset}/qc/genes.tsv",
        influence=rules.influence.output.influence,
    output:
        terms="results/{dataset}/tables/influence_terms.tsv",
    log:
        "results/{dataset}/logs/influence_terms.log",
    benchmark:
        "results/{dataset}/benchmarks/influence_terms.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(memory_gb=2, minutes=10),
    params:
        **step("atlas.influence_terms", "enrichment.min_size", "enrichment.max_size"),
    shell:
        RUN_STEP


rule hourglass_figure:
    input:
        degrees=rules.network_tables.output.degrees,
        networks=rules.network_tables.output.network,
    output:
        **figure_files("fig4", caption="hourglass"),
    log:
        "results/{dataset}/logs/hourglass_figure.log",
    benchmark:
        "results/{dataset}/benchmarks/hourglass_figure.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(memory_gb=2, minutes=5),
    params:
        **figure("hourglass"),
    shell:
        RUN_STEP


rule influence_figure:
    input:
        influence=rules.influence.output.influence,
        terms=with_gene_sets(rules.influence_terms.output.terms),
    output:
        **figure_files("influence", caption="influence"),
    log:
        "results/{dataset}/logs/influence_figure.log",
    benchmark:
        "results/{dataset}/benchmarks/influence_figure.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(memory_gb=2, minutes=5),
    params:
        **figure("influence", "enrichment.fdr"),
    shell:
        RUN_STEP
