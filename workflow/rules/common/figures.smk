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


def figure_tables(drawing):
    def tables(wildcards):
        values = CATALOGUE["values_of"](DATASETS[wildcards.dataset], stages_of(wildcards.dataset))
        return {
            name: [f"results/{wildcards.dataset}/{path}" for path in paths]
            for name, paths in drawing.paths(values, wildcards.get("stage")).items()
        }

    return tables


def figure_files(name, caption):
    stem = f"results/{{dataset}}/figures/{name}"
    return dict(pdf=f"{stem}.pdf", png=reported(f"{stem}.png", caption, "Figures"))
