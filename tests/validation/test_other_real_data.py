"""Real data unlike the papers': an atlas with no embryos, and a lineage with no geometry."""

import time

import pandas as pd

from embryome.tables import read_table
from report_pages import Report

STAGES = {"early": ["B", "G3", "G4"], "middle": ["G5", "G6", "N0"], "late": ["N1", "N3", "L0"]}


def built(snakemake, folder, dataset):
    snakemake(folder, config={"datasets": {"real": dataset | {"preset": "small"}}})
    results = folder / "results" / "real"
    return results, {path.stem for path in (results / "figures").glob("*.pdf")}


def test_amphioxus_runs_to_its_figures_with_no_embryos(
    snakemake, shared, tmp_path, browser, record
):
    dataset = {
        "kind": "atlas",
        "counts": str(shared / "data" / "amphioxus" / "amphioxus.h5ad"),
        "columns": {"time": "stage", "cell_type": "lineage"},
        "stages": STAGES,
    }
    results, figures = built(snakemake, tmp_path, dataset)
    claims = read_table(results / "claims.tsv")
    record("claims with a value", claims["observed"].notna().sum())
    record("claims with an interval", claims["low"].notna().sum(), "0")
    assert figures >= {"fig1", "fig3", "fig4", "fig4_controls", "fig5", "figS5", "training"}
    assert set(claims["verdict"]) == {"underpowered", "not tested"}
    for name in ("similarity_controls", "control_waists", "perturbation", "neighbour_accuracy"):
        table = read_table(results / "tables" / f"{name}.tsv")
        assert len(table), name
        assert table.filter(regex="(^|_)(low|high)$").isna().all(axis=None), name
    times = read_table(results / "tables" / "similarity_summary.tsv").query("level == 'time'")
    assert times["time"].tolist() == [name for listed in STAGES.values() for name in listed]
    assert times["median"].notna().all()
    assert "No embryo is recorded" in (results / "skipped.tsv").read_text()
    hubs = claims.loc[claims["claim"].str.startswith("Fig. 5"), "observed"]
    assert hubs.notna().tolist() == [True] * 3

    start, page = time.perf_counter(), Report(browser, results / "report.html")
    record("seconds for the report to open", f"{time.perf_counter() - start:.1f}", 3)
    assert all(page.open(view).text for view in page.views)
    assert page.errors() == []


def test_mouse_cleavage_runs_as_a_lineage(snakemake, shared, tmp_path, record):
    dataset = {
        "kind": "lineage",
        "counts": str(shared / "data" / "mouse" / "cleavage.h5ad"),
        "symmetric": False,
        "reference_stage": 2,
    }
    results, figures = built(snakemake, tmp_path, dataset)
    assert figures >= {"fig1", "fig2", "fig4", "fig5", "fig6"}
    assert "no contact graph" in (results / "skipped.tsv").read_text()
    types = pd.concat(
        {n: read_table(results / f"stage{n}" / "cell_types.tsv") for n in (4, 8, 16)}
    ).groupby(level=0)["cell_type"]
    for stage, count in types.nunique().items():
        record(f"cell types at {stage} cells", count)
    assert types.size().tolist() == [14, 28, 50]
    assert read_table(results / "claims.tsv")["control"].notna().all()
