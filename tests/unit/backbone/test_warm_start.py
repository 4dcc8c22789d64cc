"""Steps that are copied from one process behave like those that start afresh."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from embryome.launcher import warm

SCRIPTS = Path(__file__).parents[3] / "workflow/scripts"
STEP = """
import os, time
from embryome.errors import InputError
IMPORTED_BY, CALLS = os.getpid(), []
def run(job):
    CALLS.append(1)
    job.tell(f"{IMPORTED_BY} {len(CALLS)} {os.environ['OMP_NUM_THREADS']} {os.environ['OWN']}")
    job.output["pid"].write_text(str(os.getpid()))
    if (then := job.settings["then"]) == "refuse":
        raise InputError("no good")
    if then == "die":
        os.kill(os.getpid(), 9)
    time.sleep(60 * (then == "wait"))
"""
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux starts steps warm")


@pytest.fixture
def launch(tmp_path, monkeypatch):
    package = tmp_path / "package"
    for name in ("errors.py", "terminal.py", "steps/job.py", "launcher/warm.py"):
        (package / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(SCRIPTS / "embryome" / name, package / name)
    (package / "steps/trial.py").write_text(STEP)
    runner = [sys.executable, "-P", str(SCRIPTS / "run_step.py"), str(package)]
    monkeypatch.setenv(warm.ADDRESS, "")
    warm.start([*runner, "--serve"])

    def start(then="", *, step="trial", threads=1, own="a", more=()):
        job = {"step": step, "draws": None, "input": {}, "output": {"pid": "pid"}}
        job |= {"wildcards": {"dataset": "d"}, "settings": {"then": then}, "threads": threads}
        (tmp_path / "job").write_text(
            json.dumps([job, *(job | {"settings": {"then": t}} for t in more)])
        )
        with (tmp_path / "job").open() as description:
            options = {"cwd": tmp_path, "env": os.environ | {"OWN": own}, "text": True}
            return subprocess.Popen(
                [*runner, "step.log"], stdin=description, stderr=subprocess.PIPE, **options
            )

    yield start
    warm.servers.pop().communicate(timeout=30)  # it must end once the launcher lets go


def test_a_jobs_steps_run_in_turn_until_one_fails(launch):
    job = launch(more=["refuse", ""])
    *told, error = job.communicate()[1].splitlines()
    assert [line.split()[2] for line in told] == ["1", "2"]
    assert (error, job.returncode) == ("[d] Error: no good", 1)


def test_jobs_share_imports_and_nothing_else(launch, tmp_path):
    server = warm.servers[-1].pid
    assert launch().communicate()[1] == f"[d] {server} 1 1 a\n"
    assert launch(own="b").communicate()[1] == f"[d] {server} 1 1 b\n"
    assert (tmp_path / "step.log").read_text().endswith("1 1 b\n")
    threaded = launch(threads=2)
    assert threaded.communicate()[1] == f"[d] {threaded.pid} 1 2 a\n"


@pytest.mark.parametrize(
    ("job", "message"),
    [({"then": "refuse"}, "no good"), ({"then": "die"}, "killed"), ({"step": "no"}, "No module")],
)
def test_a_failure_reaches_its_own_job_alone(launch, job, message):
    failing = launch(**job)
    assert message in failing.communicate()[1]
    assert failing.returncode != 0
    assert str(warm.servers[-1].pid) in (after := launch()).communicate()[1]
    assert after.returncode == 0


def test_a_cancelled_job_stops_working(launch):
    cancelled = launch("wait")
    cancelled.stderr.readline()
    cancelled.kill()
    started = time.monotonic()
    cancelled.communicate()  # the copy holds the pipe for as long as it lives
    assert time.monotonic() - started < 50


def test_jobs_start_afresh_if_the_server_is_gone(launch):
    warm.servers[-1].kill()
    warm.servers[-1].wait()
    job = launch()
    assert job.communicate()[1] == f"[d] {job.pid} 1 1 a\n"
