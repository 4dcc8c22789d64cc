"""Each figure's name, the module that draws it, and the tables that it is drawn from.

The rules and `embryome.results` both read this. The launcher loads it by path, so it imports
nothing from the package.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

# A path under a dataset's results. A pair gives one file for each value that the second names:
# a list of `lineage.stages.Stages`, the figure's `own` stage, or else none or one by a setting.
Source = str | tuple[str, str]


class Drawing(NamedTuple):
    module: str
    tables: Mapping[str, Source | list[Source]]
    settings: tuple[str, ...] = ()

    def paths(self, values: Callable[[str], Iterable[object]], stage: str) -> dict[str, list[str]]:
        """The files behind each argument of the module's `draw`."""

        def files(source: Source | list[Source]) -> list[str]:
            if isinstance(source, list):
                return [path for each in source for path in files(each)]
            if isinstance(source, str):
                return [source]
            pattern, which = source
            chosen = [stage] if which == "own" else values(which)
            return [pattern.format(value, stage=stage) for value in chosen]

        return {name: files(source) for name, source in self.tables.items()}


def drawing(module: str, *settings: str, **tables: Source | list[Source]) -> Drawing:
    return Drawing(module, tables, settings)


def table(name: str) -> str:
    return f"tables/{name}.tsv"


def by_stage(stages: str, **tables: str) -> dict[str, Source]:
    return {key: (table(f"{name}_stage{{}}"), stages) for key, name in tables.items()}


ATLAS = {
    "qc": drawing("qc", steps=table("qc_steps"), quality="qc/cells.tsv", cells=table("cells")),
    "training": drawing(
        "training", quality=table("model_quality"), curve=(table("training_curve"), "trained")
    ),
    "fig1": drawing(
        "developmental_axis",
        genes=table("similarity_summary"),
        cells=table("cell_similarity"),
        umap=table("umap"),
        curves=table("similarity_curves"),
        enrichment=(table("enrichment_over_time"), "gene_sets"),
    ),
    "fig1_terms": drawing(
        "enriched_terms",
        "enrichment.fdr",
        terms=table("enrichment_leading_terms"),
        overlap=table("enrichment_coverage"),
    ),
    "fig2": drawing(
        "domain_trends",
        summary=table("similarity_summary"),
        trends=table("domain_trends"),
        lines=table("domain_trend_lines"),
        curves=table("similarity_curves"),
        calls=table("domain_calls"),
    ),
    "fig3": drawing(
        "cell_type_timing",
        summary=table("similarity_summary"),
        units=table("cell_type_quartiles"),
        tests=table("cell_type_timing"),
        curves=table("similarity_curves"),
    ),
    "fig4": drawing(
        "hourglass",
        degrees=table("network_degrees"),
        networks=table("network_topology"),
        levels=(table("control_stages"), "waist"),
    ),
    "fig4_controls": drawing(
        "hourglass_controls",
        design=table("control_design"),
        levels=table("control_stages"),
        waists=table("control_waists"),
    ),
    "modules": drawing(
        "modules",
        "stages",
        programmes=table("programmes"),
        modules=table("module_summary"),
        genes=table("module_genes"),
        links=table("module_links"),
        activity=table("programme_activity"),
        markers=table("stage_markers"),
        edges=table("module_drawn_edges"),
    ),
    "influence": drawing(
        "influence",
        "enrichment.fdr",
        influence=table("influence"),
        terms=(table("influence_terms"), "gene_sets"),
    ),
    "fig5": drawing(
        "hub_perturbation", summary=table("perturbation"), embryos=table("perturbation_embryos")
    ),
    "figS5": drawing("perturbation_schemes", summary=table("perturbation")),
    "knockouts": drawing(
        "knockouts", effects=table("knockouts"), summary=table("knockout_summary")
    ),
    "latent_modes": drawing(
        "latent_modes",
        **{
            name: table(f"latent_{name}")
            for name in ("summary", "units", "spectrum", "pairs", "modes")
        },
    ),
}


def gene_expression(stage: str) -> Drawing:
    return drawing(
        "gene_expression",
        **by_stage(stage, heat_map="heat_map", summary="gene_class_counts"),
        geometry=("stage{}/geometry.tsv", stage),
        names=("stage{}/type_names.tsv", stage),
    )


def cell_types(stage: str, *, embryos: str) -> Drawing:
    return drawing(
        "cell_types",
        cells=("stage{}/cell_types.tsv", stage),
        **by_stage(stage, tree="type_tree", genes="split_genes", points="split_points"),
        leiden=table("leiden"),
        agreement=table("leiden_agreement"),
        names=("stage{}/type_names.tsv", embryos),
        positions=table("positions"),
    )


def modes(stage: str) -> Drawing:
    return drawing(
        "modes",
        **by_stage(stage, summary="sparse_model", ranking="ranking", growth="model_growth"),
        **by_stage(stage, edges="interactions", shares="mode_shares", patterns="mode_patterns"),
        **by_stage(stage, genes="mode_genes", overlaps="mode_axes", sides="left_right"),
        positions=("stage{}/positions.tsv", stage),
    )


LINEAGE = {
    "mapping": drawing("mapping", rates=table("mapping")),
    "fig1": gene_expression("featured"),
    "fig1_stage{stage}": gene_expression("own"),
    "fig2": cell_types("featured", embryos="analysed"),
    "fig2_stage{stage}": cell_types("own", embryos="own"),
    "fig4": drawing(
        "variation",
        **by_stage("analysed", summary="components", spectra="singular_values", signal="signal"),
        **by_stage("analysed", tests="shuffle_tests", nulls="shuffle_nulls"),
    ),
    "fig5": drawing(
        "model_structure",
        **by_stage(
            "main", scores="hypotheses", covariances="covariances", matrices="model_matrices"
        ),
    ),
    "fig6": drawing(
        "hypotheses",
        **by_stage("compared", scores="hypotheses", covariances="covariances"),
        **by_stage("compared", likelihoods="held_out_likelihoods", gains="hypothesis_estimates"),
    ),
    "fig7": modes("main"),
    "fig7_stage{stage}": modes("own"),
    "self_consistency_stage{stage}": drawing(
        "self_consistency",
        **by_stage("own", ranks="consistency_terms", overlaps="consistency_modes"),
    ),
    "held_out": drawing(
        "held_out",
        held_out=[
            (table("held_out_hypotheses_stage{}"), "compared"),
            (table("held_out_sparse_stage{}"), "drawn"),
        ],
    ),
    "power_stage{stage}": drawing(
        "power",
        tests=(table("power_tests_stage{stage}_embryos{}"), "power_sizes"),
        recalls=(table("power_recalls_stage{stage}_embryos{}"), "power_sizes"),
    ),
}
MODEL_QUALITY = "model_quality"  # no argument of `draw`: the page reads it, to warn of a weak model
WITHOUT_MODEL = {"qc"}
CLAIMS = "claims"  # nor is this: the page writes the verdicts beneath the figure
# A figure does without the files that begin so, which an unfinished or older run may lack.
DISPENSABLE = (
    *("claims.tsv", "similarity_curves", "domain_calls"),
    *("held_out_likelihoods_stage", "hypothesis_estimates_stage", "left_right_stage"),
)
# How the claims that each figure shows begin. That of training is drawn even if the run stops.
CLAIMS_OF = {
    "developmental_axis": "Fig. 1",
    "enriched_terms": "Fig. 1B",
    "domain_trends": "Fig. 2",
    "cell_type_timing": "Fig. 3",
    "hourglass": "Fig. 4",
    "hourglass_controls": "Fig. 4",
    "hub_perturbation": "Fig. 5",
    "perturbation_schemes": "Fig. S5",
}
LETTERED_APART = ("enriched_terms", "hourglass_controls")  # their letters are not the claims'


def from_model(figure: Drawing) -> Drawing:
    tables = {**figure.tables, MODEL_QUALITY: table("model_quality")}
    return figure._replace(
        tables=tables | ({CLAIMS: "claims.tsv"} if figure.module in CLAIMS_OF else {})
    )


FIGURES = {
    "atlas": {
        name: each if name in WITHOUT_MODEL else from_model(each) for name, each in ATLAS.items()
    },
    "lineage": LINEAGE,
}


# Figures that wait for the same jobs are drawn by one job, since on a cluster each waits its turn.
DRAWN_TOGETHER = {
    "atlas": {
        "with_claims": [name for name, each in ATLAS.items() if each.module in CLAIMS_OF],
        "modules_and_influence": ["modules", "influence"],
    },
    "lineage": {
        "types_and_variation": ["fig1", "fig2", "fig4"],
        "stage_types": ["fig1_stage{stage}", "fig2_stage{stage}"],
        "models": ["fig5", "fig6"],
    },
}
# Without this label for the cells, the figure's tables are empty.
LABEL_OF = {"domain_trends": "domain", "cell_type_timing": "cell_type"}


def can_have_waist(settings: Mapping) -> bool:
    stages, focus = list(settings["stages"]), settings["perturbation"]["focus_stage"]
    return len(stages) >= 3 and focus not in (stages[0], stages[-1])


def find_drawing(kind: str, name: str) -> tuple[Drawing | None, str]:
    """The figure of that name, and the stage in its name."""
    stem, suffix, stage = name.partition("_stage")
    return FIGURES[kind].get(stem + suffix + "{stage}" * bool(suffix)), stage


def values_of(settings: Mapping, stages: object) -> Callable[[str], Iterable[object]]:
    """What the second part of a `Source` stands for, in one dataset."""

    def values(which: str) -> Iterable[object]:
        if which == "power_sizes":
            return settings["power"]["embryos"]
        if which == "trained":
            return [""] * (not settings["pretrained"])
        if which == "waist":
            return [""] * can_have_waist(settings)
        if which == "gene_sets":
            return [""] * (bool(settings["gene_sets"]) or settings["simulate"] is not None)
        return getattr(stages, which)()

    return values
