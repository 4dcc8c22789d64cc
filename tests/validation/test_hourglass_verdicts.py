"""Whether the verdict on the hourglass follows the truth, under Zebrahub's imbalance."""

import pandas as pd
import pytest

from embryome.atlas.networks.control_names import COEXPRESSION, EQUAL_CELLS, UNCONTROLLED
from embryome.claims.atlas_networks import WAISTS, network_claims
from embryome.claims.verdicts import SUPPORTED
from embryome.tables import read_table

# The design was chosen on seeds from 100.
SEEDS = {"planted": range(11, 21), "no hourglass": range(1, 11)}
SIMULATION = {
    "cells": 8000,
    "genes": 1600,
    "depth": 20000,
    "cell_imbalance": 1,
    "depth_imbalance": 1,
    "program_strength": 3.5,
    "cross_talk": 0.5,
}
DATASET = {"extends": "simulated-atlas", "training": {"epochs": 3}, "topology": {"starts": 5}}
TABLES = {
    "design": "control_design",
    "topology": "network_topology",
    "networks": "control_networks",
    "waists": "control_waists",
}


def judge(snakemake, folder, seed, *, hourglass):
    """For each measure, the verdict and what the simpler procedures would have said."""
    simulate = SIMULATION | {"hourglass": hourglass}
    config = {"datasets": {"atlas": DATASET | {"seed": seed, "simulate": simulate}}}
    paths = {name: f"results/atlas/tables/{table}.tsv" for name, table in TABLES.items()}
    snakemake(folder, *paths.values(), config=config)
    tables = {name: read_table(folder / path) for name, path in paths.items()}
    claims = network_claims(tables, focus=1, margin=0.1)
    by_text = {claim.claim: claim for claim in claims}
    waists = tables["waists"].set_index(["measure", "control"])
    for measure, claim in WAISTS.items():
        yield {
            "measure": measure,
            "gap": by_text[claim.claim].observed,
            "supported": by_text[claim.claim].verdict == SUPPORTED,
            "seen by the paper's procedure": waists.loc[(measure, UNCONTROLLED), "value"] > 0,
            "interval above zero with equal cells alone": waists.loc[(measure, EQUAL_CELLS), "low"]
            > 0,
            "interval above zero with co-expression": waists.loc[(measure, COEXPRESSION), "low"]
            > 0,
        }


@pytest.mark.parametrize("truth", SEEDS)
def test_hourglass_verdicts(truth, snakemake, tmp_path, record):
    is_planted = truth == "planted"
    found = pd.DataFrame(
        row
        for seed in SEEDS[truth]
        for row in judge(snakemake, tmp_path / str(seed), seed, hourglass=int(is_planted))
    )
    for measure, rows in found.groupby("measure", sort=False):
        record(f"{measure}, gaps", " ".join(f"{gap:.3f}" for gap in rows["gap"]))
        for outcome, count in rows.select_dtypes(bool).sum().items():
            is_judged = (measure, outcome) == ("cross_module_weight", "supported")
            target = ("at least 8" if is_planted else "at most 1") * is_judged
            record(f"{measure}, {outcome}", f"{count} of {len(rows)}", target)
    supported = found.loc[found["measure"] == "cross_module_weight", "supported"].sum()
    assert supported >= 8 if is_planted else supported <= 1
