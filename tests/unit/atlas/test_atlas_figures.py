"""The steps behind Figures 1 to 4, on data too thin for most of what they show."""

import io

import numpy as np
import pandas as pd
import pytest

from embryome.atlas.networks.degrees import degree_distribution, fit_power_law
from embryome.atlas.similarity.pooling import STATUSES
from embryome.figures import (
    cell_type_timing,
    developmental_axis,
    domain_trends,
    enriched_terms,
    hourglass,
    influence,
)
from embryome.steps.atlas import cell_type_timing as timing_step
from embryome.steps.atlas import domain_trends as trends_step
from embryome.steps.atlas import enrichment, enrichment_summary, influence_terms
from embryome.steps.job import Files, Job
from embryome.tables import read_table, write_table

GENES = [f"gene{index}" for index in range(200)]
ENRICHMENT = {"min_size": 8, "max_size": 100, "permutations": 100, "fdr": 0.05, "top_terms": 10}
ENRICHMENT["categories"] = {"developmental": ["development"]}


def run(step, folder, inputs, outputs, settings, **wildcards):
    """Tables go in and come out through files, as they do in the workflow."""
    paths = {}
    for name, given in inputs.items():
        paths[name] = str(folder / f"input_{name}")
        if isinstance(given, str):
            (folder / f"input_{name}").write_text(given)
        else:
            write_table(given, paths[name])
    files = Files(paths), Files({name: str(folder / name) for name in outputs})
    job = Job("step", *files, wildcards, {"seed": 0, **settings}, console=io.StringIO())
    step.run(job)
    return {name: read_table(folder / name) for name in outputs}, job.console.getvalue()


def words_on(figure):
    figure.set_layout_engine("none")
    texts = [text for axes in figure.axes for text in (axes.title, *axes.texts)]
    return " ".join(" ".join(text.get_text() for text in texts).split())


def enrich(folder, library, *, jobs=1, status="kept"):
    scores = pd.DataFrame({"gene": GENES, "similarity": np.linspace(1, 0.9, 200), "status": status})
    genes = pd.concat(scores.assign(time=f"0{order}", time_order=order) for order in range(2))
    inputs, names = (
        {"similarity": genes, "counted": scores, "library_go": library},
        ("enrichment", "overlap"),
    )
    settings = {"enrichment": ENRICHMENT | {"jobs": jobs}}
    parts = [run(enrichment, folder, inputs, names, settings, part=k)[0] for k in range(jobs)]
    joined = {name: pd.concat(part[name] for part in parts[:2]) for name in names}
    return run(enrichment_summary, folder, joined, (*names, "top", "terms"), settings)


def test_enrichment_is_the_same_in_any_number_of_jobs(tmp_path):
    library = "eye development\t\t" + "\t".join(GENES[:40:2]).upper()
    one, three = (enrich(tmp_path, library, jobs=jobs)[0] for jobs in (1, 3))
    pd.testing.assert_frame_equal(one["enrichment"], three["enrichment"])
    assert one["top"][["time", "significant"]].to_numpy().tolist() == [["00", 1], ["01", 1]]
    figure = enriched_terms.draw(terms=one["terms"], overlap=one["overlap"], enrichment=ENRICHMENT)
    assert "names 10% of the ranked genes" in words_on(figure)


@pytest.mark.parametrize("status", ["kept", "too_variable"])
def test_a_library_that_matches_nothing_is_a_result(tmp_path, status):
    tables, console = enrich(tmp_path, "eye development\t\tPAX6\tSIX3", status=status)
    assert ("names 0%" in console) == (status == "kept")
    assert tables["overlap"]["tested_sets"].tolist() == [0, 0]
    figure = enriched_terms.draw(
        terms=tables["terms"], overlap=tables["overlap"], enrichment=ENRICHMENT
    )
    assert "No term" in words_on(figure)


def summary_of(median):
    rows = pd.DataFrame({"time": ["00", "01"], "time_order": [0, 1], "name": "NA"})
    rows[["q05", "q25", "median", "q75", "q95"]], rows[list(STATUSES)] = median, 0
    return pd.concat(rows.assign(level=level) for level in ("time", "domain", "cell_type"))


@pytest.mark.parametrize(
    ("median", "trend", "timing"),
    [(0.9, "too few time points", "too few to compare"), (np.nan, "Too few genes", "No cell type")],
)
def test_two_time_points_give_no_trend_and_no_test(tmp_path, median, trend, timing):
    inputs = {"summary": summary_of(median)}
    settings = {"trends": {"resamples": 100, "significance": 0.05}}
    tables, _ = run(trends_step, tmp_path, inputs, ("trends", "lines"), settings)
    assert trend in words_on(domain_trends.draw(**inputs, **tables))
    tables, _ = run(timing_step, tmp_path, inputs, ("units", "tests"), settings)
    assert timing in words_on(cell_type_timing.draw(**inputs, **tables))


def test_figure_1_has_the_panels_that_the_columns_allow():
    summary = summary_of(np.nan)
    cells = summary.assign(cells=2, similarity=0.9, between_embryo_sd=np.nan)
    umap = summary[["time"]].assign(umap_1=range(6), umap_2=range(6))
    tables = {"genes": summary, "cells": cells, "embryos": cells}
    assert len(developmental_axis.draw(**tables, umap=umap).axes) == 3
    with_types = developmental_axis.draw(**tables, umap=umap.assign(cell_type=["a", None] * 3))
    assert "By cell type" in words_on(with_types)
    assert "Too few genes" in words_on(with_types)


def test_figure_4_says_when_no_power_law_can_be_fitted():
    degrees = np.array([1, 1, 2, 0])
    fit = fit_power_law(degrees)
    measures = [
        "clustering",
        "stage_genes",
        "genes",
        "edges_before_pruning",
        "density_before_pruning",
    ]
    measures += [
        f"{algorithm}_{measure}{sd}"
        for algorithm in hourglass.ALGORITHMS
        for measure in ("modularity", "cross_module_weight")
        for sd in ("", "_sd")
    ]
    networks = pd.DataFrame([{"stage": "only", **dict.fromkeys(measures, 1), **vars(fit)}])
    figure = hourglass.draw(
        networks=networks, degrees=degree_distribution(degrees, fit).assign(stage="only")
    )
    assert "No stage has a tail" in words_on(figure)
    assert "α =" not in words_on(figure)


def test_a_term_is_found_among_the_senders_alone(tmp_path):
    roles = np.repeat(["sender", "neither", "receiver"], [20, 160, 20])
    genes = pd.DataFrame({"gene": GENES, "role": roles, "sent": 1, "received": 1, "influence": 0})
    genes = pd.concat([genes.assign(stage="a"), genes.assign(stage="b", role="neither")])
    inputs = {
        "influence": genes,
        "counted": genes,
        "library_go": "signalling\t\t" + "\t".join(GENES[5:25]),
    }
    settings = {"enrichment": {"min_size": 8, "max_size": 100}}
    terms = run(influence_terms, tmp_path, inputs, ["terms"], settings)[0]["terms"]
    enriched = terms.loc[terms["fdr"] < 0.05, ["stage", "role", "overlap"]]
    assert enriched.to_numpy().tolist() == [["a", "sender", 15]]
    figure = influence.draw(influence=genes, terms=terms, enrichment=ENRICHMENT)
    assert words_on(figure).count("No term is enriched") == 1
