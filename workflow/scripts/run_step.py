"""Runs one step: `run_step.py PACKAGE LOG`, with the job's description on standard input."""

import importlib
import json
import os
import sys
import traceback
import types
from pathlib import Path
from typing import TextIO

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


def main(package: str, log: str) -> int:
    description = json.load(sys.stdin)
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(description["threads"])))
    console = redirect_output(Path(log))
    expose_package(package)

    from embryome.errors import InputError
    from embryome.steps.job import Job

    job = Job.from_description(description, console=console)
    print(f"Step {job.step} on {job.threads} thread(s), with {json.dumps(job.settings)}")
    try:
        importlib.import_module(f"embryome.steps.{job.step}").run(job)
    except InputError as error:
        job.tell(f"Error: {error}")
        return 1
    except Exception as error:
        traceback.print_exc()
        job.tell(f"Error: {type(error).__name__}: {error} (the traceback is in {log})")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
