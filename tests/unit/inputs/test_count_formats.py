import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

import count_files as files
from count_files import SETTINGS
from embryome.errors import InputError
from embryome.inputs.counts import open_counts
from embryome.inputs.h5ad import read_part, write_h5ad
from embryome.store import counts as stored

CELLS = ["NA", "001", "A5.1", "a5.1"]
GIVEN = pd.DataFrame(
    np.random.default_rng(0).poisson(2, (4, 6)) * [1, 1, 900, 1, 1, 1],
    index=CELLS,
    columns=["SEPT2", "NA", "ERCC-00002", "007", "SEPT2", "a$b$"],
)
EXPECTED = GIVEN.iloc[:, [0, 1, 3, 5]].assign(SEPT2=GIVEN["SEPT2"].sum(axis=1))
CSV = GIVEN.T.to_csv(index_label="gene")

FORMATS = {
    "dense.h5ad": files.h5ad,
    "csr.h5ad": lambda path, counts: files.h5ad(path, counts, sparse.csr_matrix),
    "csc.h5ad": lambda path, counts: files.h5ad(path, counts, sparse.csc_matrix),
    "counts.h5ad": lambda path, counts: files.h5ad(path, counts, sparse.csr_matrix, "counts"),
    "raw.h5ad": lambda path, counts: files.h5ad(path, counts, sparse.csr_matrix, "raw"),
    "old.h5ad": lambda path, counts: files.old_h5ad(
        path, files.names(counts.index), files.names(counts.columns), {"X": counts.to_numpy()}
    ),
    "oldest.h5ad": files.oldest_h5ad,
    "tenx2": lambda path, counts: files.tenx_folder(path, counts, version=2),
    "tenx3": files.tenx_folder,
    "tenx.h5": files.tenx_h5,
    "rows.csv": files.table,
    "columns.csv.gz": lambda path, counts: files.table(path, counts.T),
    "rows.tsv.gz": lambda path, counts: files.table(path, counts.astype(float), sep="\t"),
    "from_r.txt": lambda path, counts: files.table(path, counts.T, sep=" ", index_label=False),
}
SAVED_AS = {
    "semicolons": CSV.replace(",", ";"),
    "crlf and a bom": "\ufeff" + CSV.replace("\n", "\r\n"),
    "blank rows": "\n" + CSV.replace("\n", "\n,,,,\n\n"),
    "title": "Raw counts, March\n\n" + CSV,
    "padded title": "Raw counts;;;;\n" + CSV.replace(",", ";"),
    "comment": "# made by a, b, c, d, e\n" + CSV,
    "spaces": CSV.replace(",", " , "),
    "empty last column": CSV.replace("\n", ",\n"),
    "totals": CSV + "__no_feature,9,9,9,9\nTotal,1,2,3,4\n",
}


def read(path, listed=CELLS, **settings):
    counts = open_counts(path, SETTINGS | settings, listed=listed)
    values = sparse.vstack(list(counts.blocks())).toarray()
    return pd.DataFrame(values, index=list(counts.cells), columns=list(counts.genes.index))


def assert_same(found, expected):
    assert found.to_dict("split") == expected.to_dict("split")


@pytest.mark.filterwarnings("ignore:Variable names are not unique")
@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_counts(tmp_path, name):
    layer = {"counts.h5ad": "counts", "raw.h5ad": "raw"}.get(name, "X")
    assert_same(read(FORMATS[name](tmp_path / name, GIVEN), layer=layer), EXPECTED)


@pytest.mark.parametrize("way", SAVED_AS)
def test_how_a_table_was_saved_does_not_matter(tmp_path, way):
    (path := tmp_path / "counts.csv").write_bytes(SAVED_AS[way].encode())
    assert_same(read(path), EXPECTED)


def test_changes_to_the_genes_are_told(tmp_path):
    notes = open_counts(files.table(tmp_path / "c.csv", GIVEN), SETTINGS, listed=CELLS).notes
    assert [note.split(" in ")[0] for note in notes] == [
        "Summed duplicate genes",
        "Left out spike-ins",
    ]
    assert "'SEPT2'" in notes[0]


@pytest.mark.parametrize("place", ["counts", "raw"])
def test_normalised_values_point_to_the_layer_with_counts(tmp_path, place):
    path = files.h5ad(tmp_path / "c.h5ad", EXPECTED, place=place)
    with pytest.raises(InputError, match=rf"c.h5ad \(X\) .*normalised.*set `layer: {place}`"):
        read(path)


@pytest.mark.parametrize(
    ("value", "problem"), [(-1, "negative"), (np.nan, "missing"), (np.inf, "large"), (0.4, "frac")]
)
def test_a_bad_value_is_named_with_its_cell_and_gene(tmp_path, value, problem):
    counts = EXPECTED.astype(float)
    counts.loc["A5.1", "007"] = value
    with pytest.raises(InputError, match=f"{problem}.*gene '007' in cell 'A5.1'"):
        read(files.h5ad(tmp_path / "c.h5ad", counts, sparse.csr_matrix))


def test_estimated_counts_are_rounded_on_request(tmp_path):
    assert_same(read(files.table(tmp_path / "c.csv", EXPECTED + 0.2), round_counts=True), EXPECTED)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CSV + "x,1,,3,4\n", "line 8, column '001': '' is a missing value"),
        (CSV + 'x,1,"1,200",3,4\n', "'1,200' is ambiguous"),
        (CSV + "x,1,2\n", "line 8: 2 values under 4"),
        (CSV.replace("a5.1", "A5.1"), "duplicate cells: 'A5.1'"),
        ("gene,x,y\ng,1,2\nh,3,4\n", "no cell of the sheet"),
        ("gene,NA,001\nNA,1,2\n001,3,4\n", "Set `cells_in"),
        ("NA,001\n1,2\n3,4\n", "starts with the cell 'NA'"),
        ("", "not a table of counts"),
    ],
)
def test_a_faulty_table_is_refused_with_the_cause(tmp_path, content, message):
    (path := tmp_path / "counts.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        read(path)


def test_unlisted_cells_are_left_out_on_request(tmp_path):
    path = files.table(tmp_path / "c.csv", GIVEN)
    assert_same(read(path, ["a5.1", "001"], only_listed_cells=True), EXPECTED.iloc[[1, 3]])


def test_genes_take_their_names_from_a_column(tmp_path):
    var = pd.DataFrame({"symbol": ["x", None, "x", "y"]}, index=list("abcd"))
    path = files.old_h5ad(tmp_path / "c.h5ad", files.names(CELLS), var, {"X": np.eye(4)})
    assert read(path, gene_names="symbol").sum().to_dict() == {"x": 2, "b": 1, "y": 1}
    with pytest.raises(InputError, match="Did you mean 'symbol'"):
        read(path, gene_names="Symbols")


def test_columns_of_text_describe_the_genes(tmp_path):
    (path := tmp_path / "c.tsv").write_text("id\tsymbol\tNA\t001\ng1\tsox2\t1\t2\ng2\t\t3\t4\n")
    assert read(path, gene_names="symbol").to_dict("list") == {"sox2": [1, 2], "g2": [3, 4]}


@given(arrays(np.int32, (7, 5), elements=st.integers(0, 3)), st.integers(1, 7), st.integers(1, 9))
def test_stored_counts_come_back_in_blocks_of_any_size(tmp_path_factory, values, written, asked):
    path = tmp_path_factory.mktemp("stored") / "counts.h5ad"
    blocks = [sparse.csr_matrix(values[start : start + written]) for start in range(0, 7, written)]
    write_h5ad(path, obs=files.names("abcdefg"), var=files.names("vwxyz"), counts=blocks)
    assert np.array_equal(sparse.vstack(list(stored.chunks(path, cells=asked))).toarray(), values)
    assert np.array_equal(read_part(path, "X").toarray(), values)
