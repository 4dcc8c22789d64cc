import shutil
import subprocess
from pathlib import Path

import pytest

from embryome.tables import read_table

PROJECT = Path(__file__).parents[2]
TARGET = "results/simulated-ascidian/tables/geometry.tsv"


@pytest.mark.parametrize("is_remote", [False, True])
def test_the_workflow_runs_as_a_module(is_remote, snakemake, tmp_path):
    snakefile = repr(str(PROJECT / "workflow/Snakefile"))
    if is_remote:
        origin = tmp_path / "origin"
        for part in ("workflow", "config", "envs", "resources"):
            unwanted = shutil.ignore_patterns("downloads", "__pycache__")
            shutil.copytree(PROJECT / part, origin / part, ignore=unwanted)
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost"]
        for command in (["init", "-qb", "main"], ["add", "."], ["commit", "-qm", "Copy"]):
            subprocess.run([*git, *command], cwd=origin, check=True)
        snakefile = f"gitfile({str(origin)!r}, path='workflow/Snakefile', ref='main')"
    folder = tmp_path / "user"
    folder.mkdir()
    (folder / "Snakefile").write_text(
        f"module embryome:\n    snakefile: {snakefile}\n    config: config\n\n"
        "use rule * from embryome\n"
    )
    snakemake(folder, TARGET, project=folder)
    assert set(read_table(folder / TARGET).stage) == {"8", "16", "32", "64"}
    assert "Nothing to be done" in snakemake(folder, TARGET, project=folder)
