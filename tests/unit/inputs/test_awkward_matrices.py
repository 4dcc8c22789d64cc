"""Matrix Market, 10x h5, h5ad, zarr and loom files as other programs write them, or damaged."""

import shutil

import anndata as ad
import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import count_files as files
from count_files import counts_read
from embryome.errors import InputError
from embryome.inputs.cell_sheet import read_obs
from embryome.inputs.counts import open_counts
from embryome.inputs.formats import matrix_market
from embryome.inputs.formats.matrix_market import read_matrix_market
from embryome.inputs.gene_groups import gene_groups
from embryome.inputs.h5ad import read_part, write_h5ad

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

GIVEN = pd.DataFrame([[90, 1, 9], [0, 2**24 + 1, 3]], ["k0", "k1"], ["COX1", "mtor", "g"])
BANNER = "%%MatrixMarket matrix coordinate integer general\n"
QC = dict.fromkeys(["noncoding", "max_mitochondrial_percent", "max_noncoding_percent"])


def annotated(form=sparse.csr_matrix, **var):
    obs = files.names(GIVEN.index).assign(time=[6.0, 8.5], extra=[0, 1])
    return ad.AnnData(form(GIVEN.to_numpy()), obs, files.names(GIVEN.columns).assign(**var))


@pytest.fixture
def h5ad(tmp_path):
    annotated().write_h5ad(path := tmp_path / "c.h5ad")
    return path


def replace(file, key, values):
    del file[key]
    file[key] = values


def test_exponents_in_an_integer_matrix_count(tmp_path):
    (path := tmp_path / "m.mtx").write_text(BANNER + "%\n2 2 3\n1 1 1e+05\n2e0 2 2.5e+02\n\n1 2 7")
    assert read_matrix_market(path, genes=2, cells=2).toarray().tolist() == [[1e5, 0], [7, 250]]


@pytest.mark.parametrize("values", [[[1, 0, 4], [2, 3, 0]], [[1, 5], [5, 0]]])
def test_matrices_that_scipy_writes_come_back(tmp_path, values):
    genes, cells = np.shape(values)
    for matrix, symmetry in ((sparse.coo_matrix(values), None), (np.array(values), "general")):
        scipy.io.mmwrite(path := tmp_path / "m.mtx", matrix, symmetry=symmetry)
        assert read_matrix_market(path, genes=genes, cells=cells).T.toarray().tolist() == values


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("2 2 2\n1 1 3 5 1\n2 2 0 9 2\n", "line 3: '1 1 3 5 1'"),
        ("2 2 3\n1 1 3\n1 2 3\n2 2 1,200\n", "line 5: '2 2 1,200'"),
        ("2 2 2\n1 1 3\n0 1 3\n", "line 4"),
        ("2 2 2\n1 1 3\n1.5 1 3\n", "line 4"),
        ("2 2 2\n1 1 3\n2 2 \n", "line 4: '2 2'"),
        ("2 2 2\n1 1 3\n2 2 NA\n", "line 4"),
        ("2 2 2\n1 1 3\n2 2 0x10\n", "line 4"),
        ('2 2 2\n1 1 3\n2 2 "3"\n', "line 4"),
        ("2 2 2\n1 1 3\n2 2 \0\n", "NUL byte"),
        ("2 2 2\n1 1 3\n", "announces 2 values, but 1 follow"),
        ("2 2 1\n1 1 3\n2 2 3\n", "but more follow"),
        ("2 2 99999999999\n", "the limit"),
        ("2 99999999999 1\n", "the limit"),
        ("", "does not give the matrix's size"),
    ],
)
@pytest.mark.parametrize("block", [1, 2**20])
def test_a_faulty_matrix_market_file_is_refused(tmp_path, monkeypatch, body, message, block):
    monkeypatch.setattr(matrix_market, "BLOCK_CHARACTERS", block)
    (path := tmp_path / "m.mtx").write_text(BANNER + body)
    with pytest.raises(InputError, match=message):
        read_matrix_market(path, genes=2, cells=2)


@given(
    gaps=st.lists(st.sampled_from([" ", "\t", "  "]), min_size=6, max_size=6),
    ending=st.sampled_from(["\n", "\r\n", " \n", "\n\n", "\n% a note\n"]),
    block=st.integers(1, 60),
)
def test_spacing_and_blocks_change_no_count(tmp_path_factory, gaps, ending, block):
    lines = [gap.join(map(str, [n // 3 + 1, n % 3 + 1, 7 * n])) for n, gap in enumerate(gaps)]
    path = tmp_path_factory.getbasetemp() / "spaced.mtx"
    path.write_bytes((BANNER + ending.join(["2 3 6", *lines])).encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(matrix_market, "BLOCK_CHARACTERS", block)
        counts = read_matrix_market(path, genes=2, cells=3)
    assert counts.T.toarray().tolist() == [[0, 7, 14], [21, 28, 35]]


def test_a_10x_list_may_have_been_saved_with_commas(tmp_path):
    listed = files.tenx_folder(tmp_path / "mex", GIVEN, version=2) / "genes.tsv"
    listed.write_text(listed.read_text().replace("\t", ","))
    assert counts_read(listed.parent) == GIVEN.to_dict()


def test_probes_are_summed_into_their_genes(tmp_path):
    with h5py.File(path := files.tenx_h5(tmp_path / "c.h5", GIVEN), "a") as file:
        file["matrix/features/gene_name"] = file["matrix/features/gene_id"] = [b"a", b"b", b"a"]
    assert counts_read(path) == {"a": {"k0": 99, "k1": 3}, "b": GIVEN["mtor"].to_dict()}
    with h5py.File(path, "a") as file:
        file["matrix/features/filtered_probes"] = [True, True, False]
    assert counts_read(path)["a"] == {"k0": 90, "k1": 0}


def test_a_genome_is_chosen_among_the_groups_of_an_old_file(tmp_path):
    with h5py.File(path := tmp_path / "c.h5", "w") as file:
        for factor, genome in enumerate(["fishA", "fishB"], start=1):
            group = file.create_group(genome)
            files.put_sparse(group, sparse.csr_matrix(factor * GIVEN.to_numpy()))
            group["shape"], group["barcodes"] = (3, 2), [b"k0", b"k1"]
            group["genes"] = group["gene_names"] = np.array(list(GIVEN), dtype="S")
    assert counts_read(path, genome="fishB") == (2 * GIVEN).to_dict()
    with pytest.raises(InputError, match=r"'fishA', 'fishB'\. Choose one, as in `genome: fishA`"):
        counts_read(path)
    with pytest.raises(InputError, match="no genome 'mouse'"):
        counts_read(path, genome="mouse")


def test_a_genome_is_chosen_among_the_features_of_a_new_file(tmp_path):
    with h5py.File(path := files.tenx_h5(tmp_path / "c.h5", GIVEN), "a") as file:
        replace(file, "matrix/features/genome", [b"hg38", b"mm10", b"hg38"])
        replace(file, "matrix/features/name", [b"hg38_COX1", b"mm10___g", b"hg38_g"])
    assert counts_read(path, genome="hg38") == GIVEN[["COX1", "g"]].to_dict()
    assert len(counts_read(path)) == 3


def test_tables_without_encodings_are_read_as_seuratdisk_writes_them(h5ad):
    with h5py.File(h5ad, "a") as file:
        file.copy("X", "raw/X")
        file["raw/var/_index"] = list(GIVEN)
        file["raw/var"].attrs["_index"] = ["_index"]
        file["obs/embryo"], file["obs/__categories/embryo"] = [1, 0], ["a", "b"]
    assert counts_read(h5ad, layer="raw") == GIVEN.to_dict()
    assert read_obs(h5ad, required=["embryo"])["embryo"].tolist() == ["b", "a"]


def test_an_unknown_encoding_matters_only_in_a_column_that_is_used(h5ad):
    with h5py.File(h5ad, "a") as file:
        file["obs/extra"].attrs["encoding-version"] = "9.0.0"
    assert counts_read(h5ad) == GIVEN.to_dict()
    assert read_obs(h5ad, required=["time"])["time"].tolist() == ["6", "8.5"]
    with pytest.raises(InputError, match="column 'extra' of obs"):
        read_obs(h5ad, required=["extra"])


def mitochondrial(tmp_path, flag, given):
    annotated(mt=flag).write_h5ad(path := tmp_path / "c.h5ad")
    counts, stored = open_counts(path, files.SETTINGS), tmp_path / "counts.h5ad"
    write_h5ad(stored, obs=files.names(counts.cells), var=counts.genes, counts=counts.blocks())
    groups = gene_groups(read_part(stored, "var"), QC | {"mitochondrial": given}, where="")
    return groups["mitochondrial"].is_member.tolist()


@pytest.mark.parametrize("given", ["mt", None])
@pytest.mark.parametrize("flag", [[1, 0, 0], [1, np.nan, 0], ["True", "False", "False"], [*"TFF"]])
def test_a_flag_may_be_spelled_in_any_way(tmp_path, flag, given):
    assert mitochondrial(tmp_path, flag, given) == [True, False, False]


def test_a_column_that_is_no_flag_is_not_taken_for_a_pattern(tmp_path):
    with pytest.raises(InputError, match="column 'mt', which holds '2', '0', '1'"):
        mitochondrial(tmp_path, [2, 0, 1], "mt")


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix, sparse.csc_matrix])
def test_zarr_is_read_like_an_h5ad(tmp_path, form):
    annotated(form).write_zarr(path := tmp_path / "c.zarr")
    assert counts_read(path) == GIVEN.to_dict()
    assert read_obs(path, required=["time"])["time"].to_dict() == {"k0": "6", "k1": "8.5"}


def test_a_zarr_store_that_lacks_a_chunk_is_refused(tmp_path):
    annotated().write_zarr(path := tmp_path / "c.zarr")
    for chunk in (path / "X/data").glob("[0c]"):
        shutil.rmtree(chunk) if chunk.is_dir() else chunk.unlink()
    with pytest.raises(InputError, match="files are missing"):
        counts_read(path)


def test_loom_is_read_like_an_h5ad(tmp_path):
    with h5py.File(path := tmp_path / "c.loom", "w") as file:
        file["matrix"], file["layers/spliced"] = GIVEN.T + 0.5, GIVEN.T
        file["row_attrs/Gene"] = np.array(list(GIVEN), dtype="S")
        file["col_attrs/CellID"] = np.array(list(GIVEN.index), dtype="S")
        file["col_attrs/time"], file["col_attrs/umap"] = [6.0, 8.5], np.eye(2)
    assert counts_read(path, layer="spliced") == GIVEN.to_dict()
    assert read_obs(path, required=["time"])["time"].to_dict() == {"k0": "6", "k1": "8.5"}
    with pytest.raises(InputError, match="set `layer: spliced`"):
        counts_read(path)


@pytest.mark.parametrize("name", ["a.rds", "a.RDS.gz", "a.h5Seurat"])
def test_an_r_object_is_refused_with_the_way_to_export_it(tmp_path, name):
    h5py.File(path := tmp_path / name, "w").close()
    for read in (counts_read, lambda path: read_obs(path, required=[])):
        with pytest.raises(InputError, match="write10xCounts"):
            read(path)


@pytest.mark.parametrize(
    ("key", "values"),
    [
        ("X/indices", [0, 1, 2, 1, 10**9]),
        ("X/indptr", [0, 9, 5]),
        ("X/data", [1]),
        ("X", np.ones((3, 3))),
        ("X", np.ones((1, 3))),
        ("X", np.ones((2, 4))),
        ("X", [["a"] * 3] * 2),
        ("obs/_index", 1),
    ],
)
def test_an_inconsistent_h5ad_is_refused(h5ad, key, values):
    with h5py.File(h5ad, "a") as file:
        replace(file, key, values)
    with pytest.raises(InputError, match=r"c.h5ad is damaged"):
        counts_read(h5ad)


@pytest.mark.parametrize(("key", "shape"), [("obs/_index", (10**11,)), ("X", (10**7, 10**6))])
def test_a_declared_size_past_the_limit_is_refused_unread(h5ad, key, shape):
    with h5py.File(h5ad, "a") as file:
        del file[key]
        file.create_dataset(key, shape, "i4", chunks=(8,) * len(shape))
    with pytest.raises(InputError, match="the limit"):
        counts_read(h5ad)


@pytest.mark.parametrize("name", ["c.h5ad", "c.h5", "c.xlsx", "c.csv.gz"])
def test_a_file_that_was_cut_short_is_refused(tmp_path, name):
    write = {"c.h5ad": files.h5ad, "c.h5": files.tenx_h5, "c.csv.gz": files.table}.get(name)
    write(tmp_path / name, GIVEN) if write else GIVEN.to_excel(tmp_path / name)
    whole = (tmp_path / name).read_bytes()
    for size in (0, 10, len(whole) // 2, len(whole) - 9):
        (tmp_path / name).write_bytes(whole[:size])
        with pytest.raises(InputError, match=name):
            counts_read(tmp_path / name, GIVEN.index)
