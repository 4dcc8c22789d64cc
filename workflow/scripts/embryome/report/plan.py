"""What a run will build, and roughly the time, memory and disk that it will take.

The rates are seconds of one core, set by hand from the runs in docs/performance.md.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from embryome.model.schedule import Schedule
from embryome.model.tokens import MOST_CELLS_WITH_COUNTS

Settings = Mapping[str, Any]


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
    cells, batch = min(size.cells, MOST_CELLS_WITH_COUNTS), training["batch_size"]
    sized = Schedule.sized(cells=cells, batch_size=batch, effort=training["effort"], warmup=0)
    seen = (training["epochs"] or 0) * cells or sized.steps * batch
    if training["task"] == "masked_tokens":
        return 0.06 * seen * (width / 384) ** 2
    genes = min(size.genes, 4000)  # that a step predicts
    return seen * (2e-5 + 2.5e-10 * width * genes + 1e-7 * size.entries / size.cells)


def inference_seconds(size: CountsSize, settings: Settings, models: int) -> float:
    """Of the embeddings, the genes' cosines and the perturbations."""
    tokens = min(size.entries, size.cells * settings["tokens"]["max_tokens"])
    options = settings["perturbation"]
    trials = 8 * len(settings["stages"]) * options["cells"] * options["repeats"]
    passed = (2 + 2 * models) * tokens + models * trials * tokens / size.cells
    if settings["training"]["task"] == "masked_tokens":
        return 1.5e-6 * (settings["model"]["width"] / 96) ** 2 * passed
    return 5e-8 * passed + (4e-7 + 2e-7 * models) * size.entries


def network_seconds(size: CountsSize, settings: Settings) -> float:
    """A gene that few cells hold is in no network, and a control draws only some of the cells."""
    genes, stages = min(size.genes, size.entries / 1000), len(settings["stages"])
    drawn = min(size.cells / 30, 4000) * settings["controls"]["draws"]
    per_stage = 2 + 1e-3 * genes + (5e-8 + 5e-12 * drawn) * genes**2
    return stages * per_stage + 3e-6 * size.entries * bool(stages)


def atlas_cost(size: CountsSize, settings: Settings) -> Cost:
    models = 1 + len(settings["controls"]["training_seeds"])
    training = 0 if settings["pretrained"] else training_seconds(size, settings)
    analyses = inference_seconds(size, settings, models) + network_seconds(size, settings)
    return Cost(
        serial=25 + 4e-7 * size.entries + training / 2,
        shared=45 + 1.5e-6 * size.entries + (models - 0.5) * training + analyses,
        memory_gb=0.8 + 2e-5 * size.genes + 1e-8 * min(size.entries, 5e8),
        disk_gb=0.15 + 1.5e-5 * size.genes + 3e-8 * size.entries,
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
