import pandas as pd
import pytest

from embryome.errors import InputError
from embryome.inputs import ena, fasta, sdrf
from embryome.inputs.archive_sheet import names_shared_by_studies, sheet_of_study
from embryome.inputs.download import Remote
from embryome.inputs.ontology import genes_of_terms, read_ontology

SDRF = """\
Source Name\tProtocol REF\tProtocol REF\tCharacteristics [stage]\tComment [ENA_RUN]
m1_e01_c1\t\tP-2\t8-cell\tERR1
m1_e01_c1\t\tP-2\t8-cell\tERR1
m1_e01_c1\t\tP-2\t8-cell\tERR2
m2_e02_c1\t\tP-2\t16-cell\tERR3
m2_e03_c1\t\tP-2\t2-cell\tERR4
bulk\t\tP-2\tlarva\tERR5
"""
ARCHIVE = {
    "cell": {"column": "Source Name", "pattern": ".+"},
    "embryo": {"column": "source name", "pattern": r"_e(\d+)"},
    "stage": {"column": "Characteristics[stage]", "pattern": ".+"},
    "mother": {"column": ["Accession", "Source Name"], "pattern": r"(\S+) (m\d)"},
    "skip": {"column": "Source Name", "pattern": "bulk"},
    "stages": [8, 16],
}


def files(run, *endings):
    return [
        Remote(f"https://a.test/{run}{end}", f"{run}{end}.fastq.gz", "md5:0", 1) for end in endings
    ]


REPORT = {
    "ERR1": files("ERR1", "", "_2", "_1"),
    "ERR2": files("ERR2", ""),
    "ERR3": files("ERR3", ""),
}


@pytest.fixture
def samples(tmp_path):
    (tmp_path / "sdrf.txt").write_text(SDRF)
    return sdrf.read_sdrf(tmp_path / "sdrf.txt", accession="E-1")


def test_columns_and_patterns_make_the_sheet(samples):
    sheet, problems = sheet_of_study(samples, REPORT, ARCHIVE)
    assert not problems
    assert sheet.iloc[:, :6].to_numpy().tolist() == [
        ["m1_e01_c1", "01", "8-cell", "E-1 m1", "https://a.test/ERR1_1", "https://a.test/ERR1_2"],
        ["m1_e01_c1", "01", "8-cell", "E-1 m1", "https://a.test/ERR2", ""],
        ["m2_e02_c1", "02", "16-cell", "E-1 m2", "https://a.test/ERR3", ""],
    ]
    assert "Protocol REF: 'P-2'" in sdrf.describe(samples)
    assert not names_shared_by_studies(sheet)
    assert (
        "several studies"
        in names_shared_by_studies(pd.concat([sheet, sheet.assign(Accession="E-2")]))[0]
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"embryo": {"column": "Source Nam", "pattern": ".+"}}, "Did you mean 'Source Name'"),
        ({"embryo": {"column": "Source Name", "pattern": "e01"}}, "no embryo in 1 of 3 runs"),
        ({"skip": {"column": None}}, "no stage in 1 of 4 runs, which have 'larva'"),
        ({"stages": None}, "no FASTQ for 1 runs: 'ERR4'"),
    ],
)
def test_each_misfit_is_reported_beside_a_draft(samples, change, message):
    sheet, problems = sheet_of_study(samples, REPORT, ARCHIVE | change)
    assert any(message in problem for problem in problems)
    assert sheet["cell"].iloc[0] == "m1_e01_c1"


def test_two_files_that_are_not_mates_are_refused():
    with pytest.raises(InputError, match="not one or two mates"):
        ena.mates("ERR1", files("ERR1", "", "_1"))


def test_a_transcriptome_must_name_its_organism_and_genes(tmp_path):
    (path := tmp_path / "t.fa").write_text(">ENA|X1|X1.1 Mus musculus mRNA\nACGT\nAC\n")
    assert list(fasta.transcripts(path, gene_field=2)) == [("X1", "ACGTAC")]
    fasta.require_organism(path, "mus musculus", origin="It")
    with pytest.raises(InputError, match=r"not of Ciona robusta.*Mus musculus"):
        fasta.require_organism(path, "Ciona robusta", origin="It")
    with pytest.raises(InputError, match="names no gene with `gene_field: 4`"):
        list(fasta.transcripts(path, gene_field=4))


def test_annotations_pass_up_the_ontology(tmp_path):
    (tmp_path / "go.obo").write_text(
        "format-version: 1.2\n\n[Term]\nid: GO:1\nname: root\n\n"
        "[Term]\nid: GO:2\nname: child\nis_a: GO:1 ! root\n\n"
        "[Term]\nid: GO:3\nname: old\nis_obsolete: true\n\n[Typedef]\nid: part_of\nname: part of\n"
    )
    rows = ["a\tenables\tGO:2\tr\tIDA", "b\tNOT|enables\tGO:2\tr\tIDA", "c\tenables\tGO:1\tr\tIEA"]
    rows += ["d\tenables\tGO:3\tr\tIDA", "e\tenables\tGO:1\tr\tND"]
    (tmp_path / "go.gaf").write_text("!gaf\n" + "".join(f"DB\tid\t{row}\t\tP\n" for row in rows))
    terms = read_ontology(tmp_path / "go.obo")
    assert {term: entry.name for term, entry in terms.items()} == {"GO:1": "root", "GO:2": "child"}
    assert genes_of_terms(tmp_path / "go.gaf", terms) == {"GO:1": {"a", "c"}, "GO:2": {"a"}}
