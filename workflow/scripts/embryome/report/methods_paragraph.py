"""A paragraph for a paper's Methods, from one run's settings and versions."""

from collections.abc import Iterator, Mapping
from typing import Any

from embryome.report.findings import Tables, atlas_size, lineage_size

Settings = Mapping[str, Any]
ZEBRAFORMER = (
    "Poyatos. A transformer-based language model reveals developmental constraint and network "
    "complexity during zebrafish embryogenesis."
)
COLLECTIVE_MODES = (
    "Skinner et al. Physical modeling of embryonic transcriptomes identifies collective modes of "
    "gene expression."
)
# Each is listed if the paragraph cites it.
REFERENCES = {
    "Poyatos": ZEBRAFORMER,
    "Skinner et al.": COLLECTIVE_MODES,
    "Breda et al. 2021": "Breda et al. 2021. Bayesian inference of gene expression states from "
    "single-cell RNA-seq data.",
    "Devlin et al. 2019": "Devlin et al. 2019. BERT: pre-training of deep bidirectional "
    "transformers for language understanding.",
    "Dobin et al. 2013": "Dobin et al. 2013. STAR: ultrafast universal RNA-seq aligner.",
    "Fang et al. 2023": "Fang et al. 2023. GSEApy: a comprehensive package for performing gene "
    "set enrichment analysis in Python.",
    "Mölder et al. 2021": "Mölder et al. 2021. Sustainable data analysis with Snakemake.",
    "Traag et al. 2019": "Traag et al. 2019. From Louvain to Leiden: guaranteeing well-connected "
    "communities.",
}
LIBRARIES = {
    "atlas": ("python", "numpy", "scipy", "torch", "transformers", "igraph", "gseapy"),
    "lineage": ("python", "numpy", "scipy", "numba", "scanpy"),
}
TASKS = {
    "hidden_molecules": "to predict a random part of each cell's molecules from the rest, which "
    "is not the paper's task",
    "masked_tokens": "to predict masked genes from each cell's genes in order of rank",
}


def atlas_sentences(tables: Tables, settings: Settings) -> Iterator[str]:
    qc, shape = settings["qc"], settings["model"]
    yield (
        f"Quality control asked for {qc['min_genes']} genes in a cell and {qc['min_cells']} cells "
        f"for a gene, and left {atlas_size(tables)}."
    )
    steps = tables["qc_steps"]
    for step in steps[steps["step"].isin(["mitochondrial", "noncoding"])].to_dict("records"):
        yield f"A cell's share of {step['step']} counts was limited to {step['limit']:g}%."
    if settings["pretrained"]:
        yield "Cells were embedded by a BERT (Devlin et al. 2019) that had been trained before."
    else:
        size = f"of {shape['layers']} blocks and width {shape['width']}"
        if settings["search"]["use_best"]:
            size = "with a shape chosen by a search"
        task = TASKS[settings["training"]["task"]]
        yield f"A BERT (Devlin et al. 2019) {size} was trained {task}."
    losses = dict(tables["model_quality"].itertuples(index=False))
    yield (
        f"Its loss on {losses['held_out_cells']:,.0f} held-out cells was "
        f"{losses['validation_loss']:.3f} nats, against {losses['frequency_baseline_loss']:.3f} "
        "for gene frequencies."
    )
    yield "The similarity of genes and cells over time was measured as by Poyatos."
    if "fig1_terms" in settings["drawn"]:
        yield "Gene sets were tested with GSEApy (Fang et al. 2023)."
    if settings["stages"]:
        yield (
            f"In each of {len(settings['stages'])} stages, every gene was linked to its "
            f"{settings['attention']['edges_per_gene']} strongest partners by the method "
            f"`{settings['network']['method']}`, and modules were found by the Leiden algorithm "
            "(Traag et al. 2019)."
        )
    if settings["knockout"]:
        yield (
            "Knockouts were predicted by removing a gene from the cells that hold it, and were "
            "compared with the removal of control genes of like abundance."
        )


def lineage_sentences(tables: Tables, settings: Settings) -> Iterator[str]:
    if "mapping" in settings["drawn"]:
        yield "Reads were aligned to the transcriptome with STAR (Dobin et al. 2013)."
    yield f"The data held {lineage_size(tables)}."
    yield "Log expression was estimated by the method of Sanity (Breda et al. 2021)."
    yield "Cell types and their covariances were analysed following Skinner et al."
    if "patterns" in tables:
        yield (
            "Collective modes came from a maximum-entropy model, which unlike theirs was fitted "
            "by a likelihood that sums over each cell's unknown place in the embryo."
        )


def methods_paragraph(tables: Tables, settings: Settings, versions: Mapping[str, str]) -> str:
    """In Markdown. `settings["drawn"]` names the run's figures."""
    kind = settings["kind"]
    found = [f"{name} {versions[name]}" for name in LIBRARIES[kind] if name in versions]
    sentences = [
        *["The data were simulated."] * settings["simulated"],
        f"They were analysed with embryome {versions['embryome']}"
        if settings["simulated"]
        else f"The data were analysed with embryome {versions['embryome']}",
        f"(preset `{settings['preset']}`, seed {settings['seed']}), a Snakemake workflow "
        "(Mölder et al. 2021).",
        *(atlas_sentences if kind == "atlas" else lineage_sentences)(tables, settings),
        f"It ran on {', '.join(found)}. The file `settings.yaml` lists every setting.",
    ]
    paragraph = " ".join(sentences)
    cited = sorted(f"- {entry}" for key, entry in REFERENCES.items() if key in paragraph)
    return "\n".join([paragraph, "", *cited, ""])
