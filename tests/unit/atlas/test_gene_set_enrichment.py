import numpy as np
import pandas as pd
import pytest
from scipy import stats

from embryome.atlas.gene_sets import (
    count_matched,
    match_sets,
    of_testable_size,
    over_representation,
)
from embryome.atlas.similarity.enrichment import rank_enrichment
from embryome.atlas.similarity.term_categories import (
    category_of,
    leading_terms,
    top_terms_over_time,
)
from embryome.settings.defaults import dataset_settings

GENES = ["NA", "001", *(f"gene{index}" for index in range(598))]


@pytest.fixture(scope="module")
def planted():
    rng = np.random.default_rng(0)
    values = rng.normal(0.99, 0.001, 600)
    values[:25] += 0.0015
    values[25:50] -= 0.0015
    sets = {f"random {k}": rng.choice(600, 30, replace=False) for k in range(40)}
    return pd.Series(values, GENES), sets | {"high": np.arange(25), "low": np.arange(25, 50)}


def gsea(scores, sets, threads=1):
    rng = np.random.default_rng(0)
    table = rank_enrichment(scores, sets, permutations=500, threads=threads, rng=rng)
    return table.set_index("term")


def test_planted_sets_are_enriched_and_random_ones_are_not(planted):
    table = gsea(*planted)
    assert table.index[table["fdr"] < 0.05].tolist() == ["high", "low"]
    assert table.loc["high", "nes"] > 0 > table.loc["low", "nes"]
    assert set(table.loc["high", "leading_genes"].split(";")) <= set(GENES[:25])


def test_the_score_is_the_running_sum_of_centred_scores(planted):
    scores, sets = planted
    table = gsea(scores, sets)
    order = np.argsort(-scores.to_numpy())
    weights = np.abs(scores - scores.median()).to_numpy()[order]
    for term, members in sets.items():
        hit = np.isin(order, members)
        walk = np.cumsum(np.where(hit, weights / weights[hit].sum(), -1 / (~hit).sum()))
        assert table.loc[term, "es"] == pytest.approx(walk[np.abs(walk).argmax()], abs=1e-6)


def test_the_seed_decides_the_result_on_any_number_of_threads(planted):
    pd.testing.assert_frame_equal(gsea(*planted), gsea(*planted, threads=2))


def test_nothing_to_test_is_an_empty_table(planted):
    assert gsea(planted[0], {}).empty
    assert gsea(planted[0] * 0, planted[1]).empty
    assert over_representation(np.ones(600, bool), {}, genes=GENES).empty


def test_symbols_match_without_regard_to_case():
    library = {"a": ["SOX2", "sox2", "PAX6", "TBX6"], "b": ["other"], "c": ["na", "SOX2"]}
    sets = match_sets(library, ["sox2", "Pax6", "pax6", "NA", "actb"])
    assert {term: at.tolist() for term, at in sets.items()} == {
        "a": [0, 1, 2],
        "b": [],
        "c": [0, 3],
    }
    assert count_matched(sets) == 4
    assert list(of_testable_size(sets, n_genes=5, min_size=1, max_size=2)) == ["c"]


def test_over_representation_is_fishers_exact_test(planted):
    chosen = np.arange(600) < 30
    table = over_representation(chosen, planted[1], genes=GENES)
    assert table.loc[table["fdr"] < 0.05, "term"].iloc[0] == "high"
    for row in table.itertuples():
        inside = np.isin(np.arange(600), planted[1][row.term])
        counts = pd.crosstab(chosen, inside)
        assert row.p == pytest.approx(stats.fisher_exact(counts, alternative="greater").pvalue)


@pytest.mark.parametrize(
    ("term", "category"),
    [
        ("Heart Development (GO:0007507)", "developmental"),
        ("GOBP_DNA_REPAIR", "housekeeping"),
        ("DNA repair in development", None),
        ("immune response", None),
    ],
)
def test_categories(term, category):
    keywords = {"developmental": ["development"], "housekeeping": ["DNA repair"]}
    assert category_of(term, keywords) == category


def test_transcription_is_housekeeping_but_its_factors_are_not():
    keywords = dataset_settings("atlas")["enrichment"]["categories"]
    assert category_of("Transcription: general machinery", keywords) == "housekeeping"
    assert category_of("Transcription factor: homeodomain", keywords) is None


def test_the_top_terms_of_each_time_point_are_averaged():
    table = pd.DataFrame(
        {
            "library": "go",
            "category": ["dev", "dev", "dev", None] * 2,
            "term": list("abcd") * 2,
            "time": np.repeat(["t0", "t1"], 4),
            "time_order": np.repeat([0, 1], 4),
            "nes": [3, 1, -2, 9, -2, -3, 2.5, 9],
            "fdr": [0.01, 0.5, 0.01, 0, 0.01, 0.01, 0.2, 0],
        }
    )
    top = top_terms_over_time(table, top=2, fdr=0.05)
    assert top[["candidates", "significant", "mean_nes"]].to_numpy().tolist() == [
        [3, 1, 2],
        [3, 0, 0.25],
    ]
    assert leading_terms(table, top=2)["term"].tolist() == list("aacc")
