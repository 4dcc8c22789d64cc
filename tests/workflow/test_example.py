"""The default example: what it builds, and what a change then reruns."""

import json
import re
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from sklearn.metrics import adjusted_rand_score

from embryome.tables import read_table

PROJECT = Path(__file__).parents[2]
PACKAGE = "workflow/scripts/embryome"
FIGURES = {"simulated-atlas": [1, 2, 3, 4, 5], "simulated-ascidian": [1, 2, 4, 5, 6, 7]}
ALWAYS = {"summary", "default"}


def copy_project(folder):
    for part in ("workflow", "config", "envs", "resources"):
        unwanted = shutil.ignore_patterns("downloads")
        shutil.copytree(PROJECT / part, folder / part, ignore=unwanted, dirs_exist_ok=True)
    shutil.copy(PROJECT / "Snakefile", folder)


@pytest.fixture(scope="module")
def project(snakemake, tmp_path_factory):
    """A copy of the workflow that has built the example, and that the tests may edit."""
    folder = tmp_path_factory.mktemp("example") / "with a space"
    copy_project(folder)
    snakemake(folder, project=folder)
    return folder


@pytest.fixture
def planned(snakemake, project):
    """The rules that a run would execute."""

    def plan(*targets, config=None):
        printed = snakemake(project, *targets, "--dry-run", config=config, project=project)
        return set(re.findall(r"^(?:local)?(?:rule|checkpoint) (\w+):$", printed, re.M))

    return plan


@contextmanager
def appended(path, text):
    original = path.read_text()
    path.write_text(original + text)
    try:
        yield
    finally:
        path.write_text(original)


def atlas_with(**settings):
    return {"datasets": {"simulated-atlas": {"extends": "simulated-atlas", **settings}}}


@pytest.mark.parametrize("dataset", FIGURES)
def test_every_figure_is_built_and_every_claim_is_judged(project, dataset):
    results = project / "results" / dataset
    for number in FIGURES[dataset]:
        assert (results / f"figures/fig{number}.pdf").read_bytes().startswith(b"%PDF")
        assert (results / f"figures/fig{number}.png").read_bytes().startswith(b"\x89PNG")
    claims = read_table(results / "claims.tsv")
    assert list(claims) == ["claim", "paper", "observed", "low", "high", "control", "verdict"]
    assert set(claims.verdict) == {"supported", "not supported", "underpowered"}
    assert "(simulated data)" in (results / "overview.html").read_text()


@pytest.mark.parametrize("stage", [16, 32])
def test_the_planted_cell_types_are_found(project, stage):
    results = project / "results/simulated-ascidian"
    found = read_table(results / f"stage{stage}/cell_types.tsv").set_index("cell").cell_type
    planted = read_table(results / "simulated/true_cells.tsv").set_index("cell").cell_type
    assert adjusted_rand_score(planted[found.index], found) >= 0.95


def test_a_second_run_does_nothing(planned):
    assert planned() == set()


def test_a_comment_a_touch_or_a_reinstall_reruns_nothing(project, planned):
    for part in ("workflow", "config", "envs", "resources"):
        for path in (project / part).rglob("*"):
            path.touch()
    with appended(project / PACKAGE / "model/ranking.py", "\n# A comment.\n"):
        assert planned() == set()


def test_a_missing_figure_is_redrawn_alone(project, planned, snakemake):
    figure = "results/simulated-ascidian/figures/fig6.png"
    before = (project / figure).read_bytes()
    (project / figure).unlink()
    assert planned(figure) == {"draw_hypotheses"}
    snakemake(project, project=project)
    assert (project / figure).read_bytes() == before


def test_a_figures_code_or_setting_reruns_only_figures(project, planned):
    with appended(project / PACKAGE / "figures/hourglass.py", "\nCHANGED = True\n"):
        assert planned() - ALWAYS == {"hourglass_figure"}
    rules = planned(config=atlas_with(figures={"dpi": 90})) - ALWAYS
    assert "hourglass_figure" in rules
    assert all("figure" in rule or rule.startswith("draw_") for rule in rules)


def test_a_network_setting_does_not_retrain(planned):
    rules = planned(config=atlas_with(attention={"edges_per_gene": 4}))
    assert {"attention_network", "hourglass_figure"} <= rules
    assert not rules & {"tokenize", "train", "embed_cells", "attention"}


def test_the_tokenizers_code_reruns_all_that_depends_on_it(project, planned):
    with appended(project / PACKAGE / "model/ranking.py", "\nCHANGED = True\n"):
        rules = planned()
    assert {"tokenize", "train", "attention", "hourglass_figure"} <= rules
    assert not rules & {"qc", "simulate_atlas", "expression"}


def test_the_report_opens_on_the_claims(project, snakemake):
    snakemake(project, "--report", "report.html", project=project)
    page = (project / "report.html").read_text()
    opening = json.loads(re.search(r"var workflow_desc = (.*);", page)[1])
    for dataset in FIGURES:
        claims = read_table(project / "results" / dataset / "claims.tsv")
        assert f"{(claims.verdict == 'supported').sum()} supported" in opening
        for figure in (project / "results" / dataset / "figures").glob("*.png"):
            assert f"{dataset}/figures/{figure.name}" in page


def test_new_data_reaches_past_every_checkpoint_in_one_run(project, snakemake, planned):
    config = {"datasets": {"simulated-ascidian": {"extends": "simulated-ascidian", "seed": 1}}}
    target = "results/simulated-ascidian/figures/fig6.png"
    before = (project / target).read_bytes()
    snakemake(project, target, config=config, project=project)
    assert (project / target).read_bytes() != before
    assert planned(target, config=config) == set()


def test_a_late_job_hears_of_the_checkpoints_that_did_not_rerun(project, snakemake):
    config = {"datasets": {"simulated-ascidian": {"extends": "simulated-ascidian", "seed": 1}}}
    tables = project / "results/simulated-ascidian/tables"
    for path in [*tables.glob("signal_stage*.tsv"), *tables.glob("shuffle_*.tsv")]:
        path.unlink()
    (tables / "hypotheses_stage32.tsv").unlink()
    (tables.parent / "figures/fig6.png").unlink()
    snakemake(
        project, "results/simulated-ascidian/figures/fig6.png", config=config, project=project
    )
    assert "neighbour" in set(read_table(tables / "hypotheses_stage32.tsv").hypothesis)
