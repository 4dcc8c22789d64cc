"""`embryome plan`, on small simulated datasets."""

import re


def test_it_says_what_is_left_out_and_what_it_takes_and_trains_nothing(snakemake, tmp_path):
    atlas = {"extends": "simulated-atlas", "simulate": {"cells": 1200, "genes": 600}}
    datasets = {
        "quick": atlas | {"columns": {"cell_type": None}},
        "slow": atlas | {"training": {"epochs": 100_000}},
    }
    for _ in range(2):  # it speaks again, though nothing has changed
        printed = snakemake(tmp_path, "plan", config={"datasets": datasets}, command="embryome")
        assert "[quick] It will leave out Figure 3: The config names no" in printed
        assert re.search(r"\[quick\].* 1,200 cells x 600 genes .* about \d minute", printed)
        assert re.search(r"\[slow\].* about [\d.]+ hours", printed)
    assert not list(tmp_path.glob("results/*/model"))
