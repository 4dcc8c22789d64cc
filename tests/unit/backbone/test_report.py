"""The report in a real browser, on tables whose every name is awkward."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from embryome.report.findings import Findings
from embryome.report.page import Contents, by_column, explored, report_page
from report_pages import Report

RESOURCES = Path(__file__).parents[3] / "resources"
ODD = "</script><b>x</b><!-- {{ 7 * 7 }} &amp; $a$"
OTHER = "NA"


def tables():
    genes, stage = [ODD, OTHER], {"stage": ODD}
    labels = {"cell": ["a", "b"], "time": ODD, "time_order": 0, "batch": [ODD, None]}
    scores = {"effect": [-2.0, 1.0], "low": np.nan, "high": np.nan, "fdr": [0.01, 0.9]}
    tests = {"knockout": ODD, "name": ODD, "n_cells": [12], "result": "1 beats the controls."}
    member = {"programme": 1, "stability": 0.5, "centrality": 1.0, "x": 0, "y": 0}
    activity = {"level": "time", "name": ODD, "activity": [1.5], "low": np.nan, "high": np.nan}
    columns = {
        "cells": labels,
        "umap": {"cell": ["b", "a"], "umap_1": [1.0, 2.0], "umap_2": 0.0},
        "courses": {"gene": genes, f"at {ODD}": [3.0, 4.0], "at 10": [5.0, 6.0]},
        "members": {"gene": genes, **stage, **member},
        "edges": {"source": genes, "target": genes[::-1], "weight": 0.5, **stage},
        "programmes": {"programme": [1], "name": ODD, "factors": None},
        "activity": {"programme": 1, **activity},
        "knockouts": {"knockout": ODD, "gene": [OTHER, "unchanged"], **stage, **scores},
        "knockout_summary": tests,
    }
    return {name: pd.DataFrame(table) for name, table in columns.items()}


def test_what_the_page_shows_is_decided_before_its_numbers_are_rounded():
    effects = {"knockout": "a", "stage": "s", "gene": [*"bc"], "fdr": [0.050001, 0.049999]}
    shares = pd.DataFrame({"visible": [0.499999, 0.5, np.nan]})
    shown = explored({"knockouts": pd.DataFrame(effects), "shares": shares})
    assert shown["knockouts"][["gene", "found"]].to_numpy().tolist() == [["c", True], ["b", False]]
    assert shown["shares"].hidden.tolist() == [True, False, False]


@pytest.fixture(scope="module")
def page(browser, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    contents = Contents(ODD, False, Findings([ODD], [ODD], [ODD]), "", ODD, {})
    parts = ((RESOURCES / name).read_text() for name in ("report.html", "report.js"))
    html = report_page(contents, tables(), *parts)
    path.write_text(html, encoding="utf-8")
    return Report(browser, path)


@pytest.mark.parametrize("view", ["summary", "genes", "modules", "knockouts", "cells", "methods"])
def test_names_stay_text(page, view):
    assert ODD in page.open(view).text
    assert not page.find("section b")
    assert page.errors() == []


def test_a_gene_is_found_in_any_case_and_leads_to_its_neighbours(page):
    page.look_up("na")
    assert page.traces()[0]["y"] == [4, 6]
    assert "It was not knocked out" in page.text
    page.find("#about-gene td button")[1].click()
    assert page.traces()[0]["y"] == [3, 5]
    assert f"{OTHER} falls" in page.text
    assert "unchanged" not in page.text
    page.look_up("absent")
    assert "No gene" in page.text


def test_cells_keep_their_own_labels_and_a_missing_one_is_shown(page):
    page.open("cells").choose("label", "batch")
    assert [trace["x"] for trace in page.traces()] == [[2], [1]]
    assert "none" in page.text


@given(st.lists(st.tuples(st.none() | st.text(), st.floats(-1e30, 1e30)), min_size=1))
def test_packing_a_table_keeps_its_text_and_four_digits(rows):
    names, values = map(list, zip(*rows, strict=True))
    packed = by_column(pd.DataFrame({"name": pd.Series(names, dtype=object), "value": values}))
    levels = [*packed["name"]["levels"], None]
    assert [levels[code] for code in packed["name"]["codes"]] == names
    assert packed["value"]["numbers"] == pytest.approx(values, rel=1e-3)
