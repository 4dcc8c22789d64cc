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


use rule model_step as link_genes with:
    input:
        model="results/{dataset}/model",
        retrained=per_network_seed("results/{dataset}/controls/seed{seed}/model"),
        tokens="results/{dataset}/tokens",
        cells="results/{dataset}/tables/cells.tsv",
        gate="results/{dataset}/gate/accepted",
    output:
        panel="results/{dataset}/topology/{stage}/panel.npz",
        own="results/{dataset}/topology/{stage}/own.npz",
        resamples="results/{dataset}/topology/{stage}/resamples.npz",
    log:
        "results/{dataset}/logs/link_genes/{stage}.log",
    resources:
        **needs(memory_gb=8, minutes=120, gpu=True),
    params:
        **network_step("atlas.link_genes", "network", "stages", "attention.min_occurrences"),


use rule atlas_step as stage_network with:
    input:
        own="results/{dataset}/topology/{stage}/own.npz",
        resamples="results/{dataset}/topology/{stage}/resamples.npz",
    output:
        edges="results/{dataset}/networks/{stage}.tsv",
        graphml="results/{dataset}/networks/{stage}.graphml",
        modules="results/{dataset}/topology/{stage}/modules.tsv",
        hubs="results/{dataset}/topology/{stage}/hubs.tsv",
    log:
        "results/{dataset}/logs/stage_network/{stage}.log",
    params:
        **step(
            "atlas.stage_network",
            "attention.edges_per_gene",
            "topology.starts",
            "topology.hubs",
            "seed",
        ),


use rule atlas_step as network_topology with:
    input:
        panel="results/{dataset}/topology/{stage}/panel.npz",
    output:
        edges="results/{dataset}/topology/{stage}/edges.tsv",
        graphml="results/{dataset}/topology/{stage}/edges.graphml",
        network="results/{dataset}/topology/{stage}/network.tsv",
        genes="results/{dataset}/topology/{stage}/genes.tsv",
        degrees="results/{dataset}/topology/{stage}/degrees.tsv",
    log:
        "results/{dataset}/logs/network_topology/{stage}.log",
    params:
        **step(
            "atlas.network_topology",
            "network.method",
            "attention.edges_per_gene",
            "topology",
            "seed",
        ),


use rule atlas_step as network_tables with:
    input:
        network=per_stage("results/{dataset}/topology/{stage}/network.tsv"),
        genes=per_stage("results/{dataset}/topology/{stage}/genes.tsv"),
        degrees=per_stage("results/{dataset}/topology/{stage}/degrees.tsv"),
        modules=per_stage("results/{dataset}/topology/{stage}/modules.tsv"),
        hubs=per_stage("results/{dataset}/topology/{stage}/hubs.tsv"),
    output:
        network=reported("results/{dataset}/tables/network_topology.tsv", "table"),
        genes="results/{dataset}/tables/network_genes.tsv",
        degrees="results/{dataset}/tables/network_degrees.tsv",
        modules="results/{dataset}/tables/modules.tsv",
        hubs=reported("results/{dataset}/tables/hubs.tsv", "table"),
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
