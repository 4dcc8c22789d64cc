# What an atlas's analyses need, and which of them the default target builds.

import math

TRAINED = datasets_where(lambda s: s["kind"] == "atlas" and not s["pretrained"])
PRETRAINED = datasets_where(lambda s: s["kind"] == "atlas" and s["pretrained"])
SIMULATED_ATLASES = datasets_where(lambda s: s["kind"] == "atlas" and s["simulate"] is not None)


def atlas_stages(dataset):
    return list(DATASETS[dataset]["stages"])


def can_have_waist(dataset):
    return CATALOGUE["can_have_waist"](DATASETS[dataset])


def is_planted(dataset):
    return DATASETS[dataset]["simulate"] is not None and not DATASETS[dataset]["counts"]


STAGES = has_setting("stages")
DOMAINS = has_setting("columns.domain")
CELL_TYPES = has_setting("columns.cell_type")
BATCHES = has_setting("columns.batch")
KNOCKOUTS = has_setting("knockout")
BEST_TRIAL = has_setting("search.use_best")
GENE_SETS = Need(lambda name: has_source(name, "gene_sets"), "The config names no `gene_sets`.")
FACTORS = Need(
    lambda name: has_source(name, "transcription_factors"),
    "The config names no `transcription_factors`.",
)
KNOWN_NETWORK = Need(
    lambda name: has_source(name, "known_network") or is_planted(name),
    "The config names no `known_network`.",
)
TRAINING_SEEDS = has_setting("controls.training_seeds")
NETWORK_MODEL = Need(
    lambda name: setting(name, "network.method") not in ("denoised", "coexpression"),
    "Its `network.method` uses no model.",
)
WAIST = Need(can_have_waist, "It needs `stages`, with one before and one after the focus stage.")


def model_threads(wildcards):
    """Two jobs of the default model get more done side by side than one does on all the cores."""
    settings = DATASETS[wildcards.dataset]
    is_light = settings["training"]["task"] == "hidden_molecules"
    cores = workflow.is_main_process and workflow.local_exec and workflow.resource_settings.cores
    return min(settings["model_threads"], max(1, cores // 2) if is_light and cores else math.inf)


def in_parts(section, wanted):
    """A wildcard constraint for the atlases where several jobs share this work, or for the rest."""
    return datasets_where(lambda s: s["kind"] == "atlas" and (s[section]["jobs"] > 1) == wanted)


def per_stage(pattern):
    return given(STAGES, each(pattern, stage=atlas_stages))


def per_part(pattern, section):
    """Every job's file, where `<section>.jobs` jobs share the work."""
    return each(pattern, part=lambda dataset: range(setting(dataset, f"{section}.jobs")))


def per_training_seed(pattern):
    return each(pattern, seed=lambda dataset: setting(dataset, "controls.training_seeds"))


def network_models(wildcards):
    """A method that is known to need no model does not wait for one."""
    files = dict(
        model="results/{dataset}/model",
        retrained=per_training_seed("results/{dataset}/controls/seed{seed}/model"),
        gate="results/{dataset}/gate/accepted",
    )
    return {name: when(NETWORK_MODEL, each)(wildcards) for name, each in files.items()}


def network_step(name, *keys):
    """Params for a step that imports the file of `network.method` by its name."""

    def method_code(wildcards):
        method = setting(wildcards.dataset, "network.method")
        dotted = f"embryome.atlas.networks.methods.{method}"
        if read_module(dotted) is None:
            raise WorkflowError(
                f"Config: network.method: there is no {method!r}. docs/networks.md lists them."
            )
        return code_digest(dotted)

    return step(name, *keys, "inference", "device", "seed") | dict(method=method_code)


def libraries(wildcards):
    found = gene_set_libraries(wildcards.dataset)
    return {f"library_{name}": path for name, path in found.items()}


def known_network_source(wildcards):
    if has_source(wildcards.dataset, "known_network"):
        return {"listed": source_path(wildcards.dataset, "known_network")}
    return {"planted": f"results/{wildcards.dataset}/simulated/true_genes.tsv"}


# What needs each, and its figures. An entry with none is a panel of another figure.
OPTIONAL_ANALYSES = [
    (STAGES, "Perturbations (Figures 5 and S5, `mask.genes`)", "fig5 figS5"),
    (FACTORS, "Figure S5, C and D", ""),
    (GENE_SETS, "Figure 1's enrichment panel and its supplement", "fig1_terms"),
    (DOMAINS, "Figure 2", "fig2"),
    (CELL_TYPES, "Figure 3", "fig3"),
    (STAGES, "Figure 4 and regulatory influence", "fig4 influence"),
    (STAGES, "Modules, and what marks each stage", "modules"),
    (GENE_SETS, "Terms enriched in modules and in regulatory influence", ""),
    (WAIST, "Controls of the hourglass", "fig4_controls"),
    (DOMAINS, "Collective modes in the latent space", "latent_modes"),
]


FIGURE_NEEDS = {name: need for need, _, names in OPTIONAL_ANALYSES for name in names.split()}


@default_targets("atlas")
def atlas_targets(dataset):
    yield from ("validation.tsv", "tables/cells.tsv", "cell_embeddings.h5ad", "claims.tsv")
    yield from figures("qc", "training", "fig1")
    yield from source_record(dataset)
    for need, analysis, names in OPTIONAL_ANALYSES:
        if need.is_met(dataset):
            yield from figures(*names.split())
        else:
            yield Skipped(analysis, need.reason)
    if setting(dataset, "knockout"):
        yield from figures("knockouts")
    if setting(dataset, "mask.genes"):
        yield from (f"tables/gene_shifts/{stage}.tsv" for stage in atlas_stages(dataset))
