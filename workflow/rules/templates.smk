# Every other rule inherits from one of these, and adds its files, log and step.


rule any_step:
    log:
        "results/step.log",
    conda:
        env("science")
    resources:
        **needs(),
    shell:
        RUN_STEP


use rule any_step as atlas_step with:
    wildcard_constraints:
        dataset=ATLASES,


use rule any_step as lineage_step with:
    wildcard_constraints:
        dataset=LINEAGES,
        stage=r"\d+",


use rule atlas_step as model_step with:
    conda:
        env("torch")
    threads: model_threads
    resources:
        **needs(memory_gb=4, minutes=60, gpu=True),
