# One rule for each figure in figures/catalogue.py, named draw_<module>, and one to export any.

for kind, name, drawing in each_figure():

    rule:
        name:
            drawing_rule(name, drawing)
        input:
            unpack(figure_tables(drawing)),
        output:
            **figure_files(name, caption=drawing.module),
        log:
            drawing_log(name, drawing),
        wildcard_constraints:
            dataset=ATLASES if kind == "atlas" else LINEAGES,
            stage=r"\d+",
        # A model that fails the gate stops the run, so the figure that shows why comes first.
        priority: int(name == "training")
        conda:
            env("science")
        resources:
            **needs(),
        params:
            **drawing_step(drawing),
        shell:
            RUN_STEP


use rule any_step as export_figure with:
    input:
        unpack(export_tables),
    output:
        figure="results/{dataset}/figures/{export}",
    log:
        "results/{dataset}/logs/export_figure/{export}.log",
    wildcard_constraints:
        export=EXPORT,
    params:
        **export_params(),
