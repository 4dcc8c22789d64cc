# Every other rule inherits from one of these, and adds its files, log and step.

# Priorities. Most of a run waits for the models, and a lineage is one long chain. Figures come
# last, since nothing else is left to fill a free core at the end.
LONG_CHAIN, LINEAGE, ANALYSIS = 20, 6, 5


rule any_step:
    log:
        "results/step.log",
    priority: ANALYSIS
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
    priority: LINEAGE


use rule atlas_step as model_step with:
    conda:
        env("torch")
    threads: model_threads
    resources:
        **needs(memory_gb=4, minutes=60, gpu=True),
