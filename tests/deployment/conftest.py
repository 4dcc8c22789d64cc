"""Runs the whole example in other ways, and compares each with a plain local run."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

PROJECT = Path(__file__).parents[2]
EXAMPLES = ("simulated-atlas", "simulated-ascidian")


@pytest.fixture(scope="session")
def local_results(snakemake):
    snakemake(PROJECT)
    return PROJECT / "results"


@pytest.fixture(scope="session")
def differing_tables(local_results):
    """The tables of another run that differ from the local one's by more than `rtol`."""

    def compare(results, *, rtol=1e-6):
        def listed(folder):
            patterns = ("*/tables/*.tsv", "*/claims.tsv", "*/stage*/cell_types.tsv", "*/figures/*")
            found = (path.relative_to(folder) for each in patterns for path in folder.glob(each))
            return sorted(path for path in found if path.parts[0] in EXAMPLES)

        assert listed(results) == listed(local_results)
        tables = [path for path in listed(results) if path.suffix == ".tsv"]
        assert len(tables) > 40
        return [
            str(path) for path in tables if not agree(results / path, local_results / path, rtol)
        ]

    return compare


def agree(first, second, rtol):
    one, other = (pd.read_csv(path, sep="\t") for path in (first, second))
    if one.shape != other.shape or list(one) != list(other):
        return False
    numbers = one.select_dtypes("number").columns
    scale = one[numbers].abs().max().fillna(0).to_numpy(float)
    return one.drop(columns=numbers).equals(other.drop(columns=numbers)) and np.allclose(
        one[numbers], other[numbers], rtol=0, atol=rtol * scale, equal_nan=True
    )
