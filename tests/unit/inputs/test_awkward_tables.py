"""Count tables, sheets and gene lists as people really save them."""

import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from count_files import counts_read
from embryome.atlas.gene_sets import match_sets
from embryome.atlas.networks.known import listed_edges
from embryome.errors import InputError
from embryome.inputs import refusals
from embryome.inputs.cell_sheet import lookalike_notes, read_cell_sheet
from embryome.inputs.gene_sets import read_gene_list, read_gene_sets
from embryome.inputs.geometry import read_areas, read_positions, read_sisters
from embryome.inputs.markers import read_markers
from embryome.inputs.table_numbers import NumberReader
from embryome.model.tokens import Vocabulary

CELLS = ["k0", "k1"]
COUNTS = {"foxa2": {"k0": 5, "k1": 2000}, "sox3": {"k0": 0, "k1": 7}}
PLAIN = "gene,k0,k1\nfoxa2,5,2000\nsox3,0,7\n"
SHEET = {"k0": ["6hpf", "a b"], "k1": ["9hpf", "c"]}
FLY = ["Dl", "dl", "H", "h", "wg"]


@pytest.fixture
def saved(tmp_path):
    def save(content, name="file.csv"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name

    return save


def workbook(path, **sheets):
    with pd.ExcelWriter(path) as writer:
        for name, rows in sheets.items():
            pd.DataFrame(rows).to_excel(writer, sheet_name=name, header=False, index=False)
    return path


def labels(path):
    sheet = read_cell_sheet(path, cell="cell", required=["time", "embryo"])
    assert list(read_cell_sheet(path, cell="cell").index) == list(sheet.index)
    return sheet[["time", "embryo"]].T.to_dict("list")


@pytest.mark.parametrize(
    "content",
    [
        ",gene,k0,k1\n1,foxa2,5,2000\n2,sox3,0,7\n",
        ",gene,k0,k1\n17,foxa2,5,2000\n4,sox3,0,7\n",
        "No.,gene,k0,k1\n1,foxa2,5,2000\n2,sox3,0,7\n",
        '"gene" "k0" "k1"\n"1" "foxa2" 5 2000\n"2" "sox3" 0 7\n',
        ",cell,foxa2,sox3\n0,k0,5,0\n1,k1,2000,7\n",
        "foxa2,sox3,cell\n5,0,k0\n2000,7,k1\n",
        "k1,k0,gene\n2000,5,foxa2\n7,0,sox3\n",
        "# Program:featureCounts\nGeneid\tChr\tStart\tEnd\tStrand\tLength\tk0\tk1\n"
        "foxa2\t1\t10\t90\t+\t81\t5\t2000\nsox3\t2\t5\t9\t-\t5\t0\t7\n",
        PLAIN + "no_feature,9,9\nambiguous,1,1\ntoo_low_aQual,2,2\nalignment_not_unique,3,3\n",
        "gene;k0;k1\nfoxa2;5,0;2000,0\nsox3;0,0;7,0\n",
        "gene;k0;k1\nfoxa2;5.000;2000.000\nsox3;0.000;7.000\n",
    ],
)
def test_only_counts_are_read_as_counts(saved, content):
    assert counts_read(saved(content), CELLS) == COUNTS


def test_genes_with_numbers_for_names_keep_them(saved):
    path = saved("entrez,symbol,k0,k1\n30126,foxa2,5,2000\n30529,sox3,0,7\n")
    assert list(counts_read(path, CELLS)) == ["30126", "30529"]


def test_real_genes_are_not_taken_for_labels(saved):
    genes = ["pct-1", "PCTP", "age-1", "tim", "DPF1", "PC", "CEL", "SUMO1", "NCOR1"]
    path = saved(pd.DataFrame(1, index=CELLS, columns=genes).to_csv())
    assert list(counts_read(path, CELLS)) == genes


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("cell,embryo,nCount_RNA,g\nk0,1,6,1\nk1,2,7,0\n", "'embryo', 'nCount_RNA' among"),
        ("cell,fish,g\nk0,1,1\nk1,2,0\n", "'fish' among"),
        ("cell,tissue,g\nk0,gut,1\nk1,eye,0\n", "'tissue' among"),
        (PLAIN + "percent.mt,1,2\n", "'percent.mt' among"),
        ("gene;k0;k1\nfoxa2;5;2.000\n", "line 2, column 'k1': '2.000' is ambiguous"),
        ("gene\tk0\tk1\nfoxa2\t5\t2.000\n", "'2.000' is ambiguous"),
        ("gene;k0;k1\nfoxa2;5,5;2.000\n", "'2.000' is ambiguous"),
        ("gene,k0,k1,\nfoxa2,5,6,7\nsox3,1,2,3\n", "one name short"),
        (PLAIN + "x\0,1,1\n", "NUL"),
    ],
)
def test_an_ambiguous_table_is_refused(saved, content, message):
    with pytest.raises(InputError, match=message):
        counts_read(saved(content), CELLS, columns={"embryo": ["time", "fish"]}, round_counts=True)


@given(st.lists(st.integers(0, 10**7), min_size=1, max_size=4), st.sampled_from(".,"))
def test_grouped_thousands_are_never_read_as_decimals(numbers, mark):
    reader = NumberReader("file", doubts_points=True)
    fields = [f"{number:,}".replace(",", mark) for number in numbers]

    def read():
        values = reader.read(1, fields, fields)
        reader.finish()
        return values.tolist()

    if max(numbers) < 1000:
        assert read() == numbers
    else:
        with pytest.raises(InputError):
            read()


@pytest.mark.parametrize(
    "content",
    [
        ",time,embryo\nk0,6hpf,a b\nk1,9hpf,c\n",
        "Unnamed: 0,time,embryo\nk0,6hpf,a b\nk1,9hpf,c\n",
        "time\tembryo\nk0\t6hpf\ta b\nk1\t9hpf\tc\n",
        '"time" "embryo"\n"k0" "6hpf" "a b"\n"k1" "9hpf" "c"\n',
        '"cell" "time" "embryo"\n"1" "k0" "6hpf" "a b"\n"2" "k1" "9hpf" "c"\n',
        ",cell,time,embryo\n1,k0,6hpf,a\xa0b\n2,k1,9hpf,c\n",
        'cell,time,embryo,note\nk0,6hpf,a b,"two\nlines"\nk1,9hpf,c,\n',
    ],
)
def test_row_names_name_the_cells(saved, content):
    assert labels(saved(content)) == SHEET


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("cell,time,embryo\nk0,6hpf,a,x\nk1,9hpf,c,y\n", "line 2: 4 fields"),
        ('cell,note,time,embryo\nk0,",6hpf,a\nk1,",9hpf,c\n', "line 2: a quotation mark"),
        ("cell;time;embryo\nk0;900;a\nk1;1.200;c\n", "'1.200' is ambiguous"),
    ],
)
def test_an_ambiguous_sheet_is_refused(saved, content, message):
    with pytest.raises(InputError, match=message):
        labels(saved(content))


def test_a_workbook_is_read_from_the_worksheet_that_fits(tmp_path):
    cells = [["Cells"], [], ["cell", "time", "embryo"], *([k, *row] for k, row in SHEET.items())]
    counts = [[None, *CELLS], ["foxa2", 5, 2000.0], ["sox3", 0, 7]]
    assert labels(workbook(tmp_path / "a.xlsx", about=[["Read me"]], cells=cells)) == SHEET
    path = workbook(tmp_path / "b.xlsx", about=[["Read me"]], counts=counts)
    assert counts_read(path, CELLS) == COUNTS
    with pytest.raises(InputError, match="worksheets 'one', 'two'"):
        labels(workbook(tmp_path / "c.xlsx", one=cells, two=cells))


@pytest.mark.parametrize("role", ["embryo", "mother", "domain", "cell_type"])
def test_a_missing_value_as_a_name_is_pointed_out(role):
    (note,) = lookalike_notes(pd.DataFrame({role: ["a", "NA", "NAc"]}))
    assert f"{role} 'NA' looks like a missing value" in note


@pytest.mark.parametrize("stage", ["16", "16.0", "16-cell", "1.6e+01"])
def test_every_table_reads_a_stage_alike(saved, stage):
    path = saved(f"stage,gene,blastomere,verified\n{stage},pem,B5.2,No\n8,pem,B4.1,yes\n")
    assert read_markers(path, "16", ["B5.2"]).to_numpy().tolist() == [["pem", "", ["B5.2"], False]]
    assert read_sisters(saved(f"stage,cell_a,cell_b\n{stage},a,b\n")).stage.tolist() == [16]


def test_positions_take_either_decimal_mark_unless_it_is_in_doubt(saved):
    header = "stage;blastomere;x;y;z\n"
    for row in ("1,5;2,125;3", "1.5;2.125;3"):
        positions = read_positions(saved(f"{header}8;a;{row}\n"))
        assert positions[["x", "y", "z"]].to_numpy().tolist() == [[1.5, 2.125, 3]]
    with pytest.raises(InputError, match=r"'2.000' is ambiguous"):
        read_positions(saved(f"{header}8;a;1;2.000;3\n"))


def test_quotes_in_a_gmt_file_are_text(saved):
    path = saved('S1\t"cut off\ta\tb\nS2\tx\tc\td\nS3\tthe "big" set\te\tf\n"S4"\t""\t"g"\n')
    sets = {term: "".join(genes) for term, genes in read_gene_sets(path).items()}
    assert sets == {"S1": "ab", "S2": "cd", "S3": "ef", "S4": "g"}


def test_an_exact_gene_name_wins_everywhere():
    library = {"Notch": ["Dl", "H", "WG"]}
    assert match_sets(library, FLY)["Notch"].tolist() == [0, 2, 4]
    assert match_sets(library, ["dl", "wg"], among=FLY)["Notch"].tolist() == [1]

    vocabulary = Vocabulary(FLY, np.ones(5))
    listed = pd.DataFrame({"source": ["Dl", "DL", "dl"], "target": ["H", "wg", "WG"]})
    edges = listed_edges(listed, vocabulary, where="known.csv")
    assert [vocabulary.names(edge) for edge in edges.T] == [["Dl", "H"], ["dl", "wg"]]


@pytest.mark.parametrize("what", ["characters in a line", "lines", "bytes in a sheet or list"])
@pytest.mark.parametrize("read", [labels, read_gene_list, read_gene_sets])
def test_text_past_a_limit_is_refused(tmp_path, monkeypatch, what, read):
    monkeypatch.setitem(refusals.LIMITS, what, 100)
    (path := tmp_path / "big.gz").write_bytes(gzip.compress(b"x" * 101 + b"\n" * 101))
    with pytest.raises(InputError, match=f"more than 100 {what}"):
        read(path)


def test_a_third_side_in_a_table_of_areas_is_refused(tmp_path):
    text = "embryo,blastomere,side,neighbour,neighbour_side,area\n"
    text += "e,A3,left,B3,left,1\ne,B3,Left,A3,left,1\ne,A3,right,B3,right,1\n"
    (path := tmp_path / "areas.csv").write_text(text)
    assert set(read_areas(path, symmetric=True)["side"]) == {"left", "right"}
    path.write_text(text + "e,B3,rihgt,A3,right,1\n")
    with pytest.raises(InputError, match=r"'left', 'right', 'rihgt'. An embryo has two sides"):
        read_areas(path, symmetric=True)
