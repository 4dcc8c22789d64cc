"""Modules are matched, named and measured as they were planted, and noise gives nothing."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from embryome.atlas.modules.activity import programme_activity
from embryome.atlas.modules.markers import stage_markers
from embryome.atlas.modules.matching import KEY, follow, module_links
from embryome.atlas.modules.naming import module_terms
from embryome.atlas.modules.pooled import Pools
from embryome.atlas.modules.tables import describe_modules
from embryome.figures.catalogue import ATLAS
from embryome.figures.page import draw_figure
from embryome.replicates import NOT_RECORDED
from embryome.tables import write_table
from simulated_atlases import counts_of, make_atlas

STAGES = {
    "01": ["10hpf", "12hpf", "14hpf"],
    "02": ["16hpf", "19hpf", "24hpf"],
    "NA": ["2dpf", "3dpf", "5dpf", "10dpf"],
}
STAGE_OF = {time: stage for stage, times in STAGES.items() for time in times}
ENRICHMENT = {"min_size": 8, "max_size": 500, "fdr": 0.05}


def members_of(**stages):
    rows = [
        (stage, f"g{gene}", module + 1)
        for stage, modules in stages.items()
        for module, genes in enumerate(modules)
        for gene in genes
    ]
    return pd.DataFrame(rows, columns=["stage", "gene", "module"])


def history(members):
    stages = members["stage"].unique().tolist()
    modules = members.groupby(KEY, sort=False).size().reset_index(name="genes")
    return follow(modules.assign(stability=1), module_links(members, stages), stages)


def pools_of(counts, cells):
    counts = sparse.csr_matrix(counts)
    return Pools.of_cells([counts[:70], counts[70:]], cells, np.ones(len(cells), bool))


@pytest.fixture(scope="module")
def atlas():
    return make_atlas(cells=2000, genes=600)


@pytest.fixture(scope="module")
def counts(atlas):
    return counts_of(atlas)


@pytest.fixture(scope="module")
def cells(atlas):
    labels = atlas.cells[["embryo", "time", "cell_type"]].astype(str)
    return labels.assign(
        time_order=atlas.cells["time"].cat.codes, stage=labels["time"].map(STAGE_OF)
    )


@pytest.fixture(scope="module")
def planted(atlas):
    """The simulator's programs as modules, each a star around its first gene."""
    genes = atlas.genes[atlas.genes["role"].isin(["module", "domain", "wave"])]
    members, networks = [], {}
    for seed, (stage, times) in enumerate(STAGES.items()):
        own = genes[(genes["role"] != "wave") | genes["program"].isin(times)]
        numbers = np.random.default_rng(seed).permutation(100) + 1
        module = numbers[pd.factorize(own["program"])[0]]
        members.append(own[["gene"]].assign(stage=stage, module=module, stability=0.9))
        hubs = own.groupby("program")["gene"].transform("first")
        edges = pd.DataFrame({"source": own["gene"], "target": hubs, "weight": 1.0})
        networks[stage] = edges[edges["source"] != edges["target"]]
    return pd.concat(members, ignore_index=True), networks


@pytest.fixture(scope="module")
def describe(atlas, counts, cells, planted):
    sets = dict(zip(atlas.gene_sets["term"], atlas.gene_sets["genes"], strict=True))
    factors = atlas.genes["gene"][atlas.genes["transcription_factor"]].tolist()

    def describe(members=planted[0], networks=planted[1], cells=cells, annotated=True):
        return describe_modules(
            members,
            networks,
            pools_of(counts, cells),
            atlas.genes[["gene"]].assign(kept=True),
            libraries={"planted": sets} if annotated else {},
            factors=factors * annotated,
            enrichment=ENRICHMENT,
            seed=0,
        )

    return describe


@pytest.fixture(scope="module")
def tables(describe):
    return describe()


def drawn(tables, folder, stages=STAGES):
    files = {name: [folder / name] for name in ATLAS["modules"].tables}
    for name, (path,) in files.items():
        write_table(tables[name], path)
    style = {"font_size": 7, "dpi": 50}
    return draw_figure("modules", files, figures=style, simulated=False, stages=stages)


def drawn_text(*arguments):
    return [text.get_text() for axes in drawn(*arguments).axes for text in axes.texts]


def test_each_planted_event_is_named():
    stays, splits, first, second = range(40), range(40, 100), range(100, 140), range(140, 160)
    found = history(
        members_of(
            a=[stays, splits, first, second, range(160, 190)],
            b=[range(200, 230), [*first, *second], splits[:40], splits[40:], stays],
        )
    )
    a, b = found[:5], found[5:]
    assert a["fate"].tolist() == ["persists", "splits", "merges", "merges", "fades"]
    assert b["origin"].tolist() == ["appears", "merges", "splits", "splits", "persists"]
    assert a["origin"].isna().all()
    assert b["fate"].isna().all()
    # The larger part of a split or a merger carries the programme on.
    assert a["programme"].iloc[[0, 1, 2]].tolist() == b["programme"].iloc[[4, 2, 1]].tolist()
    assert found["programme"].nunique() == 7


def test_unrelated_modules_are_neither_linked_nor_named():
    linked = named = 0
    for rng in map(np.random.default_rng, range(20)):
        cuts = [5, 10, 20, 40, 80, 160, 400]
        members = members_of(**{stage: np.split(rng.permutation(800), cuts) for stage in "ab"})
        linked += len(module_links(members, ["a", "b"])) > 0
        sets = {f"t{n}": [f"g{gene}" for gene in rng.choice(800, 30)] for n in range(30)}
        named += len(module_terms(members[:800], {"l": sets}, among=[], **ENRICHMENT)) > 0
    assert linked <= 1
    assert named <= 2


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.sets(st.integers(1, 199), max_size=6), min_size=3, max_size=3))
def test_a_programme_has_one_module_at_each_of_a_run_of_stages(cuts):
    parts = [np.split(np.arange(200), sorted(each)) for each in cuts]
    found = history(members_of(**dict(zip("abc", parts, strict=True))))
    assert all(run in "abc" for run in found.groupby("programme")["stage"].sum())


def test_planted_modules_persist_under_their_terms_and_factors(atlas, tables):
    programmes = tables["programmes"].set_index("name")
    for row in atlas.gene_sets.query("role == 'module'").itertuples():
        found = programmes.loc[row.term]
        assert (found["first_stage"], found["last_stage"], found["genes"]) == ("01", "NA", 20)
        assert found["factors"] == found["leading_genes"].split(";")[0] == row.genes[0]


def test_activity_peaks_where_it_was_planted(atlas, tables):
    activity = tables["activity"]
    peaks = activity.loc[activity.groupby(["level", "programme"])["activity"].idxmax()]
    genes = tables["genes"].merge(atlas.genes).drop_duplicates("programme")
    found = genes.merge(peaks, on="programme")
    waves = found.query("role == 'wave' and level == 'time'")
    domains = found.query("role == 'domain' and level == 'cell_type'")
    assert len(waves) == len(domains) == 10
    assert waves["name"].tolist() == waves["program"].tolist()
    assert domains["name"].str[:-2].tolist() == domains["program"].tolist()


def test_waves_mark_their_stage_and_steady_modules_none(atlas, tables):
    marks = tables["markers"].query("marks == 'yes'")
    genes = marks.merge(atlas.genes, left_on="name", right_on="gene")
    assert "module" not in set(genes["role"])
    for time in ("12hpf", "19hpf", "5dpf"):
        wave = atlas.genes.query("program == @time")["gene"]
        stages = genes["stage"][genes["gene"].isin(wave)]
        assert len(stages) > len(wave) / 2
        assert set(stages) == {STAGE_OF[time]}
        home = tables["genes"].set_index("gene")["programme"][wave.iloc[0]]
        whole = marks[(marks["kind"] == "programme") & (marks["programme"] == home)]
        assert whole["stage"].tolist() == [STAGE_OF[time]]


@pytest.mark.parametrize("unit", ["embryo", "cell"])
def test_permuted_stages_have_no_markers(atlas, counts, cells, unit):
    units = pd.factorize(cells["embryo"])[0] if unit == "embryo" else np.arange(len(cells))
    alarms = 0
    for rng in map(np.random.default_rng, range(10)):
        stages = rng.permutation(np.resize(list("abbcccc"), units.max() + 1))[units]
        pools = pools_of(counts, cells.drop(columns="cell_type").assign(stage=stages))
        alarms += (stage_markers(pools, atlas.genes["gene"].tolist())["fdr"] < 0.05).any()
    assert alarms <= 1


def twelve_embryos(rng, *, fold=1.0):
    """The late stage is sequenced a twentieth as deeply, and its first gene is `fold` as high."""
    embryo = np.repeat(np.arange(12), 40)
    is_late = embryo >= 6
    rates = np.geomspace(0.02, 20, 400)[::-1] * rng.lognormal(0, 0.3, (12, 400))
    rates[6:, 0] *= fold
    counts = rng.poisson(rates[embryo] * np.where(is_late, 0.05, 1)[:, None])
    stage = np.where(is_late, "late", "early")
    cells = pd.DataFrame({"embryo": embryo, "stage": stage, "time": stage, "time_order": is_late})
    return pools_of(counts, cells)


def test_depth_makes_no_marker_and_a_planted_effect_has_its_size():
    found = stage_markers(twelve_embryos(np.random.default_rng(0), fold=8), list(range(400)))
    (marker,) = found[found["marks"] == "yes"].itertuples()
    assert (marker.name, marker.stage) == (0, "late")
    assert marker.low < np.log2(8 / (1 + 7 * 0.0172)) < marker.high  # the gene's own share grows


def test_intervals_cover_the_true_activity_at_either_depth():
    pools = twelve_embryos(np.random.default_rng(1))
    found = programme_activity(pools)
    shares = pools.counts.toarray() / pools.labels[["molecules"]].to_numpy()
    rates = np.geomspace(0.02, 20, 400)[::-1]
    truth = np.tile(rates / rates.sum() / shares.mean(axis=0), 2)
    covered = (found["low"] < truth) & (truth < found["high"])
    coverage = covered.groupby(found["name"]).mean()
    assert coverage["early"] == pytest.approx(0.95, abs=0.03)
    assert coverage["late"] > 0.92  # with a handful of molecules, intervals err on the wide side


@pytest.mark.parametrize("embryos", [1, 2])
def test_too_few_embryos_earn_effects_and_no_test(describe, cells, embryos):
    names = np.resize([NOT_RECORDED, "other"][:embryos], len(cells))
    tables = describe(cells=cells.assign(embryo=names))
    assert tables["activity"][["low", "high"]].isna().all(axis=None)
    assert tables["markers"][["low", "high", "p", "fdr"]].isna().all(axis=None)
    assert set(tables["markers"]["marks"]) == {"not tested"}
    assert tables["markers"]["effect"].max() > 2


def test_the_discs_of_the_picture_do_not_overlap(tables):
    for _, genes in tables["genes"].groupby("stage"):
        points = genes["x"] + 1j * genes["y"]
        centres = points.groupby(genes["module"]).mean()
        nearest = np.abs(points.to_numpy()[:, None] - centres.to_numpy()).argmin(axis=1)
        assert (centres.index[nearest] == genes["module"]).mean() > 0.95


def test_the_figure_names_the_programmes(tables, tmp_path):
    assert {"module 1 signaling pathway", "gastrulation"} <= {*drawn_text(tables, tmp_path)}


def test_one_stage_without_annotation_is_named_by_genes(describe, cells, planted, tmp_path):
    members, networks = planted
    plain = cells.drop(columns="cell_type").assign(stage="01")
    tables = describe(members, {"01": networks["01"]}, plain, annotated=False)
    assert tables["markers"].empty
    assert "tf14, gene15, gene16" in drawn_text(tables, tmp_path, {"01": []})


def test_the_figure_says_which_stages_could_not_be_tested(describe, cells, tmp_path):
    embryos = cells["embryo"].mask(cells["stage"] == "01", "one batch")
    axes = drawn(describe(cells=cells.assign(embryo=embryos)), tmp_path).axes
    (history,) = [each for each in axes if each.get_title() == "Stage"]
    assert [tick.get_text() for tick in history.get_xticklabels()] == ["01 (no test)", "02", "NA"]


@pytest.mark.parametrize("empty", [["02"], list(STAGES)])
def test_stages_without_modules_say_so(describe, planted, empty, tmp_path):
    members, networks = planted
    networks = {stage: edges[:0] if stage in empty else edges for stage, edges in networks.items()}
    tables = describe(members[~members["stage"].isin(empty)], networks)
    assert tables["links"].empty
    assert (tables["markers"]["marks"] == "yes").any()
    assert any("module." in text for text in drawn_text(tables, tmp_path))
