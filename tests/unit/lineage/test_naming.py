from itertools import permutations
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from embryome.errors import InputError
from embryome.inputs.name_clues import read_clues
from embryome.lineage.geometry import geometries
from embryome.lineage.stages import why_unplaced
from embryome.lineage.types.naming import MARGIN, find_gene, marker_levels, place_types
from embryome.lineage.types.pooling import pools_of
from embryome.lineage.types.type_names import name_types
from embryome.lineage.types.typed_cells import TypedCells
from embryome.tables import read_table

RESOURCES = Path(__file__).parents[3] / "resources"


@given(st.integers(0, 10_000))
def test_the_possible_types_equal_a_search_of_every_placement(seed):
    rng, slots = np.random.default_rng(seed), np.array([0, 0, 1, 2, 2])
    signatures = rng.random((3, 2)) < 0.5
    is_high, levels = signatures[slots], np.abs(signatures - rng.uniform(0, 0.45, (3, 2)))
    ways = np.array(list(permutations(slots)))
    costs = np.abs(is_high - levels[ways]).sum(axis=(1, 2))
    expected = (ways[costs < costs.min() + MARGIN][:, :, None] == np.arange(3)).any(axis=0)
    np.testing.assert_array_equal(
        place_types(is_high, levels, np.bincount(slots)).possible, expected
    )


def test_sizes_settle_the_unmarked_cells_only_when_one_type_is_left():
    is_high, levels = np.array([[True], [False], [False], [False]]), np.array([[1.0], [0.0]])
    assert place_types(is_high, levels, np.array([1, 3])).types.tolist() == [0, 1, 1, 1]
    assert place_types(is_high, levels, np.array([3, 1])).types.tolist() == [0, -1, -1, -1]


def test_markers_that_disagree_settle_nothing():
    is_high = np.array([[True] * 3, [False] * 3])
    found = place_types(is_high, np.array([[1.0, 1, 0], [0, 0, 1]]), np.array([1, 1]))
    assert found.types.tolist() == [-1, -1]
    assert found.contradictions[:, 2].all()


def test_a_flat_or_noisy_marker_is_not_used():
    levels = marker_levels(np.array([[0, 0, 0.0], [3, 0.3, 3]]), np.array([0.5, 0.01, 2]))
    np.testing.assert_array_equal(levels, [[0, np.nan, np.nan], [1, np.nan, np.nan]])


def test_markers_match_by_id_or_by_name():
    genes = ["KH2012:KH.C1.755", "FOXD", "tbx6", "TBX6"]
    assert find_gene(["KH.C1.755", "pem"], genes) == 0
    assert find_gene(["KH.C8.890", "FoxD"], genes) == 1
    assert find_gene(["TBX6"], genes) == 3
    assert find_gene(["Tbx6", ""], genes) is None


def test_the_shipped_markers_name_real_blastomeres():
    shapes = geometries(read_table(RESOURCES / "ascidian_contacts.tsv"), sides=2)
    markers = read_table(RESOURCES / "ascidian_markers.tsv")
    assert set(markers.stage.map(int)) == set(shapes)
    for stage, rows in markers.groupby("stage"):
        assert set(rows.blastomere) <= set(shapes[int(stage)].blastomeres)


@pytest.fixture
def name(tmp_path):
    """Names three types of one cell. A marker settles C1, and nothing tells C2 from C3."""
    types = ["C1", "C2", "C3"]
    expression = anndata.AnnData(np.tile(4 * np.eye(3), (2, 1)), layers={"error": np.ones((6, 3))})
    expression.obs_names = [f"cell{number}" for number in range(6)]
    expression.var_names = ["NA", "001", "SEPT2"]
    cells = pd.DataFrame({"cell": expression.obs_names, "cell_type": types * 2, "confidence": 1.0})
    tree = pd.DataFrame(
        {"node": ["N1", "N2", *types], "parent": [None, "N1", "N1", "N2", "N2"]}
    ).assign(cell_type=[None, None, *types], blastomeres=[3, 2, 1, 1, 1])
    relations = pd.DataFrame({"cell_a": "A", "cell_b": ["a", "B"], "relation": "contact"})
    markers, own = tmp_path / "markers.csv", tmp_path / "own.tsv"
    markers.write_text("stage,gene,blastomere\n6,NA,B\n6,absent,A\n12,001,other\n")

    def run(type_names=None, provisional=()):
        own.write_text(type_names or "")
        clues = read_clues(relations, 6, markers=markers, type_names=own if type_names else None)
        return name_types(
            TypedCells.of(expression, cells),
            tree.assign(provisional=tree.node.isin(provisional)),
            clues,
            stage=6,
        )

    return run


def placed(tables):
    return dict(tables["placement"].to_numpy())


def test_an_open_placement_comes_with_a_table_that_settles_it_once_filled(name, caplog):
    with caplog.at_level("INFO", logger="embryome"):
        tables = name()
    assert "2 of 3 blastomeres have no certain type" in caplog.text
    assert placed(tables) == {"B": "C1", "a": "", "A": ""}
    draft, evidence = tables["names"], tables["evidence"]
    assert draft.blastomere.tolist() == ["B", "", ""]
    assert draft.candidates.tolist() == ["", "A a", "A a"]
    assert [genes.split()[0] for genes in draft.high_genes] == ["NA", "001", "SEPT2"]
    assert set(evidence.note[evidence.gene == "absent"]) == {"not in the data"}

    draft.loc[1, "blastomere"] = "a"
    assert placed(name(draft.to_csv(sep="\t", index=False))) == {"B": "C1", "a": "C2", "A": "C3"}


def test_a_provisional_split_that_no_marker_confirms_is_pooled_for_the_models(name):
    tables = name(provisional=["N2", "C2", "C3"])
    assert placed(tables) == {"B": "C1", "a": "C2+C3", "A": "C2+C3"}
    assert pools_of(tables["names"]) == {"C2": "C2+C3", "C3": "C2+C3"}
    assert not why_unplaced(tables["names"].to_dict("records"))
    assert why_unplaced(name()["names"].to_dict("records"))

    draft = tables["names"].assign(blastomere=["B", "a", ""]).to_csv(sep="\t", index=False)
    assert placed(name(draft, provisional=["N2", "C2", "C3"])) == {"B": "C1", "a": "C2", "A": "C3"}


def test_the_users_table_overrules_the_markers(name):
    tables = name("stage,cell_type,blastomere\n6,C1,A\n6,C2,B\n")
    assert placed(tables) == {"A": "C1", "B": "C2", "a": "C3"}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("6,C2,b,", "no blastomere 'b'. Case matters"),
        ("6,C9,A,", "no type is 'C9'"),
        ("6,C2,A,\n6,C3,A,", "listed twice"),
        ("6,C2,A,\n6,C2,a,", "has 1 blastomeres, not 2"),
        ("6,C2,A,cell0", "cell0 is no longer in C2"),
        ("six,C2,A,", "Write the number of cells"),
    ],
)
def test_a_wrong_table_of_names_is_refused(name, rows, message):
    with pytest.raises(InputError, match=message):
        name(f"stage,cell_type,blastomere,example_cell\n{rows}\n")
