# A rule for each figure or group of them in figures/catalogue.py, and one to export any.

for sheet in all_sheets():

    rule:
        name:
            sheet.name
        input:
            unpack(figure_tables(sheet)),
        output:
            **figure_files(sheet),
        log:
            drawing_log(sheet),
        wildcard_constraints:
            dataset=any_of(sheet.datasets),
            stage=r"\d+",
        # A model that fails the gate stops the run, so the figure that shows why comes first.
        priority: LONG_CHAIN + 1 if "training" in sheet.drawings else len(sheet.drawings)
        conda:
            env("science")
        resources:
            **needs(),
        params:
            **in_turn(*map(drawing_step, sheet.drawings.values())),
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
