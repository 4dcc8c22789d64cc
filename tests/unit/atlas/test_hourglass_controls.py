"""The hourglass's controls on a tiny simulated atlas, from counts to claims."""

from types import SimpleNamespace

import anndata
import numpy as np
import pandas as pd
import pytest

import embryome as em
from embryome.atlas.equal_depth import equal_depth
from embryome.atlas.networks import control_names as names
from embryome.atlas.networks.candidates import candidate_network
from embryome.atlas.networks.controls import control_networks
from embryome.atlas.networks.edges import edge_table
from embryome.atlas.networks.hourglass import hourglass_controls
from embryome.atlas.networks.known import known_edges, known_pairs, listed_edges, planted_edges
from embryome.atlas.networks.measures import control_measures
from embryome.atlas.networks.method import recipe_of
from embryome.atlas.networks.stage_topology import stage_topology
from embryome.atlas.stages import stage_cells
from embryome.claims.atlas_networks import network_claims
from embryome.claims.atlas_rows import with_replicate_caveat
from embryome.claims.verdicts import claims_table
from embryome.errors import InputError
from embryome.figures import hourglass_controls as figure
from embryome.inputs.atlas_cells import cell_table, read_annotations
from embryome.model.architecture import Architecture
from embryome.model.fitting import untrained_model
from embryome.replicates import NOT_RECORDED
from embryome.store.controls import read_networks, read_sample, write_networks, write_sample
from embryome.store.model import Bert
from simulated_atlases import STAGES, counts_of, make_atlas

SETTINGS = {
    "preset": "small",
    "device": "cpu",
    "stages": STAGES,
    "qc": {"min_genes": 10, "max_mitochondrial_percent": 100},
    "tokens": {"max_tokens": 24},
    "model": {"width": 16, "feed_forward": 16},
    "training": {"epochs": 1, "batch_size": 64},
    "gate": {"min_gain": None},
}
DESIGN = {"depth": None, "depth_quantile": 0.1, "cells_per_embryo": 1000}
DESIGN |= {"draws": 5, "permutations": 19, "seed": 0}
MEASURING = {"starts": 1, "min_tail": 1000, "seed": 0}


@pytest.fixture(scope="module")
def atlas():
    simulated = make_atlas(cells=600, genes=200, depth=3000, depth_imbalance=1)
    counts, genes = counts_of(simulated), simulated.genes["gene"].tolist()
    adata = anndata.AnnData(counts)
    adata.var_names = genes
    model = em.train(adata, **SETTINGS)
    tokens = model.tokenize(adata)
    start = untrained_model(tokens, Architecture.of(model.bert.config), model.settings)
    planted = planted_edges(simulated.genes.replace("", None), tokens.vocabulary)
    return SimpleNamespace(
        counts=counts,
        totals=np.ravel(counts.sum(axis=1)),
        genes=genes,
        cells=cell_table(simulated.cells.set_index("cell")[["embryo", "time"]], STAGES),
        tokens=tokens,
        settings=model.settings,
        trained=model.encoder(),
        untrained=Bert.of(start).encoder(device="cpu"),
        known=known_pairs(*planted, size=tokens.vocabulary.size),
    )


def thin(atlas, cells, **changes):
    blocks, options = [atlas.counts[:250], atlas.counts[250:]], DESIGN | changes
    return equal_depth(
        blocks, atlas.tokens, cells, totals=atlas.totals, genes=atlas.genes, **options
    )


def networks_of(atlas, thinned, retrained=(), method="denoised"):
    networks = control_networks(
        recipe_of(method),
        atlas.trained,
        atlas.tokens,
        thinned.tokens,
        thinned.sample,
        untrained=atlas.untrained,
        retrained=dict(retrained),
        seed=0,
        min_cells=20,
        **atlas.settings["attention"],
    )
    return list(networks)


@pytest.fixture(scope="module")
def uncontrolled(atlas):
    """Each stage's edges from all of its cells, and the table of their topology."""
    stages = stage_cells(atlas.tokens, atlas.cells["stage"].to_numpy(), STAGES)
    recipe = recipe_of("denoised")
    panel = recipe.shared_genes(atlas.tokens, stages.values(), min_cells=20, min_occurrences=1)
    method, edges, rows = recipe.build(atlas.trained, atlas.tokens), {}, []
    for stage, cells in stages.items():
        network = candidate_network(recipe, method, atlas.tokens, cells, panel)
        edges[stage] = edge_table(network, edges_per_gene=5)
        options = MEASURING | {"starts": 2, "hubs": 3}
        rows.append(stage_topology(edges[stage], network, stage=stage, **options).network)
    return SimpleNamespace(edges=edges, topology=pd.concat(rows).assign(method="denoised"))


@pytest.fixture(scope="module")
def thinned(atlas):
    return thin(atlas, atlas.cells)


@pytest.fixture(scope="module")
def networks(atlas, thinned):
    return networks_of(atlas, thinned)


@pytest.fixture(scope="module")
def measures(atlas, networks):
    return control_measures(enumerate(networks), atlas.known, **MEASURING)


def test_every_stage_of_a_draw_has_the_same_depth_cells_and_embryos(atlas, thinned, tmp_path):
    write_sample(thinned.sample, tmp_path / "sample.npz")
    sample, cells = read_sample(tmp_path / "sample.npz"), atlas.cells
    design = thinned.design.iloc[0]
    assert set(thinned.tokens.counts[sample.balanced.ravel()].sum(axis=1).A1) == {design["depth"]}
    assert (len(sample.balanced), len(sample.permuted)) == (5, 19)
    for draw in sample.balanced:
        for stage, rows in zip(STAGES, draw, strict=True):
            assert set(cells["stage"][rows]) == {stage}
            assert len(set(rows)) == design["cells_drawn"]
            assert cells["embryo"][rows].nunique() == design["embryos_drawn"]
    is_deep = atlas.tokens.kept & (atlas.totals >= design["depth"])
    np.testing.assert_array_equal(thinned.tokens.kept, is_deep)


def test_fish_numbered_at_each_time_point_are_drawn_as_those_with_names_of_their_own(
    atlas, tmp_path
):
    sheet = atlas.cells.set_index("cell").astype(str)
    numbers = sheet.groupby("time")["embryo"].transform(lambda fish: pd.factorize(fish)[0] + 1)
    sheet = sheet.assign(fish=numbers, name=sheet["time"] + "_" + numbers.astype(str))
    sheet[["time", "fish", "name"]].to_csv(tmp_path / "sheet.csv")
    files, found, embryos = {"counts": tmp_path / "x.csv", "sheet": tmp_path / "sheet.csv"}, {}, {}
    for key, embryo in {"own": "name", "joined": ["time", "fish"], "merged": "fish"}.items():
        columns = {"cell": "cell", "time": "time", "embryo": embryo}
        columns |= {"domain": None, "cell_type": None, "batch": None}
        cells = cell_table(read_annotations(sheet.index, columns, **files), STAGES)
        found[key], embryos[key] = thin(atlas, cells), cells["embryo"].nunique()
    assert embryos == {"own": 40, "joined": 40, "merged": 4}
    np.testing.assert_array_equal(found["joined"].sample.balanced, found["own"].sample.balanced)
    np.testing.assert_array_equal(found["joined"].sample.permuted, found["own"].sample.permuted)
    assert found["merged"].design.eval("embryos_shared > 0").all()


def test_the_figure_has_every_control_even_with_no_exponent(thinned, measures, uncontrolled):
    tables = hourglass_controls(measures, thinned.design, uncontrolled.topology, focus=1)
    axes = figure.draw(design=thinned.design, levels=tables.levels, waists=tables.waists).axes
    shown = [name for name in names.ORDER if name not in (names.UNTRAINED, names.RANK_PROXIMITY)]
    assert [label.get_text() for label in axes[4].get_yticklabels()] == shown
    assert "too small" in axes[7].texts[0].get_text().replace("\n", " ")


def by_degrees_alone(networks, known):
    """The mean precision that the configuration model expects, and its standard error.

    A gene points at another in proportion to its own out-degree and the other's in-degree, and
    never at itself. Pairs are taken as independent. Fixed degrees make them compete, so the error
    is on the high side.
    """
    means, variances = [], []
    for network in networks:
        linked = known[network.tokens][:, network.tokens].toarray()
        sent, received = (
            np.bincount(end, minlength=len(linked)) for end in (network.source, network.target)
        )
        chances = (np.outer(sent, received) / (sent.sum() - sent))[linked]
        scored = sent[linked.any(axis=1)].sum()
        means.append(chances.sum() / scored)
        variances.append(np.sum(chances * (1 - chances)) / scored**2)
    return np.mean(means), np.sqrt(np.sum(variances)) / len(networks)


def test_coexpression_finds_the_planted_edges_and_rewiring_does_not(atlas, networks, measures):
    means = measures.groupby("control")[["precision", "chance"]].mean()
    lift = means["precision"] / means["chance"]
    assert min(lift[names.COEXPRESSION], lift[names.BALANCED]) > 3 > lift[names.SHUFFLED]
    # Rewiring keeps the hubs, and so need not fall to `chance`, where every target is as likely.
    own = [network for network in networks if network.control == names.BALANCED]
    expected, error = by_degrees_alone(own, atlas.known)
    assert means.loc[names.REWIRED, "precision"] == pytest.approx(expected, abs=4 * error)

    # The same limit tells a network that holds the truth from its rewired self.
    truthful = [
        network._replace(control=names.BALANCED)
        for network in networks
        if network.control == names.COEXPRESSION
    ]
    expected, error = by_degrees_alone(truthful, atlas.known)
    found = control_measures(enumerate(truthful), atlas.known, **MEASURING)
    precision = found.groupby("control")["precision"].mean()
    assert precision[names.BALANCED] > expected + 4 * error
    assert precision[names.REWIRED] == pytest.approx(expected, abs=4 * error)


def test_the_number_of_jobs_changes_no_measure(atlas, networks, measures, tmp_path):
    write_networks(networks, tmp_path / "networks")
    share = read_networks(tmp_path / "networks", part=7, parts=10)
    part = control_measures(share, atlas.known, **MEASURING)
    assert len(part.merge(measures)) == len(part)
    assert names.REWIRED in set(part["control"])


@pytest.mark.parametrize(
    ("method", "artefact"), [("attention", names.RANK_PROXIMITY), ("blend", names.SHUFFLED)]
)
def test_a_method_with_a_model_has_its_own_controls_and_further_seeds(atlas, method, artefact):
    thinned = thin(atlas, atlas.cells, draws=1, permutations=1)
    networks = networks_of(atlas, thinned, {7: atlas.untrained}, method)
    weights = {network.control: network.weight for network in networks}
    assert weights.keys() & {names.RANK_PROXIMITY, names.SHUFFLED} == {artefact}
    assert np.array_equal(weights[f"{names.SEED} 7"], weights[names.UNTRAINED])
    assert not np.array_equal(weights[f"{names.SEED} 7"], weights[names.BALANCED])


def test_a_depth_that_a_stage_lacks_is_refused(atlas):
    with pytest.raises(InputError, match=r"controls\.depth: no cell of early, late, middle"):
        thin(atlas, atlas.cells, depth=10**6)


def test_a_users_network_is_matched_by_name_and_scores_the_exported_edges(atlas, uncontrolled):
    edges, vocabulary = uncontrolled.edges["late"], atlas.tokens.vocabulary
    listed = pd.DataFrame({"source": edges["target"], "target": edges["source"]}).map(str.upper)
    known = known_pairs(*listed_edges(listed, vocabulary, where="mine"), size=vocabulary.size)
    assert known_edges({"late": edges}, known, vocabulary)["precision"].tolist() == [1]
    with pytest.raises(InputError, match="known_network: no edge of mine"):
        listed_edges(pd.DataFrame({"source": ["SEPT2"], "target": "NA"}), vocabulary, where="mine")


def test_an_atlas_with_no_stages_is_thinned_and_says_why_its_claims_are_untested(atlas, thinned):
    bare = thin(atlas, cell_table(atlas.cells.set_index("cell")[["embryo", "time"]], {}))
    np.testing.assert_array_equal(bare.tokens.kept, thinned.tokens.kept)
    assert bare.design.empty
    claims = claims_table(network_claims({}, focus=0, margin=0.1))
    assert claims["control"].str.startswith("Not tested: ").all()
    assert set(claims["verdict"]) == {"not tested"}


def test_an_atlas_with_no_embryos_gets_values_but_no_interval_or_verdict(atlas, uncontrolled):
    cells, topology = atlas.cells.assign(embryo=NOT_RECORDED), uncontrolled.topology
    pooled = thin(atlas, cells)
    measures = control_measures(enumerate(networks_of(atlas, pooled)), None, **MEASURING)
    networks, levels, waists = hourglass_controls(measures, pooled.design, topology, focus=1)
    tables = {"networks": networks, "design": pooled.design, "topology": topology}
    claims = claims_table(with_replicate_caveat(network_claims(tables, focus=1, margin=0.1), cells))

    for table in (levels, waists, claims):
        assert table[["low", "high"]].isna().all(axis=None)
    assert names.PERMUTED not in set(waists["control"])
    tested = claims.dropna(subset="observed")
    assert set(tested["verdict"]) == {"underpowered"}
    assert tested["to_settle"].str.contains("columns.embryo").all()
    assert tested["claim"].str.startswith("Fig. 4A").any()
    assert tested["control"].str.contains("No embryo is recorded").all()
    assert not tested["control"].str.contains("P =").any()
