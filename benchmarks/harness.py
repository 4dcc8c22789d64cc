"""Times a step beside its peer, checks that they agree, and writes results/bench/<topic>.tsv.

Memory is read from /proc, so this needs Linux.
"""

import csv
import resource
import statistics
import sys
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).parents[1]
RESULTS = PROJECT / "results" / "bench"
COLUMNS = ("step", "ours_s", "peer_s", "ratio", "target", "peak_mb")


@dataclass(frozen=True)
class Comparison:
    step: str
    ours: Callable[[], Any]
    peer: Callable[[], Any] | float  # a number is a stated time, in seconds
    target: float  # how many times faster ours should be
    agree: Callable[[Any, Any], None] | None = None  # raises if the answers differ
    repeats: int = 3


def seconds(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


def with_peak_memory(work: Callable[[], Any]) -> tuple[Any, float]:
    """The answer, and the most memory that the process held meanwhile, in MB."""
    finished = threading.Event()
    sizes = [resident_bytes()]

    def watch() -> None:
        while not finished.wait(0.005):
            sizes.append(resident_bytes())

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    answer = work()
    finished.set()
    watcher.join()
    return answer, max(sizes) / 1e6


def measure(comparison: Comparison) -> tuple[str, ...]:
    # The first call of each side compiles and fills caches, so it is not timed.
    answer, peak = with_peak_memory(comparison.ours)
    peer = comparison.peer
    peer_answer = peer() if callable(peer) else None
    if comparison.agree:
        comparison.agree(answer, peer_answer)
    turns = [
        (seconds(comparison.ours), seconds(peer) if callable(peer) else peer)
        for _ in range(comparison.repeats)
    ]
    ours_s, peer_s = map(statistics.median, zip(*turns, strict=True))
    step = comparison.step if callable(peer) else f"{comparison.step} (stated baseline)"
    numbers = (ours_s, peer_s, peer_s / ours_s, comparison.target)
    return step, *(f"{number:.4g}" for number in numbers), f"{peak:.0f}"


def report(topic: str, comparisons: Iterable[Comparison]) -> None:
    RESULTS.mkdir(parents=True, exist_ok=True)
    with (RESULTS / f"{topic}.tsv").open("w") as file:
        writers = [csv.writer(to, delimiter="\t", lineterminator="\n") for to in (file, sys.stdout)]
        for row in [COLUMNS, *map(measure, comparisons)]:
            for writer in writers:
                writer.writerow(row)
