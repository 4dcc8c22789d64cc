"""Whether the atlas analyses find what was planted, through a trained model, and nothing else."""

import numpy as np
import pandas as pd
from scipy import stats

from embryome.atlas.networks.degrees import fit_power_law
from embryome.tables import read_table


def share(flags):
    return f"{flags.sum()} of {len(flags)}"


def test_gene_sets_in_the_example(snakemake, tmp_path, record):
    snakemake(tmp_path, "results/simulated-atlas/tables/enrichment.tsv")
    results = tmp_path / "results/simulated-atlas"
    truth = read_table(results / "simulated/true_gene_sets.tsv")
    enrichment = read_table(results / "tables/enrichment.tsv").merge(truth)
    enrichment["called"] = enrichment["fdr"] < 0.05
    for role, sets in enrichment.groupby("role"):
        record(f"{role} sets at the top", share(sets["called"] & (sets["nes"] > 0)))
        record(f"{role} sets at the bottom", share(sets["called"] & (sets["nes"] < 0)))
    is_false = enrichment.loc[enrichment["called"], "role"] == "random"
    record("random sets among the discoveries", share(is_false), "about 5%, and at most 10%")
    assert is_false.mean() <= 0.1


def test_power_law_exponent(record):
    draws = [stats.zipf.rvs(4, size=5000, random_state=seed) for seed in range(100)]
    fits = pd.DataFrame(fit_power_law(degrees, min_tail=50) for degrees in draws)
    record("mean exponent", f"{fits['alpha'].mean():.3f}", 4)
    record("SD of the exponent", f"{fits['alpha'].std():.3f}")
    covered = np.abs(fits["alpha"] - 4) < 1.96 * fits["alpha_error"]
    record("95% intervals that hold 4", share(covered), "95 of 100")
    record(
        "a lognormal fits better", share(fits["verdict"] == "a lognormal fits better"), "under 5"
    )
    assert abs(fits["alpha"].mean() - 4) < 0.05
    assert covered.mean() >= 0.85
