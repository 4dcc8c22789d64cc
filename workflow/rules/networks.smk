use rule model_step as attention with:
    input:
        model="results/{dataset}/model",
        tokens="results/{dataset}/tokens",
        cells="results/{dataset}/tables/cells.tsv",
        gate="results/{dataset}/gate/accepted",
    output:
        attention="results/{dataset}/attention/{stage}.npz",
    log:
        "results/{dataset}/logs/attention/{stage}.log",
    resources:
        **needs(memory_gb=6, minutes=60, gpu=True),
    params:
        **step("atlas.attention", "stages", "attention.min_occurrences", "inference", "device"),


use rule atlas_step as attention_network with:
    input:
        attention="results/{dataset}/attention/{stage}.npz",
    output:
        edges="results/{dataset}/networks/{stage}.tsv",
    log:
        "results/{dataset}/logs/attention_network/{stage}.log",
    params:
        **step("atlas.attention_network", "attention.edges_per_gene"),


use rule atlas_step as network_topology with:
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
    params:
        **step("atlas.network_topology", "topology", "seed"),


use rule atlas_step as network_tables with:
    input:
        network=per_stage("results/{dataset}/topology/{stage}/network.tsv"),
        genes=per_stage("results/{dataset}/topology/{stage}/genes.tsv"),
        degrees=per_stage("results/{dataset}/topology/{stage}/degrees.tsv"),
    output:
        network=reported("results/{dataset}/tables/network_topology.tsv", "table"),
        genes="results/{dataset}/tables/network_genes.tsv",
        degrees="results/{dataset}/tables/network_degrees.tsv",
        influence="results/{dataset}/tables/influence.tsv",
    log:
        "results/{dataset}/logs/network_tables.log",
    params:
        **step("atlas.network_tables", "influence"),


use rule atlas_step as influence_terms with:
    input:
        unpack(given(GENE_SETS, libraries)),
        counted="results/{dataset}/qc/genes.tsv",
        influence="results/{dataset}/tables/influence.tsv",
    output:
        terms="results/{dataset}/tables/influence_terms.tsv",
    log:
        "results/{dataset}/logs/influence_terms.log",
    params:
        **step("atlas.influence_terms", "enrichment.min_size", "enrichment.max_size"),
