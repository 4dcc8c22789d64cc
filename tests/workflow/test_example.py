"""The default example: what it builds, and what a change then reruns."""

import json
import re
import shutil
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

import pytest
from matplotlib.text import Text
from sklearn.metrics import adjusted_rand_score

import embryome as em
from embryome.tables import read_table, write_table
from report_pages import Report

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
    printed = snakemake(folder, project=folder, command="embryome")
    (folder / "console.txt").write_text(printed)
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
    assert list(claims)[:7] == ["claim", "paper", "observed", "low", "high", "control", "verdict"]
    assert set(claims.verdict) - {"not tested"} == {"supported", "not supported", "underpowered"}
    assert "(simulated data)" in (results / "overview.html").read_text()


def test_the_atlas_supports_what_was_planted_over_three_models(project):
    results = project / "results/simulated-atlas"
    claims = read_table(results / "claims.tsv").set_index("claim")
    hourglass, trend = (claims.filter(like=k, axis=0).iloc[0] for k in ("4B", "lateral mesoderm"))
    assert hourglass.verdict == trend.verdict == "supported"
    assert trend.rests_on.endswith("3 trained models")
    truth = read_table(results / "simulated/true_trends.tsv")
    calls = read_table(results / "tables/domain_calls.tsv").merge(truth)
    signs = calls.call.map({"rising": 1, "falling": -1}).dropna()
    assert (signs == calls.direction[signs.index]).all()


@pytest.mark.parametrize("stage", [16, 32])
def test_the_planted_cell_types_are_found(project, stage):
    results = project / "results/simulated-ascidian"
    found = read_table(results / f"stage{stage}/cell_types.tsv").set_index("cell").cell_type
    planted = read_table(results / "simulated/true_cells.tsv").set_index("cell").cell_type
    assert adjusted_rand_score(planted[found.index], found) >= 0.95


@pytest.mark.parametrize(
    ("dataset", "name"),
    [
        ("simulated-atlas", "fig1"),
        ("simulated-ascidian", "fig7"),
        ("simulated-ascidian", "fig2_stage32"),
    ],
)
def test_python_draws_the_same_figure(project, dataset, name, tmp_path):
    run = em.results(project / "results" / dataset)
    assert name in run.figures
    run.figure(name).savefig(tmp_path / "again.png")
    assert (tmp_path / "again.png").read_bytes() == (
        run.folder / f"figures/{name}.png"
    ).read_bytes()


def test_python_draws_an_atlas_of_the_first_release_which_has_no_curves(project, tmp_path):
    newer = shutil.ignore_patterns("similarity_curves.tsv", "domain_calls.tsv")
    shutil.copytree(project / "results/simulated-atlas/tables", tmp_path / "tables", ignore=newer)
    titles = [
        axes.get_title()
        for name in ("fig1", "fig2", "fig3")
        for axes in em.results(tmp_path).figure(name).axes
    ]
    assert {"Cell similarity", "periderm", "Each type once,\nas sequenced"} <= {*titles}


def test_python_draws_a_run_from_before_the_likelihood_with_a_warning(project, tmp_path):
    older = shutil.copytree(project / "results/simulated-ascidian", tmp_path / "older")
    for name in ("left_right", "held_out_likelihoods"):
        for path in older.glob(f"tables/{name}_stage*.tsv"):
            path.unlink()
    shares = read_table(path := older / "tables/mode_shares_stage32.tsv")
    write_table(shares.drop(columns=["low", "high", "stability", "visible", "stands_out"]), path)
    for name, panel in (("fig6", None), ("fig7", "F")):
        texts = em.results(older).figure(name, panel=panel).findobj(Text)
        shown = " ".join(text.get_text() for text in texts if text.get_visible())
        assert "older run" in " ".join(shown.split())


def test_python_reads_every_table_and_names_a_wrong_one(project):
    run = em.results(project / "results/simulated-atlas")
    assert {"networks/late", "network_topology", "claims"} <= {*run.tables}
    assert all(len(run.table(name).columns) for name in run.tables)
    assert run.claims.verdict.equals(run.table("claims").verdict)
    with pytest.raises(em.InputError, match="Did you mean 'umap'"):
        run.table("umpa")
    with pytest.raises(em.InputError, match="No figure is 'fig9'"):
        run.figure("fig9")


def test_the_python_tutorial_runs_and_uses_every_public_function(project, tmp_path, monkeypatch):
    text = (PROJECT / "docs/python.md").read_text()
    code = "".join(re.findall(r"^```python\n(.*?)^```", text, re.M | re.S))
    assert all(f"em.{name}(" in code for name in em.__all__ if name.islower())
    (tmp_path / "results").symlink_to(project / "results")
    monkeypatch.chdir(tmp_path)
    exec(code, made := {})

    assert made["atlas"].obsm["X_zebraformer"].shape == (made["atlas"].n_obs, 32)
    assert set(made["edges"].source.value_counts()) == {10}
    assert len(made["effects"]) > 5
    run = em.results("results/simulated-ascidian")
    types = run.table("stage16/cell_types").set_index("cell").cell_type
    assert made["types"].to_dict() == types.to_dict()
    assert (made["modes"].signal, made["modes"].caveat) == (True, "")
    assert made["modes"].p == pytest.approx(run.table("signal_stage32").p.iloc[0])
    assert "<svg" in Path("fig4.svg").read_text()


def test_the_console_is_short_and_ends_with_the_findings(project):
    lines = (project / "console.txt").read_text().splitlines()
    assert len(lines) < 150
    assert sum("] Training the model" in line for line in lines) == 1
    ending = "\n".join(lines[-30:])
    for dataset in FIGURES:
        claims = read_table(project / "results" / dataset / "claims.tsv")
        assert f"Of {len(claims)} claims: {(claims.verdict == 'supported').sum()} supp" in ending
        assert f"Open results/{dataset}/report.html" in ending
    log = Path(lines[-1].partition(": ")[2]).read_text()
    assert "localrule train:" in log
    assert log.count("Finished jobid") <= 70


def test_the_atlass_report_shows_the_runs_tables(project, browser):
    run = em.results(project / "results/simulated-atlas")
    page = Report(browser, run.folder / "report.html")
    assert "The data are simulated" in page.text
    assert run.claims.claim.iloc[-1] in page.open("claims").text

    edges = run.table("networks/late")
    page.look_up(gene := edges.source.iloc[-1])
    assert all(f"late {target} " in page.text for target in edges.target[edges.source == gene])
    course = run.table("gene_courses").set_index("gene").loc[gene]
    assert page.traces()[0]["y"] == pytest.approx(course.tolist(), rel=1e-3)

    page.find("#about-gene td button")[0].click()
    own = run.table("module_genes").query("gene == @gene").programme.iloc[0]
    activity = run.table("programme_activity").query(f"programme == {own} and level == 'time'")
    assert page.traces()[0]["y"] == pytest.approx(activity.activity.tolist(), rel=1e-3)

    page.open("cells").choose("label", "domain")
    sizes = {trace["name"]: len(trace["x"]) for trace in page.traces()}
    assert sizes == run.table("umap").domain.value_counts().to_dict()
    assert len(page.open("figures").find("section img")) == len(run.figures)
    assert f"embryome {em.__version__} (preset `small`, seed 0)" in page.open("methods").text
    assert page.errors() == []


def test_the_lineages_report_paints_each_mode_on_the_embryo(project, browser):
    run = em.results(project / "results/simulated-ascidian")
    page = Report(browser, run.folder / "report.html").open("modes")
    page.choose("component", "PC1")
    painted = [value for view in page.traces() for value in view["marker"]["color"]]
    pattern = run.table("mode_patterns_stage32").query("mode == 1 and pc == 1").value
    assert sorted(painted) == pytest.approx(sorted(pattern), rel=1e-3)
    assert page.errors() == []


def test_a_panel_is_a_target_with_editable_text_at_a_columns_width(project, snakemake):
    figures = "results/simulated-atlas/figures"
    targets = [f"{figures}/fig5-B-85mm.svg", f"{figures}/fig5-Z.png", "--keep-going"]
    printed = snakemake(project, *targets, project=project, command="embryome", fails=True)
    assert "has no panel 'Z'. Its panels are: A, B, C, D" in printed
    assert len(printed.splitlines()) < 15
    drawing = ElementTree.parse(project / targets[0]).getroot()
    (project / targets[0]).unlink()
    assert float(drawing.get("width").removesuffix("pt")) == pytest.approx(85 / 25.4 * 72, abs=0.1)
    texts = {text.text for text in drawing.findall(".//{*}text")}
    assert {"SIMULATED DATA", "Disruption", "middle"} <= texts
    assert "Tokens masked per trial" not in texts


def test_a_second_run_does_nothing(planned):
    assert planned() == set()


def test_a_comment_a_touch_a_reinstall_or_plumbing_reruns_nothing(project, planned):
    for part in ("workflow", "config", "envs", "resources"):
        for path in (project / part).rglob("*"):
            path.touch()
    with (
        appended(project / PACKAGE / "model/ranking.py", "\n# A comment.\n"),
        appended(project / PACKAGE / "tables.py", "\nCHANGED = True\n"),
        appended(project / PACKAGE / "steps/job.py", "\nCHANGED = True\n"),
    ):
        assert planned() == set()


def test_a_missing_figure_is_redrawn_with_no_analysis(project, planned, snakemake):
    figure = "results/simulated-ascidian/figures/fig6.png"
    before = (project / figure).read_bytes()
    (project / figure).unlink()
    assert planned(figure) == {"draw_models"}
    snakemake(project, project=project)
    assert (project / figure).read_bytes() == before


def test_a_figures_code_or_setting_reruns_only_figures(project, planned):
    with appended(project / PACKAGE / "figures/hourglass.py", "\nCHANGED = True\n"):
        assert planned() - ALWAYS == {"draw_with_claims"}
    rules = planned(config=atlas_with(figures={"dpi": 90})) - ALWAYS
    assert "draw_with_claims" in rules
    assert all(rule.startswith("draw_") for rule in rules)


def test_a_network_setting_does_not_retrain(planned):
    rules = planned(config=atlas_with(attention={"edges_per_gene": 4}))
    assert {"stage_network", "draw_with_claims"} <= rules
    assert not rules & {"tokenize", "train", "embed_cells", "link_genes"}


def test_another_model_links_genes_again_only_if_the_method_uses_it(planned):
    rules = planned(config=atlas_with(training={"effort": 1000}))
    assert {"train", "gene_cosines", "perturb", "retrained_evidence"} <= rules
    assert not rules & {"link_genes", "control_networks"}


def test_the_tokenizers_code_reruns_all_that_depends_on_it(project, planned):
    with appended(project / PACKAGE / "model/ranking.py", "\nCHANGED = True\n"):
        rules = planned()
    assert {"tokenize", "train", "link_genes", "draw_with_claims"} <= rules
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


def test_files_deleted_around_the_checkpoints_are_made_again(project, snakemake):
    config = {"datasets": {"simulated-ascidian": {"extends": "simulated-ascidian", "seed": 1}}}
    results = project / "results/simulated-ascidian"
    for name in ("embryos", "signal_stage32", "stage_plan", "hypotheses_stage32"):
        (results / f"tables/{name}.tsv").unlink()
    for name in ("figures/fig6.png", "stage32/marker_evidence.tsv"):
        (results / name).unlink()
    target = "results/simulated-ascidian/figures/fig6.png"
    snakemake(project, target, config=config, project=project)
    assert "neighbour" in set(read_table(results / "tables/hypotheses_stage32.tsv").hypothesis)
