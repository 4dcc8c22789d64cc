use rule atlas_step as plan_perturbations with:
    input:
        tokens="results/{dataset}/tokens",
        cells="results/{dataset}/tables/cells.tsv",
        networks=per_stage("results/{dataset}/topology/{stage}/edges.tsv"),
        transcription_factors=source("transcription_factors"),
    output:
        trials="results/{dataset}/perturbation/trials.parquet",
        targets="results/{dataset}/tables/perturbation_targets.tsv",
    log:
        "results/{dataset}/logs/plan_perturbations.log",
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


use rule model_step as perturb with:
    input:
        model="results/{dataset}/model",
        tokens="results/{dataset}/tokens",
        trials="results/{dataset}/perturbation/trials.parquet",
        gate="results/{dataset}/gate/accepted",
    output:
        summary=reported("results/{dataset}/tables/perturbation.tsv", "table"),
        embryos="results/{dataset}/tables/perturbation_embryos.tsv",
        cells="results/{dataset}/tables/perturbation_cells.tsv",
        by_rank="results/{dataset}/tables/perturbation_by_rank.tsv",
        by_rank_embryos="results/{dataset}/tables/perturbation_by_rank_embryos.tsv",
        impacts="results/{dataset}/perturbation/impacts.parquet",
    log:
        "results/{dataset}/logs/perturb.log",
    resources:
        **needs(memory_gb=4, minutes=180, gpu=True),
    params:
        **in_turn(
            step("atlas.perturb", "device"),
            step("atlas.summarise_perturbations", "seed", reads=dict(impacts="impacts")),
        ),


use rule atlas_step as check_masked_genes with:
    input:
        tokens="results/{dataset}/tokens",
        cells="results/{dataset}/tables/cells.tsv",
    output:
        genes="results/{dataset}/tables/masked_genes.tsv",
    log:
        "results/{dataset}/logs/check_masked_genes.log",
    priority: LONG_CHAIN
    params:
        **step("atlas.check_masked_genes", "mask.genes", "stages"),


use rule model_step as mask_genes with:
    input:
        model="results/{dataset}/model",
        tokens="results/{dataset}/tokens",
        cells="results/{dataset}/tables/cells.tsv",
        genes="results/{dataset}/tables/masked_genes.tsv",
        gate="results/{dataset}/gate/accepted",
    output:
        shifts="results/{dataset}/tables/gene_shifts/{stage}.tsv",
    log:
        "results/{dataset}/logs/mask_genes/{stage}.log",
    params:
        **step("atlas.mask_genes", "mask", "seed", "device"),


use rule atlas_step as knockout with:
    input:
        model=given(KNOCKOUTS, "results/{dataset}/model"),
        tokens="results/{dataset}/tokens",
        cells="results/{dataset}/tables/cells.tsv",
        gate="results/{dataset}/gate/accepted",
    output:
        stages="results/{dataset}/tables/knockouts.tsv",
        cell_types="results/{dataset}/tables/knockouts_by_cell_type.tsv",
        summary=reported("results/{dataset}/tables/knockout_summary.tsv", "table"),
    log:
        "results/{dataset}/logs/knockout.log",
    conda:
        env("torch")
    threads: model_threads
    resources:
        **needs(memory_gb=6, minutes=120),
    params:
        **step("atlas.knockout", "knockout", "mask.cells", "mask.min_cells", "stages", "seed"),
