rule cell_losses:
    input:
        model="results/{dataset}/model",
        tokens="results/{dataset}/tokens",
        cells="results/{dataset}/tables/cells.tsv",
        gate=gate,
    output:
        losses="results/{dataset}/tables/cell_losses.tsv",
    log:
        "results/{dataset}/logs/cell_losses.log",
    benchmark:
        "results/{dataset}/benchmarks/cell_losses.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("torch")
    threads: model_threads
    resources:
        **needs(memory_gb=4, gpu=True),
    params:
        **step("atlas.cell_losses", "training.held_out", "training.mask_share", "seed", "device"),
    shell:
        RUN_STEP


rule neighbour_accuracy:
    input:
        counts="results/{dataset}/counts.h5ad",
        cells="results/{dataset}/tables/cells.tsv",
        trained="results/{dataset}/embeddings/cells.npz",
        untrained="results/{dataset}/controls/untrained_cells.npz",
    output:
        accuracy=reported("results/{dataset}/tables/neighbour_accuracy.tsv", "table"),
    log:
        "results/{dataset}/logs/neighbour_accuracy.log",
    benchmark:
        "results/{dataset}/benchmarks/neighbour_accuracy.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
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
    shell:
        RUN_STEP


rule known_edges:
    input:
        known="results/{dataset}/controls/known_network.npz",
        tokens="results/{dataset}/tokens",
        networks=per_stage("networks/{stage}.tsv"),
    output:
        scores="results/{dataset}/tables/known_edges.tsv",
    log:
        "results/{dataset}/logs/known_edges.log",
    benchmark:
        "results/{dataset}/benchmarks/known_edges.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **step("atlas.known_edges", "stages"),
    shell:
        RUN_STEP


rule atlas_claims:
    input:
        unpack(atlas_claim_tables),
    output:
        claims=reported("results/{dataset}/claims.tsv", "atlas_claims", "Claims"),
    log:
        "results/{dataset}/logs/atlas_claims.log",
    benchmark:
        "results/{dataset}/benchmarks/atlas_claims.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(),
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
    shell:
        RUN_STEP
