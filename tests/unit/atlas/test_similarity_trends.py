import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats
from scipy.spatial.distance import pdist

from embryome.atlas.similarity import trend_statistics
from embryome.atlas.similarity.cell_type_timing import compare_quartiles, timing_units
from embryome.atlas.similarity.count_similarity import CountSimilarity
from embryome.atlas.similarity.domain_trends import domain_trends
from embryome.atlas.similarity.slopes import theil_sen


def trends_of(series, resamples=500):
    rows = [(name, x, y) for name, values in series.items() for x, y in enumerate(values)]
    summary = pd.DataFrame(rows, columns=["name", "time_order", "median"]).assign(level="domain")
    trends, lines = domain_trends(summary, resamples=resamples, significance=0.05, seed=0)
    return trends.set_index("domain"), lines


@given(st.lists(st.integers(0, 9), min_size=2, max_size=15).filter(lambda x: len(set(x)) > 1))
def test_theil_sen_matches_scipy_also_with_repeated_points(x):
    x = np.array(x, float)
    y = np.random.default_rng(len(x)).normal(size=len(x))
    expected = stats.theilslopes(y, x, method="joint")
    assert theil_sen(x[None], y[None])[:, 0] == pytest.approx([expected.slope, expected.intercept])


def test_trends_get_their_sign_and_too_little_data_gets_none():
    x, noise = np.arange(10), np.random.default_rng(0).normal(0, 0.005, (3, 10))
    trends, lines = trends_of(
        {
            "up": 0.8 + 0.01 * x + noise[0],
            "down": 0.9 - 0.01 * x + noise[1],
            "flat": 0.8 + noise[2],
            "constant": np.ones(10),
            "four": [0.1, 0.2, 0.3, 0.4],
            "two": [0.1, np.nan, 0.9],
            "none": [np.nan],
        }
    )
    assert trends["verdict"].to_dict() == {
        "up": "rising",
        "down": "falling",
        **dict.fromkeys(["flat", "constant"], "no clear trend"),
        **dict.fromkeys(["four", "two", "none"], "too few time points"),
    }
    assert trends.loc["up", "slope_low"] < 0.01 < trends.loc["up", "slope_high"]
    assert trends.loc["four", "r_squared"] == pytest.approx(1)
    assert np.isnan(trends.loc["two", "slope"])
    up = lines[lines["domain"] == "up"]
    assert ((up["low"] < up["fitted"]) & (up["fitted"] < up["high"])).all()


def test_no_domain_gives_empty_tables():
    trends, lines = trends_of({})
    assert trends.empty
    assert lines.empty


def test_noise_is_rarely_called_a_trend():
    noise = np.random.default_rng(1).normal(size=(200, 10))
    trends, _ = trends_of(dict(enumerate(noise)), resamples=10)
    assert (trends["p"] < 0.05).mean() < 0.09
    assert (trends["verdict"] == "no clear trend").all()


def timing_of(rows):
    units = timing_units(pd.DataFrame(rows, columns=["cell_type", "time_order", "median"]))
    return compare_quartiles(units, significance=0.05).set_index("unit")


@pytest.mark.parametrize(("sign", "order"), [(-1, "later"), (1, "earlier")])
def test_timing_of_the_outer_quartiles(sign, order):
    tests = timing_of([(f"type{k}", k, 0.5 + sign * k / 100) for k in range(20)])
    assert (tests["verdict"] == f"low similarity is {order}").all()
    assert tests["p"].tolist() == pytest.approx([2 / 252] * 2)


def test_a_few_types_seen_many_times_are_still_a_few_types():
    tests = timing_of([(f"type{k}", t, 1 - t / 50 - k / 999) for k in range(3) for t in range(10)])
    assert tests["verdict"].tolist() == ["low similarity is later", "too few cell types"]


@pytest.mark.parametrize("rows", [[], [(f"type{k}", k, 0.9) for k in range(20)]])
def test_no_types_or_equal_ones_have_no_quartiles(rows):
    assert timing_of(rows)["p"].isna().all()


@pytest.mark.parametrize(
    ("developmental", "housekeeping", "expected"),
    [
        ([0, 1, 2, 3, 4, 5, 6], [0] * 7, {"PEAK": -2, "LEAD": 3, "STEADINESS": 0.5}),
        ([0, 1, 2, 3, 4, 5, 6], [6, 5, 4, 3, 2, 1, 0], {"LEAD": 0, "STEADINESS": -0.5}),
        ([0, 1, 2, 2, 5, 1, 0], [0] * 7, {"PEAK": 4}),
        ([0, 1, 2, 9], [0] * 4, {"PEAK": np.nan}),
    ],
)
def test_the_shapes_that_figure_1b_claims(developmental, housekeeping, expected):
    curves = {
        (kind, "go"): dict(enumerate(np.array(values, float)[:, None]))
        for kind, values in {
            trend_statistics.DEVELOPMENTAL: developmental,
            trend_statistics.HOUSEKEEPING: housekeeping,
        }.items()
    }
    found = trend_statistics.statistics(curves, peak=3, rng=np.random.default_rng(0))
    values = {name: resampled[0] for name, _, _, resampled in found}
    values = {name: values[getattr(trend_statistics, name)] for name in expected}
    assert values == pytest.approx(expected, nan_ok=True)


@given(st.integers(0, 1000), st.integers(1, 29))
def test_similarity_in_the_counts_equals_a_loop_over_pairs_in_any_blocks(seed, split):
    rng = np.random.default_rng(seed)
    counts, kept = 1 + rng.poisson(2, (30, 6)), np.arange(30) % 5 > 0
    cells = pd.DataFrame({"time": "t", "time_order": 0, "embryo": ["a", "b"] * 15})
    similarity = CountSimilarity(cells, kept, genes=6)
    for rows in (slice(0, split), slice(split, 30)):
        similarity.add(sparse.csr_matrix(counts[rows]), rows)
    for row in similarity.table().itertuples():
        own = np.log1p(counts[kept & (cells["embryo"] == row.embryo)])
        assert row.similarity == pytest.approx(1 - pdist(own, "cosine").mean(), abs=1e-5)
