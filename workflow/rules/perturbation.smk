rule plan_perturbations:
    input:
        tokens="results/{dataset}/tokens",
        cells="results/{dataset}/tables/cells.tsv",
        networks=per_stage("networks/{stage}.tsv"),
        transcription_factors=source("transcription_factors"),
    output:
        trials="results/{dataset}/perturbation/trials.parquet",
        targets="results/{dataset}/tables/perturbation_targets.tsv",
    log:
        "results/{dataset}/logs/plan_perturbations.log",
    benchmark:
        "results/{dataset}/benchmarks/plan_perturbations.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(memory_gb=3),
    params:
        **step(
            "atlas.plan_perturbations",
            "perturbation",
            "stages",
            "attention.min_occurrences",
            "seed",
        ),
    shell:
        RUN_STEP


rule perturb:
    input:
        model="results/{dataset}/model",
        tokens="results/{dataset}/tokens",
        trials="results/{dataset}/perturbation/trials.parquet",
        gate=gate,
    output:
        impacts="results/{dataset}/perturbation/impacts/{stage}.npy",
    log:
        "results/{dataset}/logs/perturb/{stage}.log",
    benchmark:
        "results/{dataset}/benchmarks/perturb/{stage}.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("torch")
    threads: model_threads
    resources:
        **needs(memory_gb=4, minutes=60, gpu=True),
    params:
        **step("atlas.perturb", "device"),
    shell:
        RUN_STEP


rule summarise_perturbations:
    input:
        trials="results/{dataset}/perturbation/trials.parquet",
        impacts=per_stage("perturbation/impacts/{stage}.npy"),
    output:
        summary=reported("results/{dataset}/tables/perturbation.tsv", "table"),
        embryos="results/{dataset}/tables/perturbation_embryos.tsv",
        cells="results/{dataset}/tables/perturbation_cells.tsv",
    log:
        "results/{dataset}/logs/summarise_perturbations.log",
    benchmark:
        "results/{dataset}/benchmarks/summarise_perturbations.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **step("atlas.summarise_perturbations", "seed"),
    shell:
        RUN_STEP


rule hub_perturbation_figure:
    input:
        summary="results/{dataset}/tables/perturbation.tsv",
        embryos="results/{dataset}/tables/perturbation_embryos.tsv",
    output:
        **figure_files("fig5", caption="hub_perturbation"),
    log:
        "results/{dataset}/logs/hub_perturbation_figure.log",
    benchmark:
        "results/{dataset}/benchmarks/hub_perturbation_figure.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **figure("hub_perturbation"),
    shell:
        RUN_STEP


rule perturbation_schemes_figure:
    input:
        summary="results/{dataset}/tables/perturbation.tsv",
    output:
        **figure_files("figS5", caption="perturbation_schemes"),
    log:
        "results/{dataset}/logs/perturbation_schemes_figure.log",
    benchmark:
        "results/{dataset}/benchmarks/perturbation_schemes_figure.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **figure("perturbation_schemes"),
    shell:
        RUN_STEP


rule check_masked_genes:
    input:
        tokens="results/{dataset}/tokens",
        cells="results/{dataset}/tables/cells.tsv",
    output:
        genes="results/{dataset}/tables/masked_genes.tsv",
    log:
        "results/{dataset}/logs/check_masked_genes.log",
    benchmark:
        "results/{dataset}/benchmarks/check_masked_genes.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    priority: 1
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **step("atlas.check_masked_genes", "mask.genes", "stages"),
    shell:
        RUN_STEP


rule mask_genes:
    input:
        model="results/{dataset}/model",
        tokens="results/{dataset}/tokens",
        cells="results/{dataset}/tables/cells.tsv",
        genes="results/{dataset}/tables/masked_genes.tsv",
        gate=gate,
    output:
        shifts="results/{dataset}/tables/gene_shifts/{stage}.tsv",
    log:
        "results/{dataset}/logs/mask_genes/{stage}.log",
    benchmark:
        "results/{dataset}/benchmarks/mask_genes/{stage}.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("torch")
    threads: model_threads
    resources:
        **needs(memory_gb=4, minutes=30, gpu=True),
    params:
        **step("atlas.mask_genes", "mask", "seed", "device"),
    shell:
        RUN_STEP
