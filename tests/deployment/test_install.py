import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2]


def wheel(folder):
    command = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", folder, PROJECT]
    subprocess.run(command, check=True)
    (built,) = folder.glob("*.whl")
    names = zipfile.ZipFile(built).namelist()
    assert [name for name in names if name.endswith("/sanity.py")] == ["embryome/lineage/sanity.py"]
    return built


def git_url(_folder):
    return f"git+{PROJECT.as_uri()}"


@pytest.mark.parametrize("origin", [wheel, git_url])
def test_the_installed_command_runs_the_example(origin, differing_tables, tmp_path):
    venv, folder = tmp_path / "new venv", tmp_path / "empty folder"
    folder.mkdir()
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    subprocess.run([venv / "bin/pip", "install", "--quiet", origin(tmp_path)], check=True)

    subprocess.run([venv / "bin/embryome", "--cores", "2"], cwd=folder, check=True)
    assert differing_tables(folder / "results") == []

    subprocess.run([venv / "bin/embryome", "init"], cwd=folder, check=True)
    assert (folder / "config.yaml").read_text() == (PROJECT / "config/template.yaml").read_text()
    assert (folder / "profiles/slurm/config.yaml").exists()
    shutil.rmtree(venv)
