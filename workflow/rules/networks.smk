PRUNING_KEYS = ["attention.edges_per_gene", "seed"]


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
        unpack(network_models),
        tokens=given(STAGES, "results/{dataset}/tokens"),
        cells="results/{dataset}/tables/cells.tsv",
    output:
        candidates=directory("results/{dataset}/network_candidates"),
    log:
        "results/{dataset}/logs/link_genes.log",
    resources:
        **needs(memory_gb=8, minutes=360, gpu=True),
    params:
        **network_step("atlas.link_genes", "network", "stages", "attention.min_occurrences"),


use rule atlas_step as stage_network with:
    input:
        candidates="results/{dataset}/network_candidates",
    output:
        edges="results/{dataset}/networks/{stage}.tsv",
        graphml="results/{dataset}/networks/{stage}.graphml",
        modules="results/{dataset}/topology/{stage}/modules.tsv",
        hubs="results/{dataset}/topology/{stage}/hubs.tsv",
        panel_edges="results/{dataset}/topology/{stage}/edges.tsv",
        panel_graphml="results/{dataset}/topology/{stage}/edges.graphml",
        network="results/{dataset}/topology/{stage}/network.tsv",
        genes="results/{dataset}/topology/{stage}/genes.tsv",
        degrees="results/{dataset}/topology/{stage}/degrees.tsv",
    log:
        "results/{dataset}/logs/stage_network/{stage}.log",
    resources:
        **needs(minutes=20),
    params:
        **in_turn(
            step("atlas.stage_network", *PRUNING_KEYS, "topology.starts", "topology.hubs"),
            step("atlas.network_topology", *PRUNING_KEYS, "network.method", "topology"),
        ),
