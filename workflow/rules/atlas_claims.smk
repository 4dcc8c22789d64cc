use rule model_step as cell_losses with:
    input:
        model="results/{dataset}/model",
        tokens="results/{dataset}/tokens",
        cells="results/{dataset}/tables/cells.tsv",
        gate="results/{dataset}/gate/accepted",
    output:
        losses="results/{dataset}/tables/cell_losses.tsv",
    log:
        "results/{dataset}/logs/cell_losses.log",
    params:
        **step("atlas.cell_losses", "training.held_out", "training.mask_share", "seed", "device"),


use rule atlas_step as neighbour_accuracy with:
    input:
        counts="results/{dataset}/counts.h5ad",
        cells="results/{dataset}/tables/cells.tsv",
        trained="results/{dataset}/embeddings/cells.npz",
        untrained="results/{dataset}/controls/untrained_cells.npz",
    output:
        accuracy=reported("results/{dataset}/tables/neighbour_accuracy.tsv", "table"),
    log:
        "results/{dataset}/logs/neighbour_accuracy.log",
    resources:
        **needs(memory_gb=4, streams=True),
    params:
        **step(
            "atlas.neighbour_accuracy",
            "controls.accuracy_cells",
            "controls.neighbours",
            "controls.resamples",
            "seed",
        ),


use rule atlas_step as known_edges with:
    input:
        known="results/{dataset}/controls/known_network.npz",
        tokens="results/{dataset}/tokens",
        networks=per_stage("results/{dataset}/networks/{stage}.tsv"),
    output:
        scores="results/{dataset}/tables/known_edges.tsv",
    log:
        "results/{dataset}/logs/known_edges.log",
    params:
        **step("atlas.known_edges", "stages"),


use rule atlas_step as atlas_claims with:
    input:
        cells="results/{dataset}/tables/cells.tsv",
        trends="results/{dataset}/tables/similarity_controls.tsv",
        losses="results/{dataset}/tables/cell_losses.tsv",
        accuracy="results/{dataset}/tables/neighbour_accuracy.tsv",
        enrichment=when(GENE_SETS, "results/{dataset}/tables/enrichment_over_time.tsv"),
        domains=when(DOMAINS, "results/{dataset}/tables/domain_trends.tsv"),
        timing=when(CELL_TYPES, "results/{dataset}/tables/cell_type_timing.tsv"),
        known_edges=when(STAGES, when(KNOWN_NETWORK, "results/{dataset}/tables/known_edges.tsv")),
        design=when(WAIST, "results/{dataset}/tables/control_design.tsv"),
        networks=when(WAIST, "results/{dataset}/tables/control_networks.tsv"),
        topology=when(WAIST, "results/{dataset}/tables/network_topology.tsv"),
        perturbation=when(WAIST, "results/{dataset}/tables/perturbation_embryos.tsv"),
        by_rank=when(WAIST, "results/{dataset}/tables/perturbation_by_rank_embryos.tsv"),
    output:
        claims=reported("results/{dataset}/claims.tsv", "atlas_claims", "Claims"),
    log:
        "results/{dataset}/logs/atlas_claims.log",
    params:
        **step(
            "atlas.claims",
            "claims",
            "controls.resamples",
            "stages",
            "perturbation.focus_stage",
            "pretrained",
            "seed",
        ),
