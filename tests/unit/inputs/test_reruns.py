"""Code that has no say in an alignment, a simulation or the counts cannot rerun them."""

from pathlib import Path

import pytest

from embryome.launcher.digest import CodeDigests, is_plumbing

SCRIPTS = Path(__file__).parents[3] / "workflow/scripts"


def read(name):
    path = SCRIPTS / f"{name.replace('.', '/')}.py"
    return path.read_text("utf-8") if path.exists() else None


def digested(step):
    names = CodeDigests(read).reached([own := f"embryome.steps.{step}"])
    assert own in names
    return {
        name.removeprefix("embryome.") for name in names.keys() - {own} if not is_plumbing(name)
    }


@pytest.mark.parametrize("step", ["star_index", "star_align"])
def test_no_analysis_reader_or_download_reruns_star(step):
    own = {f"inputs.reads.{name}" for name in ("batches", "fasta", "fastq", "star")}
    assert digested(f"inputs.{step}") <= own | {"inputs.lines"}


@pytest.mark.parametrize("step", ["atlas", "embryos", "reads"])
def test_no_analysis_or_reader_reruns_a_simulation(step):
    others = {name for name in digested(f"simulate.{step}") if not name.startswith("simulate.")}
    assert others <= {"streams", "lineage.geometry"}


def test_only_the_readers_of_counts_rerun_an_atlas():
    names = digested("inputs.atlas_counts")
    assert all(name.startswith("inputs.") for name in names - {"names"})
    others = ("inputs.archives", "inputs.reads", "inputs.checks", "inputs.atlas_cells")
    assert not [name for name in names if name.startswith(others)]
