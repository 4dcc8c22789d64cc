import csv
from pathlib import Path

import pytest

RESULTS = Path(__file__).parents[2] / "results" / "validation"


@pytest.fixture
def record(request):
    """Saves a measured value beside its target, whether or not the check then passes."""
    rows = [("check", "value", "target")]

    def add(name, value, target=""):
        print(f"{name}: {value} (target: {target})")
        rows.append((name, value, target))

    yield add
    RESULTS.mkdir(parents=True, exist_ok=True)
    with (RESULTS / f"{request.node.name.removeprefix('test_')}.tsv").open("w") as file:
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows(rows)
