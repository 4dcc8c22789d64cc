"""Times a run of the workflow, and reads what Snakemake recorded of its jobs."""

import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil

from harness import PROJECT


def snakemake_command(cores: str) -> list[str]:
    files = ["--snakefile", str(PROJECT / "Snakefile"), "--configfile", "config.json"]
    return [sys.executable, "-m", "snakemake", *files, "--cores", cores]


def timed_run(command: Sequence[str], folder: Path) -> tuple[float, float]:
    """The seconds that it took, and the most GB that all its processes held at one time.

    Pages that processes share count once, as do those of the files that they map.
    """
    start, peak = time.perf_counter(), 0
    run = psutil.Popen(command, cwd=folder)
    while run.poll() is None:
        with suppress(psutil.NoSuchProcess):
            processes = [run, *run.children(True)]
            # The exact sum is slow to take, and is needed only where it could be a new peak.
            if sum(p.memory_info().rss for p in processes) > peak:
                used = (p.memory_full_info() for p in processes)
                peak = max(peak, sum(getattr(each, "pss", each.rss) for each in used))
        time.sleep(1)
    if run.returncode:
        raise subprocess.CalledProcessError(run.returncode, command)
    return time.perf_counter() - start, peak / 1e9


def jobs_by_rule(results: Path) -> pd.DataFrame:
    """Seconds on the clock and of CPU, and the MB of the largest job."""
    folder = results / "benchmarks"
    jobs = pd.concat(
        pd.read_csv(path, sep="\t", na_values="-").assign(
            rule=path.relative_to(folder).parts[0].split(".")[0]
        )
        for path in folder.rglob("*.tsv")
    )
    totals = jobs.groupby("rule").agg({"s": "sum", "cpu_time": "sum", "max_rss": "max"})
    return totals.sort_values("s", ascending=False).round()


def seconds_by_rule(results: Path) -> pd.Series:
    return jobs_by_rule(results)["s"]
