checkpoint contact_graph:
    input:
        contacts=geometry_file("geometry", "contacts"),
        areas=source("contact_areas"),
        sisters=source("sisters"),
        positions=geometry_file("positions", "positions"),
    output:
        relations="results/{dataset}/tables/geometry.tsv",
        positions="results/{dataset}/tables/positions.tsv",
        shares="results/{dataset}/tables/contact_shares.tsv",
    log:
        "results/{dataset}/logs/contact_graph.log",
    benchmark:
        "results/{dataset}/benchmarks/contact_graph.tsv"
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **step("lineage.contact_graph", "contact_share", "symmetric", "copies"),
    shell:
        RUN_STEP


rule stage_geometry:
    input:
        relations=rules.contact_graph.output.relations,
        positions=rules.contact_graph.output.positions,
    output:
        relations="results/{dataset}/stage{stage}/geometry.tsv",
        positions="results/{dataset}/stage{stage}/positions.tsv",
    log:
        "results/{dataset}/logs/stage_geometry/{stage}.log",
    benchmark:
        "results/{dataset}/benchmarks/stage_geometry/{stage}.tsv"
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **step("lineage.stage_geometry"),
    shell:
        RUN_STEP
