# Turns the catalogue of figures into names, inputs and outputs of rules.

CATALOGUE = launcher_module("figures/catalogue.py")


class Sheet(NamedTuple):
    """The figures that one rule draws, and the datasets that it serves."""

    name: str
    drawings: dict
    datasets: list


def can_draw(dataset, name):
    need = DATASETS[dataset]["kind"] == "atlas" and FIGURE_NEEDS.get(name)
    return not need or need.is_met(dataset)


def sheets_of(dataset):
    """A figure that the dataset cannot have is left out of its group, so the others are drawn."""
    drawings = dict(CATALOGUE["FIGURES"][kind := DATASETS[dataset]["kind"]])
    for group, names in CATALOGUE["DRAWN_TOGETHER"][kind].items():
        left_out = "".join(f"_no_{name}" for name in names if not can_draw(dataset, name))
        if own := [name for name in names if can_draw(dataset, name)]:
            yield f"draw_{group}{left_out}", {name: drawings.pop(name) for name in own}
    for name, drawing in drawings.items():
        yield f"draw_{'stage_' * ('{stage}' in name)}{drawing.module}", {name: drawing}


def all_sheets():
    sheets = {}
    for dataset in DATASETS:
        for name, drawings in sheets_of(dataset):
            sheets.setdefault(name, Sheet(name, drawings, [])).datasets.append(dataset)
    return sheets.values()


def drawing_log(sheet):
    by_stage = any("{stage}" in name for name in sheet.drawings)
    job = f"{sheet.name}/{{stage}}" if by_stage else sheet.name
    return f"results/{{dataset}}/logs/{job}.log"


def tables_behind(name, drawing, dataset, stage):
    """Each is named after its drawing too, since a rule may have several."""
    if not can_draw(dataset, name):
        raise WorkflowError(f"{dataset}: this cannot be built. {FIGURE_NEEDS[name].reason}")
    values = CATALOGUE["values_of"](DATASETS[dataset], stages_of(dataset))
    return {
        f"{drawing.module}__{table}": [f"results/{dataset}/{path}" for path in paths]
        for table, paths in drawing.paths(values, stage).items()
    }


def figure_tables(sheet):
    def tables(wildcards):
        place = wildcards.dataset, wildcards.get("stage")
        each = (tables_behind(*item, *place) for item in sheet.drawings.items())
        return {key: paths for named in each for key, paths in named.items()}

    return tables


def drawing_step(drawing):
    return step("figure", "figures", "simulated", *drawing.settings, draws=drawing.module)


def figure_files(sheet):
    files = {}
    for name, drawing in sheet.drawings.items():
        stem = f"results/{{dataset}}/figures/{name}"
        files[f"{drawing.module}__pdf"] = f"{stem}.pdf"
        files[f"{drawing.module}__png"] = reported(f"{stem}.png", drawing.module, "Figures")
    return files


# Any SVG, or any format of one panel or width: fig4.svg, fig4-B.pdf, fig4-B-85mm.png.
EXPORT = r"\w+(?:\.svg|(?:-[A-Z]|(?:-[A-Z])?-\d+mm)\.(?:svg|pdf|png))"


def exported(wildcards):
    """The figure's name, its drawing and stage, and what else the file's name asks for."""
    name, panel, width = re.match(r"(\w+)(?:-([A-Z]))?(?:-(\d+)mm)?", wildcards.export).groups()
    drawing, stage = CATALOGUE["find_drawing"](DATASETS[wildcards.dataset]["kind"], name)
    if drawing is None:
        raise WorkflowError(f"{wildcards.dataset} has no figure {name}.")
    return name, drawing, stage, dict(panel=panel, width_mm=width and int(width))


def export_tables(wildcards):
    name, drawing, stage, _ = exported(wildcards)
    return tables_behind(name, drawing, wildcards.dataset, stage)


def export_params():
    """Those of the figure's own rule, which only the wildcards can name."""

    def own(wildcards):
        _, drawing, _, options = exported(wildcards)
        return with_untracked(drawing_step(drawing), lambda _: options)

    return dict(
        code=lambda wildcards: own(wildcards)["code"](wildcards),
        settings=lambda wildcards: own(wildcards)["settings"](wildcards),
        command=step("figure")["command"],
        job=lambda wildcards, input, output, threads: own(wildcards)["job"](
            wildcards, input, output, threads
        ),
    )
