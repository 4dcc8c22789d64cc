"""Times a run of the workflow, and reads what Snakemake recorded of its jobs."""

import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import psutil

from harness import PROJECT


def snakemake_command(cores: str) -> list[str]:
    files = ["--snakefile", str(PROJECT / "Snakefile"), "--configfile", "config.json"]
    return [sys.executable, "-m", "snakemake", *files, "--cores", cores]


class Usage(NamedTuple):
    seconds: float
    own_gb: float  # the most that all processes had allocated at one time
    with_files_gb: float  # and with the files that they map, which the system may drop and reread

    def __str__(self) -> str:
        return (
            f"{self.seconds:.0f} s and {self.own_gb:.1f} GB ({self.with_files_gb:.1f} with files)"
        )


def timed_run(command: Sequence[str], folder: Path) -> Usage:
    """A page that processes share counts once in the second figure, and for each in the first."""
    start, own, whole, checks = time.perf_counter(), 0, 0, count()
    run = psutil.Popen(command, cwd=folder)
    while run.poll() is None:
        with suppress(psutil.NoSuchProcess):
            processes = [run, *run.children(True)]
            held = [process.memory_info() for process in processes]
            own = max(own, sum(each.rss - getattr(each, "shared", 0) for each in held))
            if next(checks) % 10 == 0 and sum(each.rss for each in held) > whole:  # it is slow
                exact = (process.memory_full_info() for process in processes)
                whole = max(whole, sum(getattr(each, "pss", each.rss) for each in exact))
        time.sleep(0.5)
    if run.returncode:
        raise subprocess.CalledProcessError(run.returncode, command)
    return Usage(time.perf_counter() - start, own / 1e9, whole / 1e9)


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
