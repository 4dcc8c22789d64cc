use rule model_step as retrained_evidence with:
    input:
        unpack(libraries),
        models=per_training_seed("results/{dataset}/controls/seed{seed}/model"),
        tokens="results/{dataset}/tokens",
        thinned="results/{dataset}/controls/tokens",
        cells="results/{dataset}/tables/cells.tsv",
        counted="results/{dataset}/qc/genes.tsv",
        trials=when(WAIST, "results/{dataset}/perturbation/trials.parquet"),
    output:
        tables=directory("results/{dataset}/controls/evidence"),
    log:
        "results/{dataset}/logs/retrained_evidence.log",
    resources:
        **needs(memory_gb=12, minutes=480, gpu=True),
    params:
        **step(
            "atlas.retrained_evidence",
            *TREND_KEYS,
            "similarity.memory_gb",
            "inference",
            "device",
            "seed",
        ),


use rule atlas_step as atlas_claims with:
    input:
        cells="results/{dataset}/tables/cells.tsv",
        trends="results/{dataset}/tables/similarity_controls.tsv",
        quality="results/{dataset}/tables/model_quality.tsv",
        losses="results/{dataset}/tables/cell_losses.tsv",
        accuracy="results/{dataset}/tables/neighbour_accuracy.tsv",
        domains=when(DOMAINS, "results/{dataset}/tables/domain_trends.tsv"),
        timing=when(CELL_TYPES, "results/{dataset}/tables/cell_type_timing.tsv"),
        known_edges=when(STAGES, when(KNOWN_NETWORK, "results/{dataset}/tables/known_edges.tsv")),
        design=when(WAIST, "results/{dataset}/tables/control_design.tsv"),
        networks=when(WAIST, "results/{dataset}/tables/control_networks.tsv"),
        topology=when(WAIST, "results/{dataset}/tables/network_topology.tsv"),
        perturbation=when(WAIST, "results/{dataset}/tables/perturbation_embryos.tsv"),
        by_rank=when(WAIST, "results/{dataset}/tables/perturbation_by_rank_embryos.tsv"),
        retrained=when(TRAINING_SEEDS, "results/{dataset}/controls/evidence"),
    output:
        claims=reported("results/{dataset}/claims.tsv", "atlas_claims", "Claims"),
        domains="results/{dataset}/tables/domain_calls.tsv",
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
