rule equal_depth:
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
    benchmark:
        "results/{dataset}/benchmarks/equal_depth.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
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
    shell:
        RUN_STEP


rule untrained_model:
    input:
        model="results/{dataset}/model",
        tokens="results/{dataset}/tokens",
        gate=gate,
    output:
        model=directory("results/{dataset}/controls/untrained"),
        embeddings="results/{dataset}/controls/untrained_cells.npz",
    log:
        "results/{dataset}/logs/untrained_model.log",
    benchmark:
        "results/{dataset}/benchmarks/untrained_model.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("torch")
    threads: model_threads
    resources:
        **needs(memory_gb=4, minutes=30, gpu=True),
    params:
        **step("atlas.untrained_model", "training", "inference", "seed", "device"),
    shell:
        RUN_STEP


rule train_again:
    input:
        tokens="results/{dataset}/tokens",
        best=best_trial,
        gate=gate,
    output:
        model=directory("results/{dataset}/controls/seed{seed}/model"),
        curve="results/{dataset}/controls/seed{seed}/training_curve.tsv",
    log:
        "results/{dataset}/logs/train_again/{seed}.log",
    benchmark:
        "results/{dataset}/benchmarks/train_again/{seed}.tsv"
    wildcard_constraints:
        dataset=TRAINED,
        seed=r"\d+",
    conda:
        env("torch")
    threads: model_threads
    resources:
        **needs(memory_gb=8, minutes=120, gpu=True),
    params:
        **step("atlas.train_again", "model", "training", "device"),
    shell:
        RUN_STEP


rule known_network:
    input:
        unpack(known_network_source),
        tokens="results/{dataset}/tokens",
    output:
        known="results/{dataset}/controls/known_network.npz",
    log:
        "results/{dataset}/logs/known_network.log",
    benchmark:
        "results/{dataset}/benchmarks/known_network.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    priority: 1
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **step("atlas.known_network"),
    shell:
        RUN_STEP


rule control_networks:
    input:
        model="results/{dataset}/model",
        untrained="results/{dataset}/controls/untrained",
        retrained=retrained_models,
        tokens="results/{dataset}/tokens",
        thinned="results/{dataset}/controls/tokens",
        sample=with_waist("results/{dataset}/controls/sample.npz"),
        gate=gate,
    output:
        networks="results/{dataset}/controls/networks.parquet",
    log:
        "results/{dataset}/logs/control_networks.log",
    benchmark:
        "results/{dataset}/benchmarks/control_networks.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("torch")
    threads: model_threads
    resources:
        **needs(memory_gb=8, minutes=120, gpu=True),
    params:
        **step(
            "atlas.control_networks", "attention", "controls.training_seeds", "inference", "device"
        ),
    shell:
        RUN_STEP


rule control_measures:
    input:
        networks="results/{dataset}/controls/networks.parquet",
        known=known_network,
    output:
        measures="results/{dataset}/controls/measures{part}.tsv",
    log:
        "results/{dataset}/logs/control_measures/{part}.log",
    benchmark:
        "results/{dataset}/benchmarks/control_measures/{part}.tsv"
    wildcard_constraints:
        dataset=ATLASES,
        part=r"\d+",
    conda:
        env("science")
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
    shell:
        RUN_STEP


rule hourglass_controls:
    input:
        measures=parts(rules.control_measures.output.measures, "controls"),
        design="results/{dataset}/tables/control_design.tsv",
        topology="results/{dataset}/tables/network_topology.tsv",
    output:
        networks="results/{dataset}/tables/control_networks.tsv",
        levels="results/{dataset}/tables/control_stages.tsv",
        waists="results/{dataset}/tables/control_waists.tsv",
    log:
        "results/{dataset}/logs/hourglass_controls.log",
    benchmark:
        "results/{dataset}/benchmarks/hourglass_controls.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **step("atlas.hourglass_controls", "stages", "perturbation.focus_stage"),
    shell:
        RUN_STEP


rule hourglass_controls_figure:
    input:
        design="results/{dataset}/tables/control_design.tsv",
        levels="results/{dataset}/tables/control_stages.tsv",
        waists="results/{dataset}/tables/control_waists.tsv",
    output:
        **figure_files("fig4_controls", caption="hourglass_controls"),
    log:
        "results/{dataset}/logs/hourglass_controls_figure.log",
    benchmark:
        "results/{dataset}/benchmarks/hourglass_controls_figure.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **figure("hourglass_controls"),
    shell:
        RUN_STEP


use rule embed_cells as embed_thinned_cells with:
    input:
        model="results/{dataset}/model",
        tokens="results/{dataset}/controls/tokens",
        gate=gate,
    output:
        embeddings="results/{dataset}/controls/thinned_cells.npz",
    log:
        "results/{dataset}/logs/embed_thinned_cells.log",
    benchmark:
        "results/{dataset}/benchmarks/embed_thinned_cells.tsv"


use rule gene_cosines as thinned_gene_cosines with:
    input:
        model="results/{dataset}/model",
        tokens="results/{dataset}/controls/tokens",
        cells="results/{dataset}/tables/cells.tsv",
        gate=gate,
    output:
        cosines="results/{dataset}/controls/similarity/part{part}.parquet",
    log:
        "results/{dataset}/logs/thinned_gene_cosines/{part}.log",
    benchmark:
        "results/{dataset}/benchmarks/thinned_gene_cosines/{part}.tsv"


rule similarity_controls:
    input:
        unpack(libraries_if_any),
        counted="results/{dataset}/qc/genes.tsv",
        cells="results/{dataset}/tables/cells.tsv",
        sequenced_embeddings="results/{dataset}/embeddings/cells.npz",
        equal_embeddings="results/{dataset}/controls/thinned_cells.npz",
        sequenced_cosines=parts(rules.gene_cosines.output.cosines, "similarity"),
        equal_cosines=parts(rules.thinned_gene_cosines.output.cosines, "similarity"),
    output:
        trends="results/{dataset}/tables/similarity_controls.tsv",
    log:
        "results/{dataset}/logs/similarity_controls.log",
    benchmark:
        "results/{dataset}/benchmarks/similarity_controls.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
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
    shell:
        RUN_STEP


rule perturb_by_rank:
    input:
        model="results/{dataset}/model",
        tokens="results/{dataset}/tokens",
        cells="results/{dataset}/tables/cells.tsv",
        trials="results/{dataset}/perturbation/trials.parquet",
        gate=gate,
    output:
        impacts="results/{dataset}/controls/rank_matched_impacts.npy",
    log:
        "results/{dataset}/logs/perturb_by_rank.log",
    benchmark:
        "results/{dataset}/benchmarks/perturb_by_rank.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("torch")
    threads: model_threads
    resources:
        **needs(memory_gb=4, minutes=60, gpu=True),
    params:
        **step("atlas.perturb_by_rank", "stages", "attention.min_occurrences", "seed", "device"),
    shell:
        RUN_STEP


rule summarise_by_rank:
    input:
        trials="results/{dataset}/perturbation/trials.parquet",
        impacts=per_stage("perturbation/impacts/{stage}.npy"),
        by_rank="results/{dataset}/controls/rank_matched_impacts.npy",
    output:
        summary="results/{dataset}/tables/perturbation_by_rank.tsv",
        embryos="results/{dataset}/tables/perturbation_by_rank_embryos.tsv",
    log:
        "results/{dataset}/logs/summarise_by_rank.log",
    benchmark:
        "results/{dataset}/benchmarks/summarise_by_rank.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **step("atlas.summarise_by_rank", "seed"),
    shell:
        RUN_STEP
