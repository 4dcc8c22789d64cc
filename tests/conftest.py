import os
import shutil
import subprocess
import sys
from pathlib import Path

import hypothesis
import pytest
import yaml
from threadpoolctl import threadpool_limits

PROJECT = Path(__file__).parents[1]

# Each worker has one core. This must come before torch is imported.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ["OMP_NUM_THREADS"] = os.environ["EMBRYOME_TEST_CORES"] = "1"
    threadpool_limits(1)  # a plugin of pytest has imported numpy already

hypothesis.settings.register_profile(
    "quick", max_examples=25, derandomize=True, deadline=None, database=None
)
hypothesis.settings.load_profile("quick")


def skip_unless_in_ci(reason):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and reference values, which the project does not ship."""
    folder = Path(os.environ.get("EMBRYOME_SHARED", PROJECT.parent / "shared")).resolve()
    if not (folder / "data").is_dir():
        skip_unless_in_ci(f"no reference data in {folder}: set EMBRYOME_SHARED")
    return folder


@pytest.fixture(scope="session")
def installed_star():
    """The path of STAR, which only the tests that align reads need."""
    if not (program := shutil.which("STAR")):
        skip_unless_in_ci("STAR is not installed (Debian's rna-star), so no reads are aligned")
    return program


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium, which records the pages' errors."""
    from selenium import webdriver

    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        skip_unless_in_ci("Debian's chromium and chromium-driver are not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync window-size=1200,1100"
    for flag in flags.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chromium:
        yield chromium


@pytest.fixture(scope="session")
def snakemake():
    """Runs the workflow in a folder, and returns what it printed."""

    def run(folder, *arguments, config=None, fails=False, project=PROJECT, command="snakemake"):
        folder.mkdir(parents=True, exist_ok=True)
        command = [sys.executable, "-m", command, *map(str, arguments)]
        command += ["--snakefile", project / "Snakefile"]
        command += ["--cores", os.environ.get("EMBRYOME_TEST_CORES", "2")]
        if config is not None:
            (folder / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
            command += ["--configfile", "config.yaml"]
        result = subprocess.run(
            command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        assert (result.returncode != 0) == fails, result.stdout[-6000:]
        return result.stdout

    return run
