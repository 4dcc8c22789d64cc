"""Whether the atlas analyses find what was planted, through a trained model, and nothing else."""

import numpy as np
import pandas as pd
from scipy import stats

from embryome.atlas.networks.degrees import fit_power_law
from embryome.tables import read_table

SEEDS = (1, 2, 3)
TRUTH = {
    "enrichment": "true_gene_sets",
    "domain_trends": "true_trends",
    "network_topology": None,
}


def run_design(snakemake, folder, tables, **simulate):
    """Each table over all seeds, joined to the truth about its rows."""
    base = {"extends": "simulated-atlas", "simulate": simulate}
    datasets = {f"seed{seed}": base | {"seed": seed} for seed in SEEDS}
    targets = [f"results/{name}/tables/{table}.tsv" for name in datasets for table in tables]
    snakemake(folder, *targets, config={"datasets": datasets})

    def read(name, table):
        found = read_table(folder / f"results/{name}/tables/{table}.tsv").assign(seed=name)
        truth = folder / f"results/{name}/simulated/{TRUTH[table]}.tsv"
        return found.merge(read_table(truth)) if TRUTH[table] else found

    return [pd.concat(read(name, table) for name in datasets) for table in tables]


def share(flags):
    return f"{flags.sum()} of {len(flags)}"


def record_enrichment(record, enrichment):
    enrichment["called"] = enrichment["fdr"] < 0.05
    for role, sets in enrichment.groupby("role"):
        record(f"{role} sets at the top", share(sets["called"] & (sets["nes"] > 0)))
        record(f"{role} sets at the bottom", share(sets["called"] & (sets["nes"] < 0)))
    called = enrichment[enrichment["called"]]
    record("random sets among the discoveries", share(called["role"] == "random"), "about 5%")


def record_trends(record, trends):
    trends["called"] = trends["verdict"].map({"rising": 1, "falling": -1}).fillna(0)
    planted, unplanted = trends[trends["direction"] != 0], trends[trends["direction"] == 0]
    record("planted trends with the right sign", share(planted["slope"] * planted["direction"] > 0))
    record("planted trends called", share(planted["called"] == planted["direction"]))
    record("planted trends called the wrong way", share(planted["called"] == -planted["direction"]))
    record("other domains called", share(unplanted["called"] != 0))


def record_networks(record, networks):
    cross = networks.pivot(index="seed", columns="stage", values="louvain_cross_module_weight")
    record("cross-module weight is lowest in the middle", share(cross.idxmin(axis=1) == "middle"))
    for stage, weights in cross.items():
        record(f"cross-module weight, {stage}", " ".join(f"{weight:.3f}" for weight in weights))


def test_atlas_example(snakemake, tmp_path, record):
    enrichment, trends, networks = run_design(snakemake, tmp_path, TRUTH)
    record_enrichment(record, enrichment)
    record_trends(record, trends)
    record_networks(record, networks)
    planted = enrichment[enrichment["role"] != "random"]
    assert planted.groupby("seed")["called"].any().all()
    assert enrichment.loc[enrichment["role"] == "random", "called"].mean() < 0.02
    assert (trends["called"] * trends["direction"] >= 0).all()


def test_atlas_balanced(snakemake, tmp_path, record):
    (trends,) = run_design(snakemake, tmp_path, ["domain_trends"], cell_imbalance=0)
    record_trends(record, trends)
    planted = trends[trends["direction"] != 0]
    assert (planted["slope"] * planted["direction"] > 0).all()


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
