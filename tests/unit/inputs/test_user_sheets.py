import csv
import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import count_files as files
from embryome.errors import InputError
from embryome.inputs import times
from embryome.inputs.atlas_cells import cell_table, read_annotations
from embryome.inputs.cell_sheet import lookalike_notes
from embryome.inputs.gene_sets import read_gene_list, read_gene_sets
from embryome.inputs.lineage_cells import embryo_table, read_lineage_cells
from embryome.inputs.sheets import read_sheet

SHEET = "cell,embryo,stage\nNA,001,8\nSEPT2,1,8\na5.3,A5.3,16\n"
ROWS = [["NA", "001", "8"], ["SEPT2", "1", "8"], ["a5.3", "A5.3", "16"]]
LINEAGE = {"cell": "cell", "embryo": "embryo", "stage": "stage", "mother": None}
ATLAS = {"cell": "cell", "time": "age", "embryo": "fish", "domain": None, "cell_type": None}
ATLAS["batch"] = None


@pytest.fixture
def saved(tmp_path):
    def save(content, name="sheet.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "content",
    [
        SHEET,
        SHEET.replace(",", "\t"),
        "sep=;\n" + SHEET.replace(",", ";"),
        "\ufeff" + SHEET.replace("\n", "\r\n"),
        SHEET.replace("\n", "\n,,\n\n"),
        "Cells, by embryo,\n\n" + SHEET,
        SHEET.replace("cell,embryo,stage", "Cell, EMBRYO ,Stage"),
        SHEET.replace("\n", ",\n"),
        SHEET + "cell,embryo,stage\n",
    ],
)
def test_how_a_sheet_was_saved_does_not_matter(saved, content):
    sheet = read_sheet(saved(content), required=["cell", "embryo"], optional=["stage", "mother"])
    assert list(sheet.columns) == ["cell", "embryo", "stage"]
    assert sheet.to_numpy().tolist() == ROWS


names = st.text("aA0 ,;\t\"'#$é", min_size=1).map(lambda name: f"x{name}x")


@given(st.lists(st.tuples(names, names).map(list), min_size=1), st.sampled_from(",;\t"))
def test_any_text_survives_a_sheet(tmp_path_factory, rows, delimiter):
    path = tmp_path_factory.mktemp("sheet") / "sheet.txt.gz"
    with gzip.open(path, "wt", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([["one", "two"], *rows])
    assert read_sheet(path, required=["one", "two"]).to_numpy().tolist() == rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SHEET.replace("embryo", "embyro"), "no column 'embryo'. Did you mean 'embyro'"),
        (SHEET + "NA,2,8\n", "line 5: duplicate cells: 'NA'"),
        (SHEET + "x,2,8,9\n", "line 5: 4 fields"),
        (SHEET + "x,,8\n", "'embryo' is missing for 1 cells: 'x'"),
        (SHEET + "x,2,gastrula\n", "holds 'gastrula'"),
        (SHEET + 'x,"2,8\ny,2,8\n', "quotation mark"),
        ("cell,embryo,stage,mother\nx,1,8,a\ny,1,8,b\n", "has the mothers 'a', 'b'"),
        ("cell,embryo,stage,mother\nx,1,8,a\ny,2,8,\n", "'mother' is missing"),
        (SHEET.encode("utf-16"), "not UTF-8"),
        ("cell,embryo,stage\n", "lists no cells"),
    ],
)
def test_a_faulty_sheet_is_refused_with_the_cause(saved, content, message):
    path = saved(content)
    with pytest.raises(InputError, match=f"sheet.csv.*{message}"):
        read_lineage_cells(LINEAGE, counts=path, sheet=path)


def test_an_embryo_cannot_exceed_its_stage(saved):
    path = saved("cell,embryo,stage\na,1,4-cell\nb,1,4\nc,1,4.0\nd,1,8 cell stage\n")
    cells = read_lineage_cells(LINEAGE, counts=path, sheet=path)
    assert embryo_table(cells, sides=2, path=path)["n_cells"].tolist() == [3, 1]
    with pytest.raises(InputError, match="embryo '1' has 3 cells, but stage 4 allows 2"):
        embryo_table(cells, sides=1, path=path)


@pytest.mark.parametrize(
    "ordered",
    [
        ["90 min", "10hpf", "24hpf", "2dpf", "10dpf"],
        ["< 100", "100-130", "580-650", "> 650"],
        ["E6.5", "E6.75", "E10"],
        ["-1", "2", "10"],
        ["day 2", "day 10"],
    ],
)
def test_time_points_sort_by_time(ordered):
    assert times.guessed_order(ordered[::-1]) == times.guessed_order(sorted(ordered)) == ordered


def test_stages_sort_by_time_only_if_names_tell_it():
    by_name = {"early": ["10hpf"], "late": ["2dpf"], "middle": ["24hpf"]}
    assert list(times.stages_in_order(by_name)) == ["early", "middle", "late"]
    unordered = {"one": ["shield", "E18"], "two": ["P0", "bud"]}
    assert list(times.stages_in_order(unordered).items()) == list(unordered.items())


def atlas_table(tmp_path, ages, stages, columns=ATLAS, sheet=None):
    obs = pd.DataFrame({"age": ages, "fish": "001"}, index=list("abc"))
    path = files.old_h5ad(tmp_path / "c.h5ad", obs, files.names("g"), {"X": np.ones((3, 1))})
    annotations = read_annotations(obs.index, columns, counts=path, sheet=sheet)
    return cell_table(annotations, times.stages_in_order(stages))


def test_cells_get_their_times_order_and_stage(tmp_path):
    stages = {"late": ["2dpf", "24hpf", "9dpf"], "early": ["10hpf"]}
    table = atlas_table(tmp_path, ["2dpf", "10hpf", "24hpf"], stages)
    assert table.to_numpy().tolist() == [
        ["a", "001", "2dpf", 2, 48, "late", 1],
        ["b", "001", "10hpf", 0, 10, "early", 0],
        ["c", "001", "24hpf", 1, 24, "late", 1],
    ]


def test_numeric_times_match_the_configs_numbers(tmp_path):
    table = atlas_table(tmp_path, np.float32([10, 8.1, 10]), {"one": [8.1], "two": [10]})
    assert table["time"].tolist() == ["10", "8.1", "10"]
    table = atlas_table(tmp_path, ["06", "8.50", "06"], {"one": [6], "two": [8.5]})
    assert table["stage"].tolist() == ["one", "two", "one"]


def test_a_sheet_adds_to_an_h5ads_columns_by_cell_name(tmp_path, saved):
    options = {"ages": ["1h"] * 3, "stages": {}, "columns": ATLAS | {"domain": "tissue"}}
    table = atlas_table(tmp_path, **options, sheet=saved("cell,Tissue\nc,NA\nb,\na,gut\n"))
    assert table["domain"].tolist() == ["gut", "", "NA"]
    with pytest.raises(InputError, match=r"1 of the 3 cells .* missing from .*sheet.csv: 'b'"):
        atlas_table(tmp_path, **options, sheet=saved("cell,tissue\nc,x\na,y\n"))


@pytest.mark.parametrize(
    ("ages", "stages", "columns", "message"),
    [
        (["1h", "2h", "3h"], {"all": ["1h", "2h"]}, {}, "in no stage: '3h'"),
        (["1h"] * 3, {"one": ["1h"], "two": ["1h"]}, {}, "in the stages 'one' and 'two'"),
        (["1h"] * 3, {"one": ["1h"], "two": ["2h"]}, {}, "no cell is in the stages 'two'"),
        (["bud", "shield", "bud"], {}, {}, "do not tell their order"),
        (["1h", None, "1h"], {}, {}, "'age' is missing for 1 cells: 'b'"),
        (["1h"] * 3, {}, {"embryo": "Fishes"}, "no column 'Fishes' in obs. Did you mean 'fish'"),
    ],
)
def test_faulty_time_points_and_columns_are_named(tmp_path, ages, stages, columns, message):
    with pytest.raises(InputError, match=message):
        atlas_table(tmp_path, ages, stages, ATLAS | columns)


def test_names_that_look_alike_are_pointed_out():
    cells = pd.DataFrame({"embryo": ["1", "01", "1"], "domain": ["gut", "skin", "Gut"]})
    (note,) = lookalike_notes(cells)
    assert note.endswith("'gut', 'Gut'.")


def test_gene_sets_and_lists_stay_text(saved):
    library = saved("one, two\t\tNA\tSEPT2,1.0\tNA\t\r\n\r\nthree\tabout\t001\n", "sets.gmt")
    assert read_gene_sets(library) == {"one, two": ["NA", "SEPT2"], "three": ["001"]}
    assert read_gene_list(saved("\ufeffGene\r\nNA\r\n\r\n 001 \r\nNA")) == ["NA", "001"]
    with pytest.raises(InputError, match="with tabs between them"):
        read_gene_sets(saved("term,about,a,b\n"))
    with pytest.raises(InputError, match="line 1 has 2 fields"):
        read_gene_list(saved("ENSG1,SOX2\n"))
