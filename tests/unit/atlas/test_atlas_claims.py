"""From a trained model to the table of claims, on atlases that lack some of the labels."""

import pytest

from atlas_runs import Run
from embryome.atlas.similarity.domain_trends import domain_trends
from embryome.atlas.similarity.gene_similarity import filters_for, gene_similarity
from embryome.claims.atlas import atlas_claims
from embryome.claims.atlas_model import accuracy_claims
from embryome.inputs.atlas_cells import cell_table
from embryome.replicates import NOT_RECORDED
from embryome.report.overview import overview
from embryome.report.run_record import skipped_analyses
from embryome.settings.defaults import dataset_settings
from tiny_atlas import SETTINGS, tiny_atlas, tiny_model

OPTIONS = dataset_settings(
    "atlas",
    **SETTINGS,
    similarity={"min_embryos": 2, "more_cells_than": 2, "min_genes": 3},
    controls={"resamples": 100, "accuracy_cells": 200},
)


def labels(*columns):
    return cell_table(tiny_atlas().obs[["embryo", "time", *columns]], {})


def tables_of(cells):
    """Those that every atlas has."""
    run = Run(tiny_atlas(), cells, OPTIONS, [tiny_model()])
    filters = filters_for(OPTIONS["similarity"], run.tokens.vocabulary)
    return {
        "cells": cells,
        "trends": run.trend_tables({})[0]["trends"],
        "quality": tiny_model().quality.reset_index(),
        "losses": run.losses,
        "accuracy": run.accuracy(cells),
        "summary": gene_similarity(run.embedded[0].cosines, cells, **filters).summary,
    }


def claims_of(tables):
    return atlas_claims([tables], OPTIONS)


@pytest.fixture(scope="module")
def pooled_tables():
    return tables_of(labels("domain").assign(embryo=NOT_RECORDED))


def test_an_atlas_with_no_stages_sets_or_labels_says_why_a_claim_is_untested():
    claims = claims_of(tables_of(labels()))
    untested = claims[claims["observed"].isna()]
    assert (len(claims), claims["claim"].nunique(), len(untested)) == (31, 31, 26)
    assert claims["claim"][0].startswith("Model: It predicts hidden molecules better than")
    assert untested["control"].str.startswith("Not tested: ").all()
    assert set(untested["verdict"]) == {"not tested"}
    assert claims["claim"].str.startswith("Model").is_monotonic_decreasing
    assert claims.drop(untested.index)["rests_on"].str.contains("cells, .* embryos").all()
    assert ((claims["verdict"] == "underpowered") == (claims["to_settle"] != "")).all()
    assert claims.drop(untested.index).eval("low <= observed <= high").all()


def test_an_atlas_with_no_embryos_gets_values_but_no_interval_or_verdict(pooled_tables):
    claims = claims_of(pooled_tables)
    for table in (pooled_tables["trends"], pooled_tables["accuracy"], claims):
        assert table.filter(regex="low|high").isna().all(axis=None)
    assert pooled_tables["summary"].query("level == 'time'")["median"].notna().all()
    tested = claims.dropna(subset="observed").set_index("claim")["control"]
    assert set(claims["verdict"]) == {"underpowered", "not tested"}
    assert {text.partition(":")[0] for text in tested.index} >= {"Fig. 1C", "Model"}
    assert tested.str.contains("No embryo is recorded").all()
    assert not tested.str.contains("P =").any()
    assert (
        tested.filter(regex="predicts? (cell type|time|domain)")
        .str.contains("held-out cells")
        .tolist()
        == [True] * 4
    )


def test_the_overview_opens_by_saying_that_no_embryo_is_recorded(pooled_tables):
    stages = {"early": ["10hpf"], "middle": ["16hpf"], "late": ["2dpf"]}
    cells, settings = pooled_tables["cells"], OPTIONS | {"stages": stages}
    skipped = skipped_analyses([], cells, settings)
    assert skipped["analysis"].str.contains("Intervals over embryos").any()
    page = overview("atlas", claims_of(pooled_tables), skipped, cells, simulated=True)
    assert "No embryo is recorded" in page.partition("<table")[0]


def test_the_controls_resample_the_slopes_that_figure_2_draws(pooled_tables):
    drawn, _ = domain_trends(pooled_tables["summary"], significance=0.05, resamples=100, seed=0)
    drawn = drawn.set_index("domain")["slope"].dropna()
    rows = pooled_tables["trends"].query("statistic == 'slope of domain' and depth == 'equal'")
    assert len(drawn) > 1
    assert rows.set_index("name")["value"].dropna().to_dict() == pytest.approx(drawn.to_dict())


def test_with_one_embryo_at_each_time_point_predicting_time_is_not_tested():
    cells = labels("domain").assign(embryo=lambda table: table["time"])
    accuracy = Run(tiny_atlas(), cells, OPTIONS, [tiny_model()]).accuracy(cells)
    verdicts = {claim.claim: claim.verdict for claim in accuracy_claims(accuracy)}
    assert verdicts["Model: Its embeddings predict time better than PCA."] == "not tested"
    assert verdicts["Model: Its embeddings predict domain better than PCA."] != "not tested"
