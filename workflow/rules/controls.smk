ACCURACY_KEYS = ["controls.accuracy_cells", "controls.neighbours", "controls.resamples", "seed"]
MEASURE_KEYS = ["controls.starts", "controls.jobs", "topology.min_tail", "seed"]
WAIST_KEYS = ["stages", "perturbation.focus_stage"]
HOURGLASS_TABLES = dict(
    networks="results/{dataset}/tables/control_networks.tsv",
    levels="results/{dataset}/tables/control_stages.tsv",
    waists="results/{dataset}/tables/control_waists.tsv",
)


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


use rule model_step as model_controls with:
    input:
        model="results/{dataset}/model",
        tokens="results/{dataset}/tokens",
        thinned="results/{dataset}/controls/tokens",
        cells="results/{dataset}/tables/cells.tsv",
        gate="results/{dataset}/gate/accepted",
    output:
        model=directory("results/{dataset}/controls/untrained"),
        embeddings="results/{dataset}/controls/untrained_cells.npz",
        thinned_embeddings="results/{dataset}/controls/thinned_cells.npz",
        cosines="results/{dataset}/controls/thinned_cosines.parquet",
        losses="results/{dataset}/tables/cell_losses.tsv",
    log:
        "results/{dataset}/logs/model_controls.log",
    resources:
        **needs(memory_gb=12, minutes=180, gpu=True),
    params:
        **in_turn(
            step("model.untrained_model", "training", "inference", "seed", "device"),
            step("model.cell_losses", *LOSS_KEYS),
            step(
                "atlas.thinned_cells", *GENE_FILTERS, "similarity.memory_gb", "inference", "device"
            ),
        ),


use rule atlas_step as similarity_controls with:
    input:
        unpack(libraries),
        counts="results/{dataset}/counts.h5ad",
        counted="results/{dataset}/qc/genes.tsv",
        cells="results/{dataset}/tables/cells.tsv",
        tokens="results/{dataset}/tokens",
        count_similarity="results/{dataset}/tables/count_similarity.tsv",
        untrained="results/{dataset}/controls/untrained_cells.npz",
        sequenced_embeddings="results/{dataset}/embeddings/cells.npz",
        equal_embeddings="results/{dataset}/controls/thinned_cells.npz",
        sequenced_cosines=per_part("results/{dataset}/similarity/part{part}.parquet", "similarity"),
        equal_cosines="results/{dataset}/controls/thinned_cosines.parquet",
    output:
        trends="results/{dataset}/tables/similarity_controls.tsv",
        curves="results/{dataset}/tables/similarity_curves.tsv",
        accuracy=reported("results/{dataset}/tables/neighbour_accuracy.tsv", "table"),
    log:
        "results/{dataset}/logs/similarity_controls.log",
    resources:
        **needs(memory_gb=7, minutes=30, streams=True),
    params:
        **in_turn(
            step("atlas.similarity_controls", *TREND_KEYS, "seed"),
            step(
                "model.neighbour_accuracy",
                *ACCURACY_KEYS,
                reads=dict(trained="sequenced_embeddings"),
            ),
        ),


use rule model_step as control_networks with:
    input:
        unpack(network_models),
        untrained=when(NETWORK_MODEL, "results/{dataset}/controls/untrained"),
        tokens="results/{dataset}/tokens",
        thinned="results/{dataset}/controls/tokens",
        sample=given(WAIST, "results/{dataset}/controls/sample.npz"),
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
        **step("atlas.control_measures", *MEASURE_KEYS),


use rule atlas_step as hourglass_summary with:
    input:
        measures=per_part("results/{dataset}/controls/measures{part}.tsv", "controls"),
        design="results/{dataset}/tables/control_design.tsv",
        topology="results/{dataset}/tables/network_topology.tsv",
    output:
        **HOURGLASS_TABLES,
    log:
        "results/{dataset}/logs/hourglass_summary.log",
    wildcard_constraints:
        dataset=in_parts("controls", True),
    params:
        **step("atlas.hourglass_controls", *WAIST_KEYS),


# With a single part, one job does the work of both rules.
use rule control_measures as hourglass_controls with:
    input:
        networks="results/{dataset}/controls/networks.parquet",
        known=when(KNOWN_NETWORK, "results/{dataset}/controls/known_network.npz"),
        design="results/{dataset}/tables/control_design.tsv",
        topology="results/{dataset}/tables/network_topology.tsv",
    output:
        **HOURGLASS_TABLES,
        measures="results/{dataset}/controls/measures.tsv",
    log:
        "results/{dataset}/logs/hourglass_controls.log",
    wildcard_constraints:
        dataset=in_parts("controls", False),
    params:
        **in_turn(
            step("atlas.control_measures", *MEASURE_KEYS),
            step("atlas.hourglass_controls", *WAIST_KEYS, reads=dict(measures="measures")),
        ),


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
