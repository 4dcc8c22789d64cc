"""Runs a job's steps: `run_step.py PACKAGE LOG`, with their descriptions on standard input.

`run_step.py PACKAGE --serve SOCKET` is the process that a local run's steps are copied from.
"""

import functools
import gc
import importlib
import io
import json
import logging
import os
import resource
import sys
import time
import traceback
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any, TextIO

Descriptions = list[dict[str, Any]]
THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
    "RAYON_NUM_THREADS",
)


def expose_package(folder: str) -> None:
    """Makes the package importable, but not the launcher's libraries that may lie beside it."""
    package = types.ModuleType("embryome")
    package.__path__ = [folder]
    sys.modules["embryome"] = package


def redirect_output(log: Path) -> TextIO:
    """Sends all output, that of compiled code too, to the log. Returns the console."""
    console = os.fdopen(os.dup(sys.stderr.fileno()), "w", buffering=1, errors="replace")
    with log.open("wb") as file:
        os.dup2(file.fileno(), sys.stdout.fileno())
        os.dup2(file.fileno(), sys.stderr.fileno())
    sys.stdout = sys.stderr
    return console


class Notes(logging.Handler):
    """What the package logs at INFO or above is for the user, and the rest is for the log."""

    def __init__(self, tell: Callable[[str], None]) -> None:
        super().__init__()
        self.tell = tell

    def emit(self, record: logging.LogRecord) -> None:
        (self.tell if record.levelno >= logging.INFO else print)(record.getMessage())


def write_benchmark(log: str, dataset: str, *, seconds: float) -> None:
    """Under Snakemake's names: seconds on the clock, the most MB held, and seconds of CPU."""
    used = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    megabytes = max(part.ru_maxrss for part in used) / (
        2**20 if sys.platform == "darwin" else 2**10
    )
    cpu = sum(part.ru_utime + part.ru_stime for part in used)
    path = Path(log.replace(f"{dataset}/logs/", f"{dataset}/benchmarks/", 1)).with_suffix(".tsv")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"s\tmax_rss\tcpu_time\n{seconds:.2f}\t{megabytes:.0f}\t{cpu:.2f}\n")


def use_threads(threads: int) -> None:
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(threads)))


def import_steps(descriptions: Descriptions) -> list[types.ModuleType]:
    """The collector would only search the libraries' objects again and again, and free none."""
    gc.disable()
    try:
        for drawing in filter(None, (each["draws"] for each in descriptions)):
            importlib.import_module(f"embryome.figures.{drawing}")
        return [importlib.import_module(f"embryome.steps.{each['step']}") for each in descriptions]
    finally:
        gc.freeze()
        gc.enable()


@functools.cache
def warm_up(library: str) -> None:
    """These two do much of their setting up on first use, which every copy would repeat."""
    if library == "numba":
        sys.modules["numba"].njit(lambda: 0)()
    else:
        figure = sys.modules["matplotlib.figure"].Figure(layout="constrained")
        figure.subplots().set_yscale("log")
        with sys.modules["matplotlib"].rc_context({"pdf.fonttype": 42}):
            for kind in ("pdf", "png"):
                figure.savefig(io.BytesIO(), format=kind)


def prepare(request: dict[str, Any]) -> None:
    import_steps(request["descriptions"])
    for library in {"numba", "matplotlib.backends.backend_pdf"} & sys.modules.keys():
        warm_up(library)


def run(descriptions: Descriptions, log: str) -> int:
    start = time.perf_counter()
    use_threads(descriptions[0]["threads"])
    console = redirect_output(Path(log))

    from embryome.errors import InputError
    from embryome.steps.job import Job

    jobs = [Job.from_description(each, console=console) for each in descriptions]
    tell, logger = jobs[0].tell, logging.getLogger("embryome")
    logger.setLevel(logging.DEBUG)
    logger.addHandler(Notes(tell))
    logger.propagate = False
    try:
        steps = import_steps(descriptions)
        if progress := sys.modules.get("embryome.progress"):  # not every environment has tqdm
            progress.PLACE.update(console=console, prefix=jobs[0].prefix)
        for step, job in zip(steps, jobs, strict=True):
            print(f"Step {job.step} on {job.threads} thread(s), with {json.dumps(job.settings)}")
            step.run(job)
    except InputError as error:
        tell(f"Error: {error}")
        return 1
    except Exception as error:
        traceback.print_exc()
        tell(f"Error: {type(error).__name__}: {error} (the traceback is in {log})")
        return 1
    write_benchmark(log, jobs[0].wildcards["dataset"], seconds=time.perf_counter() - start)
    return 0


def main(package: str, log: str, listener: str = "") -> int:
    expose_package(package)
    from embryome.launcher import warm

    if listener:
        use_threads(1)
        warm.serve(int(listener), prepare=prepare, run=run)
    request = {"descriptions": json.load(sys.stdin), "log": log}
    # Libraries read these two on import, so a job that sets them otherwise starts afresh.
    is_usual = request["descriptions"][0]["threads"] == 1 and "NUMBA_DISABLE_JIT" not in os.environ
    status = warm.ask(request) if is_usual else None
    return run(**request) if status is None else status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
