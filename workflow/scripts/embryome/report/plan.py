"""What a run will build, and roughly the time, memory and disk that it will take.

The rates are seconds of one core, set by hand from the runs in docs/performance.md.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from embryome.model.schedule import Schedule

Settings = Mapping[str, Any]
MOST_CELLS_LEARNED = 150_000


class CountsSize(NamedTuple):
    cells: int
    genes: int
    entries: int  # counts above zero


class Cost(NamedTuple):
    serial: float  # seconds that further cores do not shorten
    shared: float
    memory_gb: float  # of the largest job
    disk_gb: float


def training_seconds(size: CountsSize, settings: Settings) -> float:
    training, width = settings["training"], settings["model"]["width"]
    cells, batch = min(size.cells, MOST_CELLS_LEARNED), training["batch_size"]
    sized = Schedule.sized(cells=cells, batch_size=batch, effort=training["effort"], warmup=0)
    seen = (training["epochs"] or 0) * cells or sized.steps * batch
    if training["task"] == "masked_tokens":
        return 0.06 * seen * (width / 384) ** 2
    return seen * (1.2e-6 * width + 7e-8 * size.entries / size.cells)


def atlas_cost(size: CountsSize, settings: Settings) -> Cost:
    models = 1 + len(settings["controls"]["training_seeds"])
    training = 0 if settings["pretrained"] else training_seconds(size, settings)
    tokens = min(size.entries, size.cells * settings["tokens"]["max_tokens"])
    per_token = 1.5e-6 * (settings["model"]["width"] / 96) ** 2
    stages = len(settings["stages"])
    trials = stages * settings["perturbation"]["cells"] * settings["perturbation"]["repeats"]
    inference = per_token * (tokens + 8 * trials * tokens / size.cells)
    networks = stages * (5 + 1e-6 * size.entries + 8e-8 * size.genes**2)
    return Cost(
        serial=20 + 4e-7 * size.entries + training,
        shared=40 + (models - 1) * training + (2 + models) * inference + networks,
        memory_gb=1 + 5e-5 * size.genes + 1e-8 * min(size.entries, 5e8),
        disk_gb=0.1 + 4e-8 * size.entries,
    )


def lineage_cost(size: CountsSize, settings: Settings) -> Cost:
    draws = settings["covariances"]["draws"]
    work = size.cells * (0.06 + 0.003 * draws) + 3e-6 * size.cells * size.genes
    return Cost(30, work, 1, 0.05 + 2e-8 * size.cells * size.genes)


def in_words(seconds: float) -> str:
    """
    >>> in_words(20), in_words(400), in_words(9000)
    ('1 minute', '7 minutes', '2.5 hours')
    """
    minutes = max(1, round(seconds / 60))
    return (
        f"{minutes} minute{'s' * (minutes > 1)}" if minutes < 100 else f"{minutes / 60:.1f} hours"
    )


def plan(
    size: CountsSize | None,
    settings: Settings,
    *,
    figures: Sequence[str],
    skipped: pd.DataFrame,
    cores: int,
) -> Iterator[str]:
    """`size` is unknown where reads have yet to be aligned."""
    is_atlas = settings["kind"] == "atlas"
    yield "The inputs pass their checks."
    if is_atlas:
        yield f"It will draw {', '.join(figures)}, and write the claims and the report."
    else:
        yield "It will find each stage's cell types, and fit models wherever the embryos allow."
    yield from (f"It will leave out {row.analysis}: {row.reason}" for row in skipped.itertuples())
    if size is None:
        yield "Its time depends on the reads, and is not estimated."
        return
    cost = (atlas_cost if is_atlas else lineage_cost)(size, settings)
    yield (
        f"From the start, {size.cells:,} cells x {size.genes:,} genes should take about "
        f"{in_words(cost.serial + cost.shared / cores)} on {cores} core(s) with no GPU, "
        f"{cost.memory_gb:.1f} GB of memory for the largest job, and {cost.disk_gb:.1f} GB of disk."
    )
