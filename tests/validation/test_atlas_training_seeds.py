"""Whether the example's verdicts stay when only the seed changes."""

import pandas as pd
import pytest

import atlas_nulls as nulls
from atlas_runs import trained
from embryome.claims.atlas import atlas_claims
from embryome.claims.verdicts import NOT_SUPPORTED, NOT_TESTED, SUPPORTED
from embryome.simulate.atlas import AtlasSettings, simulate_atlas
from embryome.streams import stream
from simulated_atlases import DEFAULTS, DESIGN

SEEDS = range(5300, 5310)


@pytest.fixture(scope="module")
def example():
    return simulate_atlas(DESIGN, AtlasSettings(**DEFAULTS), rng=stream(0, "atlas.simulate"))


def verdicts_by_claim(claims, record):
    """Fails if any claim is both supported and not supported."""
    tested = claims[claims["verdict"] != NOT_TESTED]
    counts = pd.crosstab(tested["claim"], tested["verdict"])
    counts = counts.reindex(columns=sorted({*counts, SUPPORTED, NOT_SUPPORTED}), fill_value=0)
    for claim, row in counts.iterrows():
        record(claim, ", ".join(f"{n} {verdict}" for verdict, n in row.items() if n))
    assert not counts[[SUPPORTED, NOT_SUPPORTED]].all(axis=1).any()
    return counts


def test_the_hourglass_from_ten_seeds(example, record):
    """The default networks use no model, so a seed moves them by its thinning and its draws."""
    runs = (nulls.run_of(example, seed) for seed in SEEDS)
    claims = pd.DataFrame(claim for run in runs for claim in run.network_claims(run.measures))
    counts = verdicts_by_claim(claims, record)
    assert counts.filter(like="Cross-module weight", axis=0).to_numpy().max() >= 9


def test_the_other_claims_from_ten_training_seeds(example, record):
    """Each model is the run's own once, with the next two as those of its further seeds."""
    models = trained(nulls.run_of(example, 0).adata, SEEDS)
    run = nulls.run_of(example, 0, models)
    sets = dict(zip(example.gene_sets["term"], example.gene_sets["genes"], strict=True))
    factors = example.genes.loc[example.genes["transcription_factor"], "gene"]
    trends = run.trend_tables({"planted": sets})
    perturbed = run.perturbed(run.trials(run.stage_edges, factors))
    tables = [one | other for one, other in zip(trends, perturbed, strict=True)]
    in_counts = trends[0]["trends"].query("depth == 'counts'")

    def claims_of(index, model):
        alone = run.like(models=[model])
        alone.encoders = [run.encoders[index]]
        own = tables[index] | {
            "trends": pd.concat([tables[index]["trends"], in_counts]),
            "quality": model.quality.reset_index(),
            "losses": alone.losses,
            "accuracy": alone.accuracy(run.cells),
        }
        further = [tables[(index + step) % len(tables)] for step in (1, 2)]
        return atlas_claims([own, *further], run.settings)

    verdicts_by_claim(pd.concat([*map(claims_of, range(10), models)], ignore_index=True), record)
