"""How often each claim about an atlas is supported where it is false, and where it is true."""

from dataclasses import replace

import anndata
import numpy as np
import pandas as pd
import pytest

import atlas_nulls as nulls
from atlas_runs import Run, trained
from embryome.atlas.networks.known import known_pairs, listed_edges, planted_edges
from embryome.claims.verdicts import NOT_TESTED, SUPPORTED
from embryome.inputs.atlas_cells import cell_table
from embryome.inputs.gene_sets import read_gene_list, read_gene_sets
from simulated_atlases import make_atlas

# The methods were chosen on seeds under 1,000.
NULLS, ALTERNATIVES, MODELS = range(5000, 5040), range(5100, 5110), range(5200, 5203)
MOST_FALSE = 0.1
ZEBRAHUB = {"cells": 8000, "genes": 1600, "depth": 20000, "cross_talk": 0.5}
ZEBRAHUB |= {"cell_imbalance": 1, "depth_imbalance": 1}
SMALL = {"genes": 600, "depth": 2000}
# The worm's first stage reaches further than in the other tests, so that it has three batches.
WORM_STAGES = {
    "early": ["210-270", "270-330", "330-390"],
    "middle": ["390-450", "450-510"],
    "late": ["510-580", "580-650", "> 650"],
}
AMPHIOXUS_STAGES = {
    "early": ["B", "G3", "G4"],
    "middle": ["G5", "G6", "N0"],
    "late": ["N1", "N3", "L0"],
}


def tally(study, record):
    """Records every row's rate, and fails if a false claim is supported too often."""
    found = pd.DataFrame(
        (kind, truth, how, claim.claim, claim.verdict == SUPPORTED, claim.verdict != NOT_TESTED)
        for kind, truth, how, claims in study
        for claim in claims
    ).set_axis(["kind", "truth", "how", "claim", "supported", "tested"], axis=1)
    groups = found.groupby(["kind", "truth", "how", "claim"])
    rates = groups[["supported", "tested"]].sum().assign(runs=groups.size())
    rates = rates[rates["tested"] > 0].reset_index()
    for row in rates.itertuples():
        name = f"{row.kind} | {'true' if row.truth else 'false'} | {row.how} | {row.claim}"
        value = f"{row.supported} of {row.runs} ({row.tested} tested)"
        record(name, value, "" if row.truth else "at most 10%")
    false = rates[~rates["truth"]]
    assert len(rates)
    assert (false["supported"] <= MOST_FALSE * false["runs"]).all()
    return rates


@pytest.fixture(scope="module")
def genome():
    return make_atlas(MODELS[0], **SMALL)


@pytest.fixture(scope="module")
def simulated(genome):
    return nulls.run_of(genome, 0, trained(nulls.run_of(genome, 0).adata, MODELS))


@pytest.fixture(scope="module")
def worm(shared):
    adata = anndata.read_h5ad(shared / "data/worm/worm_embryo.h5ad")
    adata.var_names = adata.var["gene_short_name"].astype(str).to_numpy()
    adata = adata[:, ~adata.var_names.duplicated()].copy()
    adata.X = adata.X.tocsr()
    columns = {"batch": "embryo", "embryo.time.bin": "time", "cell.type": "cell_type"}
    labels = adata.obs[list(columns)].rename(columns=columns).astype(object)
    # The worm has no domains, so its three commonest types stand in for the paper's.
    types = labels["cell_type"].value_counts().index
    settings = nulls.settings_of(0, WORM_STAGES, claims=as_papers(types, peak_time="450-510"))
    cells = cell_table(labels.assign(domain=labels["cell_type"]), WORM_STAGES)
    return Run(adata, cells, settings, trained(adata, MODELS[:1]))


@pytest.fixture(scope="module")
def amphioxus(shared):
    """No embryo is recorded, so each stage's cells are dealt to four made-up ones."""
    rng, adata = (
        np.random.default_rng(0),
        anndata.read_h5ad(shared / "data/amphioxus/amphioxus.h5ad"),
    )
    chosen = adata.obs.reset_index().groupby("stage", observed=True).sample(240, random_state=rng)
    adata = adata[np.sort(chosen.index)].copy()
    adata.X = adata.X.tocsr()
    columns = {"stage": "time", "lineage": "domain", "cluster": "cell_type"}
    labels = adata.obs[list(columns)].rename(columns=columns).astype(str)
    labels["embryo"] = labels["time"] + "/" + rng.integers(4, size=len(labels)).astype(str)
    claims = as_papers(labels["domain"].value_counts().index, peak_time="G6")
    settings = nulls.settings_of(0, AMPHIOXUS_STAGES, claims=claims)
    return Run(adata, cell_table(labels, AMPHIOXUS_STAGES), settings, trained(adata, MODELS[:1]))


def as_papers(domains, *, peak_time):
    papers = ("lateral_mesoderm", "neural_crest", "hematopoietic_system")
    return {"domains": dict(zip(papers, domains, strict=False)), "peak_time": peak_time}


def test_enrichment_in_simulated_atlases(genome, simulated, record):
    genes = genome.genes.set_index("gene")["role"]
    of_domains, housekeeping = genes.index[genes == "domain"], genes.index[genes == "housekeeping"]
    rising, peaking = of_domains[::2], of_domains[1::2]
    pools = {
        "random": (genes.index, genes.index),
        "rising": (rising, housekeeping),
        "peaking": (peaking, housekeeping),
        "alike": (rising, rising),
    }

    def study(truth, seeds, models, kinds):
        for seed in seeds:
            atlas = nulls.restricted(nulls.new_fish(genome, seed), rising, peaking)
            run = nulls.run_of(atlas, seed, models, claims={"peak_time": "19hpf"})
            run.cells = run.cells.drop(columns=["domain", "cell_type"])
            rng = np.random.default_rng(seed)
            libraries = {name: nulls.library(*pools[name], rng, size=15) for name in kinds}
            claims = run.similarity_claims(run.trend_tables(libraries))
            for name, own in kinds.items():
                for kind in own:
                    yield (
                        kind,
                        truth,
                        f"simulated, {name} sets",
                        nulls.term_rows(claims, kind, name),
                    )

    false = {
        "random": nulls.TERM_WORDS,
        "rising": [nulls.PEAK],
        "alike": [nulls.STABLE, nulls.LOWER],
    }
    true = {"rising": [nulls.RISE, nulls.LOWER, nulls.STABLE], "peaking": [nulls.PEAK]}
    models = simulated.models
    tally(
        [*study(False, NULLS, models[:1], false), *study(True, ALTERNATIVES, models, true)], record
    )


def test_trends_in_simulated_atlases(genome, simulated, record):
    def rows(atlas, seed, models, truth, how):
        run = nulls.run_of(atlas, seed, models)
        for kind, own in nulls.trend_rows(run.similarity_claims(run.trend_tables({}))).items():
            yield kind, truth, f"simulated, {how}", own

    def study():
        for seed in NULLS:
            atlas = nulls.new_fish(genome, seed, domain_trend=0)
            yield from rows(atlas, seed, simulated.models[:1], False, "no trend")
        for seed in ALTERNATIVES:
            atlas = nulls.diverging(nulls.new_fish(genome, seed))
            yield from rows(atlas, seed, simulated.models, True, "the domains diverge")

    tally(study(), record)


def real_library(name, shared):
    if name == "worm":
        return read_gene_sets(shared / "data/worm/wormcat.gmt.gz")
    pairs = pd.read_csv(shared / "data/amphioxus/orthologs_zebrafish.csv.gz")
    own = dict(zip(pairs["zebrafish_name"], pairs["amph_id"], strict=True))
    sets = read_gene_sets(shared / "data/zebrafish/go_bp.gmt.gz")
    return {term: sorted({own[g] for g in genes if g in own}) for term, genes in sets.items()}


@pytest.mark.parametrize("name", ["worm", "amphioxus"])
def test_trends_in_real_atlases(name, shared, request, record):
    run, sets = request.getfixturevalue(name), real_library(name, shared)

    def study():
        genes = np.unique(np.concatenate([*sets.values()]))
        genes = genes[np.isin(genes, run.adata.var_names)]
        # One call serves several libraries, and each of these is a null of its own.
        for seeds in np.array_split(NULLS, 2):
            libraries = {}
            for seed in seeds:
                other = nulls.renamed(genes, np.random.default_rng(seed))
                libraries[str(seed)] = {
                    term: [other[g] for g in members if g in other]
                    for term, members in sets.items()
                }
            claims = run.similarity_claims(run.trend_tables(libraries))
            for kind in nulls.TERM_WORDS:
                rows = [row._replace(claim="") for row in nulls.term_rows(claims, kind)]
                yield kind, False, f"{name}, gene names permuted", rows
        for seed in NULLS:
            other = nulls.with_times_permuted(run, seed)
            for kind, rows in nulls.trend_rows(
                other.similarity_claims(other.trend_tables({}))
            ).items():
                yield kind, False, f"{name}, time points permuted", rows

    tally(study(), record)


def test_no_hourglass_in_simulated_atlases(record):
    fewer = {"cells": 6000, "genes": 600, "depth": 7500}  # as many counts for each gene

    def study():
        for seed in NULLS:
            run = nulls.run_of(make_atlas(seed, **ZEBRAHUB | fewer, hourglass=0), seed)
            for measure in (
                "cross_module_weight",
                "clustering",
                "alpha",
                "modularity",
                "stage_genes",
            ):
                rows = nulls.network_rows(run, measure)
                yield nulls.WAISTS[measure], False, "simulated, no hourglass", rows

    tally(study(), record)


@pytest.mark.parametrize("fold", [3, 7, 12])
def test_a_planted_hourglass(fold, record):
    def study():
        for seed in ALTERNATIVES:
            atlas = make_atlas(seed, **ZEBRAHUB, program_strength=np.log(fold))
            rows = nulls.network_rows(nulls.run_of(atlas, seed), "cross_module_weight")
            yield nulls.WAISTS["cross_module_weight"], True, f"simulated, {fold}-fold", rows

    assert tally(study(), record)["supported"].item() >= (9 if fold == 12 else 0)


def test_the_other_measures_where_they_are_planted(record):
    def study():
        for seed in ALTERNATIVES:
            atlas = make_atlas(seed)
            changed = {
                ("stage_genes", "genes wake up"): nulls.awakening(make_atlas(seed, **SMALL)),
                ("clustering", "cross-talk midway"): nulls.with_cross_talk(atlas, 0, 0.45, 0),
                ("modularity", "cross-talk late"): nulls.with_cross_talk(atlas, 0, 0, 0.45),
            }
            for (measure, how), each in changed.items():
                rows = nulls.network_rows(run := nulls.run_of(each, seed), measure)
                yield nulls.WAISTS[measure], True, f"simulated, {how}", rows
            peaked = nulls.scaled(run.measures, "alpha", [1, 1.5, 1])
            how = "simulated, the middle exponent raised by half"
            yield nulls.WAISTS["alpha"], True, how, nulls.network_rows(run, "alpha", peaked)

    tally(study(), record)


@pytest.mark.parametrize("name", ["worm", "amphioxus"])
def test_no_hourglass_in_real_atlases(name, request, record):
    run = request.getfixturevalue(name).like()  # without what other tests have embedded
    others = (nulls.with_times_permuted(run, seed) for seed in NULLS)
    how = f"{name}, time points permuted"
    tally((row for other in others for row in nulls.flat_networks(other, how)), record)


@pytest.mark.parametrize("name", ["simulated", "worm"])
def test_known_edges(name, genome, shared, request, record):
    run = request.getfixturevalue(name)
    vocabulary = run.tokens.vocabulary
    if name == "worm":
        edges = pd.read_csv(shared / "data/worm/wormnet.tsv.gz", sep="\t")
        ends = listed_edges(edges, vocabulary, where="WormNet")
    else:
        ends = planted_edges(genome.genes.replace("", None), vocabulary)
    known = known_pairs(*ends, size=vocabulary.size)
    tally(nulls.known_edges(run, known, NULLS, ALTERNATIVES, name), record)


def test_the_papers_task_and_attention(genome, record):
    """With few tokens, since attention takes their square."""
    options = {"training": {"task": "masked_tokens", "epochs": 3}, "tokens": {"max_tokens": 48}}
    models = trained(nulls.run_of(genome, 0).adata, MODELS[:1], gate={"min_gain": None}, **options)
    run = nulls.run_of(
        genome, 0, models, network={"method": "attention"}, controls={"draws": 6}, **options
    )

    def study():
        yield from nulls.losses(run, NULLS, "simulated", lead=0.2)
        for seed in NULLS:
            other, how = nulls.with_times_permuted(run, seed), "attention, time points permuted"
            yield from nulls.flat_networks(other, how)
            denser = nulls.scaled(other.measures, "density_before_pruning", [1, 1.2, 1.44])
            rows = nulls.network_rows(other, "density_before_pruning", denser)
            yield nulls.WAISTS["density_before_pruning"], True, f"{how}, then 20% a stage", rows

    tally(study(), record)


@pytest.mark.parametrize("name", ["simulated", "worm"])
def test_perturbations_by_stage(name, genome, shared, request, record):
    run = request.getfixturevalue(name)
    factors = genome.genes.loc[genome.genes["transcription_factor"], "gene"]
    if name == "worm":
        factors = read_gene_list(shared / "data/worm/factors.txt")
    tally(nulls.flat_perturbations(run, factors, NULLS, ALTERNATIVES, name), record)


@pytest.mark.parametrize("name", ["simulated", "worm"])
def test_hubs_of_unrelated_genes(name, request, record):
    run = request.getfixturevalue(name)
    tally(nulls.unrelated_hubs(replace(run, models=run.models[:1]), NULLS, name), record)


@pytest.mark.parametrize("name", ["simulated", "worm"])
def test_the_models_own_claims(name, request, record):
    run = request.getfixturevalue(name)
    losses = nulls.losses(run, NULLS, name, lead=0.02)
    tally([*losses, *nulls.accuracies(run, NULLS, ALTERNATIVES, name)], record)
