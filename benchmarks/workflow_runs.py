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
    """The seconds that it took, and the most GB that all its processes held at one time."""
    start, peak = time.perf_counter(), 0
    run = psutil.Popen(command, cwd=folder)
    while run.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(p.memory_info().rss for p in [run, *run.children(True)]))
        time.sleep(0.2)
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
