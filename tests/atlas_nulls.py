"""Atlases in which each claim is false, and others in which it is true.

A study yields (kind of claim, whether it is true, how that was arranged, its rows of claims).
"""

from dataclasses import dataclass, replace
from unittest import mock

import anndata
import numpy as np
import pandas as pd

from atlas_runs import Run
from embryome.atlas.networks import control_names as names
from embryome.atlas.networks.known import known_pairs, known_share
from embryome.claims import atlas_model, atlas_networks, atlas_perturbation
from embryome.inputs.atlas_cells import cell_table
from embryome.model import neighbours
from embryome.settings.defaults import dataset_settings
from embryome.simulate.atlas import CELL_NOISE, SimulatedAtlas, draw_cells
from simulated_atlases import DESIGN, STAGES, counts_of

LABELS = ["embryo", "time", "domain", "cell_type"]


def settings_of(seed, stages=STAGES, **changes):
    given = {"preset": "small", "device": "cpu", "stages": stages, "seed": seed}
    return dataset_settings("atlas", **given | changes)


def run_of(atlas, seed, models=(), **changes):
    if not models:  # then only the counts are read, and these tokens are the quickest to make
        changes = {"training": {"task": "masked_tokens"}, "tokens": {"max_tokens": 8}} | changes
    adata = anndata.AnnData(counts_of(atlas), obs=atlas.obs, var=atlas.var)
    cells = cell_table(atlas.cells.set_index("cell")[LABELS].astype(str), STAGES)
    return Run(adata, cells, settings_of(seed, **changes), list(models))


def new_fish(atlas, seed, **changes):
    """Another experiment on the same genes, which the same models can serve."""
    rng, settings = np.random.default_rng(seed), replace(atlas.settings, **changes)
    batches = settings.batch_effect * rng.standard_normal(atlas.by_embryo.shape, dtype=np.float32)
    cells = draw_cells(DESIGN, settings, rng)
    by_time, varies = atlas.by_time.copy(), atlas.by_time.any(axis=0)
    by_time[:, varies] = rng.permutation(by_time[:, varies], axis=1)
    effects = {"by_embryo": batches, "by_time": by_time}
    return replace(atlas, cells=cells, **effects, seed=int(rng.integers(2**63)))


@dataclass(frozen=True)
class RestrictedAtlas(SimulatedAtlas):
    """Some genes of each domain are shut off outside it, so their cells grow more alike."""

    silencing: np.ndarray  # time points x genes, in log units

    def log_rates(self, cells, rng):
        rates, (members, domain) = super().log_rates(cells, rng), self.members("domain")
        is_outside = cells["domain"].cat.codes.to_numpy()[:, None] != domain
        rates[:, members] -= is_outside * self.silencing[cells["time"].cat.codes][:, members]
        return rates


def restricted(atlas, rising, peaking):
    """The first genes are shut off more and more, and the others most at the fifth time point."""
    time, genes = np.arange(len(atlas.by_time))[:, None], atlas.genes["gene"]
    shapes = time / time.max(), np.exp(-0.5 * (time - 4) ** 2)
    depths = (
        shape * genes.isin(own).to_numpy()
        for shape, own in zip(shapes, (rising, peaking), strict=True)
    )
    return RestrictedAtlas(**vars(atlas), silencing=np.log(10) * sum(depths))


def diverging(atlas):
    """Every domain but the hematopoietic system changes as the lateral mesoderm does."""
    time, converges = atlas.cells["time"].cat.codes, atlas.cells["domain"] == "hematopoietic_system"
    variety = np.exp((2 * time / time.max() - 1) * np.where(converges, -1, 1))
    return replace(atlas, cells=atlas.cells.assign(variety=variety, noise=CELL_NOISE * variety))


def with_cross_talk(atlas, *by_stage):
    levels = {
        time: level
        for times, level in zip(STAGES.values(), by_stage, strict=True)
        for time in times
    }
    return replace(
        atlas, cells=atlas.cells.assign(cross_talk=atlas.cells["time"].map(levels).astype(float))
    )


def awakening(atlas):
    """A tenth of the genes is silent until the middle stage, and another until the late one."""
    by_time, times = atlas.by_time.copy(), atlas.cells["time"].cat.categories
    by_time[times.isin(STAGES["early"]), 0::10] = -30
    by_time[~times.isin(STAGES["late"]), 5::10] = -30
    return replace(atlas, by_time=by_time)


def library(developmental, housekeeping, rng, *, size=20):
    """Sets drawn from two pools of genes. Most are developmental, as in real libraries."""
    pools = {"development": (developmental, 60), "metabolic process": (housekeeping, 15)}
    return {
        f"{term} {number}": rng.choice(np.asarray(genes), size, replace=False).tolist()
        for term, (genes, count) in pools.items()
        for number in range(count)
    }


def renamed(names_in_use, rng):
    """Each gene's name, dealt to another gene."""
    return dict(zip(names_in_use, rng.permutation(np.asarray(names_in_use)), strict=True))


def with_times_permuted(run, seed):
    """Each embryo takes another's time point. A batch that spans several permutes its own.

    The embeddings and thinned counts of an embryo do not depend on its label, and are kept.
    """
    rng, cells, key = np.random.default_rng(seed), run.cells, ["embryo", "time_order"]
    units = cells[key].drop_duplicates(ignore_index=True)
    among = units["embryo"] if units["embryo"].duplicated().any() else np.zeros(len(units))
    units["new"] = units.groupby(among)["time_order"].transform(rng.permutation)
    times = cells.drop_duplicates("time").set_index("time_order")["time"]

    def moved(table):
        if "time_order" not in table:
            table = table.assign(time_order=table["time"].map(pd.Series(times.index, times)))
        order = table[key].merge(units, how="left")["new"].to_numpy()
        return table.assign(time_order=order, time=times[order].to_numpy())

    labels = moved(cells).set_index("cell").filter(LABELS)
    other = run.like(
        cells=cell_table(labels, run.settings["stages"]), settings=run.settings | {"seed": seed}
    )
    if "embedded" in vars(run):
        other.count_similarity = moved(run.count_similarity)
        other.embedded = [
            each._replace(
                cosines=[rows for _, rows in moved(pd.concat(each.cosines)).groupby("time_order")]
            )
            for each in run.embedded
        ]
    return other


def rows_with(claims, *words):
    return [claim for claim in claims if all(word in claim.claim for word in words)]


def scaled(table, column, factors):
    """Multiplies each stage's values."""
    return table.assign(**{column: table[column] * np.array(factors)[table["stage_order"]]})


# ---- Figures 1 to 3

RISE, PEAK = "Fig. 1B: developmental terms rise", "Fig. 1B: they peak near a time point"
LOWER, STABLE = "Fig. 1B: housekeeping terms are lower", "Fig. 1B: they stay stable"
CELLS, DOMAINS, TYPES = (
    "Fig. 1C: cell similarity falls",
    "Fig. 2: a domain's trend",
    "Fig. 3C: later types",
)
TERM_WORDS = {RISE: "rises over", PEAK: "peaks near", LOWER: "less enriched", STABLE: "stay stable"}


def term_rows(claims, kind, name=""):
    return rows_with(claims, "Fig. 1B", TERM_WORDS[kind], f"of {name} " * bool(name))


def trend_rows(claims):
    kinds = {CELLS: "Fig. 1C", DOMAINS: "Fig. 2", TYPES: "Fig. 3"}
    return {kind: rows_with(claims, figure) for kind, figure in kinds.items()}


# ---- Figure 4

WAISTS = {
    "modularity": "Fig. 4A: modularity falls later",
    "cross_module_weight": "Fig. 4B: cross-module weight dips",
    "clustering": "Fig. 4C: clustering dips",
    "alpha": "Fig. 4D: the exponent peaks",
    "stage_genes": "Fig. 4E: networks grow",
    "density_before_pruning": "Fig. 4G: networks get denser",
}
COMPARABLE, KNOWN = (
    "Fig. 4A: modularity is comparable",
    "Networks: more known edges than co-expression",
)


def network_rows(run, measure, measures=None):
    own = (atlas_networks.WAISTS | atlas_networks.GROWTH)[measure].claim
    return rows_with(run.network_claims(run.measures if measures is None else measures), own)


def flat_networks(run, how):
    """For a run whose stages do not differ."""
    claims = run.network_claims(run.measures)
    for measure, kind in WAISTS.items():
        yield (
            kind,
            False,
            how,
            rows_with(claims, (atlas_networks.WAISTS | atlas_networks.GROWTH)[measure].claim),
        )
    yield COMPARABLE, True, how, rows_with(claims, "comparable")
    # A change of exactly the margin, as a share of the two stages' mean.
    margin = run.settings["claims"]["comparable_within"]["modularity"]
    at_margin = scaled(run.measures, "modularity", [(2 - margin) / (2 + margin), 1, 1])
    rows = rows_with(run.network_claims(at_margin), "comparable")
    yield COMPARABLE, False, f"{how}, then a change of the margin", rows


def known_edges(run, known, nulls, alternatives, data):
    """With its names permuted a known network favours no method, until it is made to."""
    networks = run.networks([names.BALANCED, names.COEXPRESSION])
    measures, how = run.measured(networks), f"{data}, gene names permuted"

    def rows(pairs):
        scores = pd.DataFrame(
            {"control": each.control, "draw": each.draw, "stage_order": each.stage_order}
            | known_share(each.source, each.target, pairs[each.tokens][:, each.tokens])
            for each in networks
        )
        return rows_with(run.network_claims(measures.merge(scores)), "known edges")

    def permuted(seed):
        order = np.random.default_rng(seed).permutation(known.shape[0])
        return known[order][:, order]

    def edges_of(control):
        own = [each for each in networks if each.control == control]
        ends = np.hstack([each.tokens[[each.source, each.target]] for each in own])
        return known_pairs(*ends, size=known.shape[0])

    for seed in nulls:
        yield KNOWN, False, how, rows(permuted(seed))
    only_ours = np.array((edges_of(names.BALANCED) > edges_of(names.COEXPRESSION)).nonzero())
    for seed in alternatives:
        chosen = only_ours[:, np.random.default_rng(seed).random(only_ours.shape[1]) < 0.05]
        added = permuted(seed) + known_pairs(*chosen, size=known.shape[0])
        yield KNOWN, True, f"{how}, then a tenth of its own edges added", rows(added)


# ---- Figures 5 and S5

EXCESS, REDUCED = "Fig. 5A: hubs disrupt more", "Fig. 5A: the excess falls later"
SIMILAR, NO_PEAK = "Fig. 5A: the excess is similar before", "Fig. S5: no peak"


def with_planted(models, *, impact=(1, 1, 1), excess=(0, 0, 0)):
    """Scales each stage's impact, and adds to its excess a share of the mean impact."""

    def planted(table):
        table = scaled(table, "impact", impact)
        usual = table.groupby(["scheme", "size"])["impact"].transform("mean")
        return table.assign(excess=table["excess"] + usual * np.array(excess)[table["stage_order"]])

    return [
        own | {name: planted(own[name]) for name in atlas_perturbation.CONTROLS} for own in models
    ]


def with_stages_permuted(models, rng):
    table = models[0]["perturbation"]
    units = table[["embryo", "stage_order"]].drop_duplicates(ignore_index=True)
    among = units["embryo"] if units["embryo"].duplicated().any() else np.zeros(len(units))
    units["new"] = units.groupby(among)["stage_order"].transform(rng.permutation)

    def moved(table):
        return table.merge(units).assign(stage_order=lambda rows: rows["new"])

    return [
        own | {name: moved(own[name]) for name in atlas_perturbation.CONTROLS} for own in models
    ]


def unrelated_hubs(run, seeds, data):
    """The real networks, with their genes' names permuted, and new trials for each."""
    only_hubs = {"random_sizes": [], "enriched_genes": 1, "hits": [1], "repeats": 1}
    for seed in seeds:
        rng, edges = np.random.default_rng(seed), []
        for table in run.stage_edges:
            other = renamed(np.unique(table[["source", "target"]]), rng)
            ends = {end: table[end].map(other) for end in ("source", "target")}
            edges.append(table.assign(**ends))
        trials = run.like(settings=run.settings | {"seed": seed}).trials(edges, **only_hubs)
        hubs = run.perturbed(trials[trials["scheme"] == "hub"])
        claims, how = run.perturbation_claims(hubs), f"{data}, gene names permuted"
        yield EXCESS, False, how, rows_with(claims, "disrupt more")
        yield REDUCED, False, how, rows_with(claims, "lower after")
        claims = run.perturbation_claims(with_planted(hubs, excess=[0.5] * 3))
        yield EXCESS, True, f"{how}, then 0.5 added", rows_with(claims, "disrupt more")


def flat_perturbations(run, factors, nulls, alternatives, data):
    """The real trials, with the embryos dealt to the stages at random and an effect added."""

    def rows(models, words, **effects):
        return rows_with(run.perturbation_claims(with_planted(models, **effects)), words)

    whole, how = run.perturbed(run.trials(run.stage_edges, factors)), f"{data}, stages permuted"
    margin = run.settings["claims"]["comparable_within"]["perturbation"]
    for seed in nulls:
        flat = with_stages_permuted(whole[:1], np.random.default_rng(seed))
        yield REDUCED, False, how, rows(flat, "lower after")
        changed = rows(flat, "similar up to", excess=[margin, 0, 0])
        yield SIMILAR, False, f"{how}, then a change of the margin", changed
        share = (flat[0]["perturbation"]["stage_order"] == 1).mean()
        peaked = rows(flat, "no peak", impact=[1, 1 + margin / (1 - margin * share), 1])
        yield NO_PEAK, False, f"{how}, then a peak of the margin", peaked
    for seed in alternatives:
        flat = with_stages_permuted(whole, np.random.default_rng(seed))
        fallen = rows(flat, "lower after", excess=[0.5, 0.5, 0])
        yield REDUCED, True, f"{how}, then a fall of 0.5", fallen
        yield SIMILAR, True, how, rows(flat, "similar up to")
        yield NO_PEAK, True, how, rows(flat, "no peak")


# ---- The model

RIVAL, SHORTCUT = "Model: better than a low-rank model", "Model: more than the rank shortcut"
ACCURACY, OVERFIT = "Model: more accurate than the untrained model, or PCA", "Model: no overfitting"


def losses(run, seeds, data, *, lead):
    """The cells' real losses. Model and rival trade places in a random half of the embryos."""
    table, options = run.losses, {"resamples": run.settings["controls"]["resamples"]}
    is_low_rank = "low_rank_baseline_loss" in table
    kind, rival = (RIVAL, "low_rank") if is_low_rank else (SHORTCUT, "rank")
    claim_of = atlas_model.low_rank_claim if is_low_rank else atlas_model.shortcut_claim
    own, theirs = "validation_loss", f"{rival}_baseline_loss"
    margin, embryos = run.settings["claims"]["comparable_within"]["loss"], table["embryo"].unique()
    for seed in seeds:
        options["rng"] = rng = np.random.default_rng(seed)
        trades = table["embryo"].isin(embryos[rng.random(len(embryos)) < 0.5])
        gaps = table[theirs] - table[own]
        gaps -= np.average(gaps, weights=table["tokens"] * (table["set"] == "held out"))
        tied = table.assign(**{theirs: table[own] + gaps.mask(trades, -gaps)})
        how = f"{data}, the lead removed and each embryo's given a random sign"
        yield kind, False, how, [claim_of(tied, **options)]
        ahead = tied.assign(**{theirs: tied[theirs] + lead})
        if not is_low_rank:
            ahead["swapped_rank_baseline_loss"] = ahead[theirs]
        yield kind, True, f"{how}, then {lead} nats added", [claim_of(ahead, **options)]

        mixed = table.assign(set=table.groupby("embryo")["set"].transform(rng.permutation))
        overfit = mixed.assign(**{own: mixed[own] * (1 - margin * (mixed["set"] == "training"))})
        how = f"{data}, held-out and training cells permuted"
        for truth, each in {True: mixed, False: overfit}.items():
            row = atlas_model.overfitting_claim(each, margin=margin, is_pretrained=False, **options)
            yield OVERFIT, truth, how + ", then a gap of the margin" * (not truth), [row]


def accuracies(run, nulls, alternatives, data):
    """The model is no better on labels that mean nothing, and is than rivals that see less."""
    cells = run.cells[["embryo", "cell_type"]]

    def rows(each, labels, seed):
        each = each.like("embeddings", settings=run.settings | {"seed": seed})
        return rows_with(atlas_model.accuracy_claims(each.accuracy(labels)), "cell type")

    # PCA sees no label, so one fit serves every permutation.
    rng = np.random.default_rng(0)
    components = neighbours.principal_components(run.adata.X[run.tokens.kept], rng=rng)
    with mock.patch.object(neighbours, "principal_components", return_value=components):
        for seed in nulls:
            types = np.random.default_rng(seed).permutation(cells["cell_type"])
            shuffled = cells.assign(cell_type=types)
            yield ACCURACY, False, f"{data}, cell types permuted", rows(run, shuffled, seed)
    for seed in alternatives:
        few = run.adata.copy()
        few.X.data[:] = np.random.default_rng(seed).binomial(few.X.data.astype(int), 0.5)
        how = f"{data}, PCA sees half of the counts"
        yield ACCURACY, True, how, rows(run.like("embeddings", adata=few), cells, seed)
