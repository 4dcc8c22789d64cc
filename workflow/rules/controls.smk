use rule atlas_step as equal_depth with:
    input:
        counts="results/{dataset}/counts.h5ad",
        tokens="results/{dataset}/tokens",
        cells="results/{dataset}/tables/cells.tsv",
        totals="results/{dataset}/qc/cells.tsv",
        genes="results/{dataset}/qc/genes.tsv",
    output:
        tokens=directory("results/{dataset}/controls/tokens"),
        sample="results/{dataset}/controls/sample.npz",
        design="results/{dataset}/tables/control_design.tsv",
        similarity="results/{dataset}/tables/count_similarity.tsv",
    log:
        "results/{dataset}/logs/equal_depth.log",
    resources:
        **needs(memory_gb=4, minutes=20, streams=True),
    params:
        **step(
            "atlas.equal_depth",
            "controls.depth",
            "controls.depth_quantile",
            "controls.cells_per_embryo",
            "controls.draws",
            "controls.permutations",
            "seed",
        ),


use rule model_step as control_networks with:
    input:
        model="results/{dataset}/model",
        untrained="results/{dataset}/controls/untrained",
        retrained=per_network_seed("results/{dataset}/controls/seed{seed}/model"),
        tokens="results/{dataset}/tokens",
        thinned="results/{dataset}/controls/tokens",
        sample=given(WAIST, "results/{dataset}/controls/sample.npz"),
        gate="results/{dataset}/gate/accepted",
    output:
        networks="results/{dataset}/controls/networks.parquet",
    log:
        "results/{dataset}/logs/control_networks.log",
    resources:
        **needs(memory_gb=8, minutes=120, gpu=True),
    params:
        **network_step(
            "atlas.control_networks",
            "network.method",
            "network.min_cells",
            "attention",
            "controls.training_seeds",
        ),


use rule atlas_step as control_measures with:
    input:
        networks="results/{dataset}/controls/networks.parquet",
        known=when(KNOWN_NETWORK, "results/{dataset}/controls/known_network.npz"),
    output:
        measures="results/{dataset}/controls/measures{part}.tsv",
    log:
        "results/{dataset}/logs/control_measures/{part}.log",
    resources:
        **needs(minutes=30),
    params:
        **step(
            "atlas.control_measures",
            "controls.starts",
            "controls.jobs",
            "topology.min_tail",
            "seed",
        ),


use rule atlas_step as hourglass_controls with:
    input:
        measures=per_part("results/{dataset}/controls/measures{part}.tsv", "controls"),
        design="results/{dataset}/tables/control_design.tsv",
        topology="results/{dataset}/tables/network_topology.tsv",
    output:
        networks="results/{dataset}/tables/control_networks.tsv",
        levels="results/{dataset}/tables/control_stages.tsv",
        waists="results/{dataset}/tables/control_waists.tsv",
    log:
        "results/{dataset}/logs/hourglass_controls.log",
    params:
        **step("atlas.hourglass_controls", "stages", "perturbation.focus_stage"),


use rule atlas_step as known_edges with:
    input:
        unpack(given(KNOWN_NETWORK, known_network_source)),
        tokens="results/{dataset}/tokens",
        networks=per_stage("results/{dataset}/networks/{stage}.tsv"),
    output:
        known="results/{dataset}/controls/known_network.npz",
        scores="results/{dataset}/tables/known_edges.tsv",
    log:
        "results/{dataset}/logs/known_edges.log",
    params:
        **step("atlas.known_edges", "stages"),
