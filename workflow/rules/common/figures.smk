# Turns the catalogue of figures into names, inputs and outputs of rules.

CATALOGUE = launcher_module("figures/catalogue.py")


def each_figure():
    for kind, drawings in CATALOGUE["FIGURES"].items():
        yield from ((kind, name, drawing) for name, drawing in drawings.items())


def drawing_rule(name, drawing):
    return f"draw_stage_{drawing.module}" if "{stage}" in name else f"draw_{drawing.module}"


def drawing_log(name, drawing):
    stem = drawing_rule(name, drawing)
    job = f"{stem}/{{stage}}" if "{stage}" in name else stem
    return f"results/{{dataset}}/logs/{job}.log"


def tables_behind(drawing, dataset, stage):
    values = CATALOGUE["values_of"](DATASETS[dataset], stages_of(dataset))
    return {
        name: [f"results/{dataset}/{path}" for path in paths]
        for name, paths in drawing.paths(values, stage).items()
    }


def figure_tables(drawing):
    return lambda wildcards: tables_behind(drawing, wildcards.dataset, wildcards.get("stage"))


def drawing_step(drawing):
    return step("figure", "figures", "simulated", *drawing.settings, draws=drawing.module)


def figure_files(name, caption):
    stem = f"results/{{dataset}}/figures/{name}"
    return dict(pdf=f"{stem}.pdf", png=reported(f"{stem}.png", caption, "Figures"))


# Any SVG, or any format of one panel or width: fig4.svg, fig4-B.pdf, fig4-B-85mm.png.
EXPORT = r"\w+(?:\.svg|(?:-[A-Z]|(?:-[A-Z])?-\d+mm)\.(?:svg|pdf|png))"


def exported(wildcards):
    """The drawing, its stage, and what else the file's name asks for."""
    name, panel, width = re.match(r"(\w+)(?:-([A-Z]))?(?:-(\d+)mm)?", wildcards.export).groups()
    drawing, stage = CATALOGUE["find_drawing"](DATASETS[wildcards.dataset]["kind"], name)
    if drawing is None:
        raise WorkflowError(f"{wildcards.dataset} has no figure {name}.")
    return drawing, stage, dict(panel=panel, width_mm=width and int(width))


def export_tables(wildcards):
    drawing, stage, _ = exported(wildcards)
    return tables_behind(drawing, wildcards.dataset, stage)


def export_params():
    """Those of the figure's own rule, which only the wildcards can name."""

    def own(wildcards):
        drawing, _, options = exported(wildcards)
        return with_untracked(drawing_step(drawing), lambda _: options)

    return dict(
        code=lambda wildcards: own(wildcards)["code"](wildcards),
        settings=lambda wildcards: own(wildcards)["settings"](wildcards),
        command=step("figure")["command"],
        job=lambda wildcards, input, output, threads: own(wildcards)["job"](
            wildcards, input, output, threads
        ),
    )
