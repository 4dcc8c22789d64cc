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


use rule model_step as untrained_model with:
    input:
        model="results/{dataset}/model",
        tokens="results/{dataset}/tokens",
        gate="results/{dataset}/gate/accepted",
    output:
        model=directory("results/{dataset}/controls/untrained"),
        embeddings="results/{dataset}/controls/untrained_cells.npz",
    log:
        "results/{dataset}/logs/untrained_model.log",
    params:
        **step("atlas.untrained_model", "training", "inference", "seed", "device"),


use rule model_step as train_again with:
    input:
        tokens="results/{dataset}/tokens",
        best=when(BEST_TRIAL, "results/{dataset}/search/best.json"),
        gate="results/{dataset}/gate/accepted",
    output:
        model=directory("results/{dataset}/controls/seed{seed}/model"),
        curve="results/{dataset}/controls/seed{seed}/training_curve.tsv",
    log:
        "results/{dataset}/logs/train_again/{seed}.log",
    wildcard_constraints:
        dataset=TRAINED,
    resources:
        **needs(memory_gb=8, minutes=120, gpu=True),
    params:
        **step("atlas.train_again", "model", "training", "device"),


use rule atlas_step as known_network with:
    input:
        unpack(given(KNOWN_NETWORK, known_network_source)),
        tokens="results/{dataset}/tokens",
    output:
        known="results/{dataset}/controls/known_network.npz",
    log:
        "results/{dataset}/logs/known_network.log",
    priority: 1
    params:
        **step("atlas.known_network"),


use rule model_step as control_networks with:
    input:
        model="results/{dataset}/model",
        untrained="results/{dataset}/controls/untrained",
        retrained=per_training_seed("results/{dataset}/controls/seed{seed}/model"),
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
        **step(
            "atlas.control_networks", "attention", "controls.training_seeds", "inference", "device"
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


use rule embed_cells as embed_thinned_cells with:
    input:
        model="results/{dataset}/model",
        tokens="results/{dataset}/controls/tokens",
        gate="results/{dataset}/gate/accepted",
    output:
        embeddings="results/{dataset}/controls/thinned_cells.npz",
    log:
        "results/{dataset}/logs/embed_thinned_cells.log",


use rule gene_cosines as thinned_gene_cosines with:
    input:
        model="results/{dataset}/model",
        tokens="results/{dataset}/controls/tokens",
        cells="results/{dataset}/tables/cells.tsv",
        gate="results/{dataset}/gate/accepted",
    output:
        cosines="results/{dataset}/controls/similarity/part{part}.parquet",
    log:
        "results/{dataset}/logs/thinned_gene_cosines/{part}.log",


use rule atlas_step as similarity_controls with:
    input:
        unpack(libraries),
        counted="results/{dataset}/qc/genes.tsv",
        cells="results/{dataset}/tables/cells.tsv",
        sequenced_embeddings="results/{dataset}/embeddings/cells.npz",
        equal_embeddings="results/{dataset}/controls/thinned_cells.npz",
        sequenced_cosines=per_part("results/{dataset}/similarity/part{part}.parquet", "similarity"),
        equal_cosines=per_part(
            "results/{dataset}/controls/similarity/part{part}.parquet", "similarity"
        ),
    output:
        trends="results/{dataset}/tables/similarity_controls.tsv",
    log:
        "results/{dataset}/logs/similarity_controls.log",
    resources:
        **needs(memory_gb=4, minutes=20),
    params:
        **step(
            "atlas.similarity_controls",
            "similarity.min_embryos",
            "similarity.more_cells_than",
            "similarity.max_pooled_sd",
            "similarity.min_genes",
            "enrichment.categories",
            "enrichment.min_size",
            "enrichment.max_size",
            "enrichment.top_terms",
            "controls.resamples",
            "seed",
        ),


use rule model_step as perturb_by_rank with:
    input:
        model="results/{dataset}/model",
        tokens="results/{dataset}/tokens",
        cells="results/{dataset}/tables/cells.tsv",
        trials="results/{dataset}/perturbation/trials.parquet",
        gate="results/{dataset}/gate/accepted",
    output:
        impacts="results/{dataset}/controls/rank_matched_impacts.npy",
    log:
        "results/{dataset}/logs/perturb_by_rank.log",
    params:
        **step("atlas.perturb_by_rank", "stages", "attention.min_occurrences", "seed", "device"),


use rule atlas_step as summarise_by_rank with:
    input:
        trials="results/{dataset}/perturbation/trials.parquet",
        impacts=per_stage("results/{dataset}/perturbation/impacts/{stage}.npy"),
        by_rank="results/{dataset}/controls/rank_matched_impacts.npy",
    output:
        summary="results/{dataset}/tables/perturbation_by_rank.tsv",
        embryos="results/{dataset}/tables/perturbation_by_rank_embryos.tsv",
    log:
        "results/{dataset}/logs/summarise_by_rank.log",
    params:
        **step("atlas.summarise_by_rank", "seed"),
