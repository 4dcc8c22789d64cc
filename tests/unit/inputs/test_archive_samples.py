import pandas as pd
import pytest

from embryome.errors import InputError
from embryome.inputs.archives import ena, sdrf
from embryome.inputs.archives.download import Remote
from embryome.inputs.archives.samples import names_shared_by_studies, sheet_of_study
from embryome.inputs.reads import fasta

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


@pytest.mark.parametrize(
    ("header", "gene"),
    [
        ("ENSXT1.1 cdna chromosome:X1:1:1:600:1 gene:ENSXG7.2 gene_symbol:abc", "ENSXG7.2"),
        ("Y1.1 cdna gene:WBGene1 gene_biotype:protein_coding description:a gene:b", "WBGene1"),
        ("ENSMUST01.2|ENSMUSG07.5|-|-|Abc-201|Abc|1657|protein_coding|", "ENSMUSG07.5"),
        ("XM_1.1 PREDICTED: Ciona like (a), b (LOC7), transcript variant X1, mRNA", "LOC7"),
        ("XR_1.1 PREDICTED: Ciona uncharacterized LOC7 (LOC7), ncRNA", "LOC7"),
        ("NM_1.3 Drosophila lethal (2) giant larvae (l(2)gl), mRNA", "l(2)gl"),
        ("NM_1.3 Danio rerio si:ch211-1a2.3 (si:ch211-1a2.3), mRNA", "si:ch211-1a2.3"),
        ("lcl|NC_1.1_mrna_XM_1.1_1 [gene=bra] [locus_tag=T_7] [gbkey=mRNA]", "bra"),
        ("lcl|NC_1.1_mrna_XM_1.1_1 [locus_tag=T_7] [gbkey=mRNA]", "T_7"),
        ("TRINITY_DN1_c0_g5_i12 len=247", "TRINITY_DN1_c0_g5"),
        ("t1|g1 a kinase (putative), partial", "t1|g1"),
    ],
)
def test_a_header_names_its_gene_unless_a_field_is_set(tmp_path, header, gene):
    (path := tmp_path / "t.fa").write_text(f">{header}\nACGT\n")
    assert list(fasta.transcripts(path, gene_field=None)) == [(gene, "ACGT")]
    transcript = header.replace("|", " ").split()[0]
    assert list(fasta.transcripts(path, gene_field=1)) == [(transcript, "ACGT")]


def test_transcripts_that_share_a_first_word_are_not_merged_in_silence(tmp_path):
    (path := tmp_path / "t.fa").write_text(">contig 1\nACGT\n>contig 2\nTTGA\n")
    with pytest.raises(InputError, match="several headers start with 'contig'"):
        list(fasta.transcripts(path, gene_field=None))


@pytest.mark.parametrize(
    "prose", [b"5 \xb5l at 18 \xb0C", b'"Never closed', b'a 2" dish', b'"Two\nlines"', b"\x00"]
)
def test_prose_never_hides_an_idfs_study_or_an_sdrfs_samples(tmp_path, samples, prose):
    rows = [b"Description\t" + prose, b'"Comment [SecondaryAccession]"\tGSE1\t"ERP000001"']
    (tmp_path / "idf.txt").write_bytes(b"\r\n".join([*rows, rows[0]]))
    assert sdrf.ena_studies(tmp_path / "idf.txt") == ["ERP000001"]

    (tmp_path / "prose.txt").write_bytes(SDRF.encode().replace(b"P-2", prose))
    found = sdrf.read_sdrf(tmp_path / "prose.txt", accession="E-1")
    assert found.drop(columns="Protocol REF").equals(samples.drop(columns="Protocol REF"))


def test_a_run_of_two_samples_is_not_given_to_the_first(tmp_path):
    (tmp_path / "sdrf.txt").write_text(SDRF.replace("ERR4", "ERR3"))
    samples = sdrf.read_sdrf(tmp_path / "sdrf.txt", accession="E-1")
    shared_run = samples[samples[sdrf.RUN_COLUMN] == "ERR3"]
    assert shared_run["Source Name"].tolist() == ["m2_e02_c1", "m2_e03_c1"]


def test_files_are_matched_by_run_and_never_by_enas_sample_names(tmp_path, samples):
    rows = [f"Sample {4 - n}\tERR{n}\ta.test/{n}.fastq.gz\t{'0' * 32}\t9\n" for n in (3, 2, 1)]
    header = "\t".join(["sample_title", *ena.REPORT_COLUMNS]) + "\n"
    (tmp_path / "report.txt").write_text(header + "".join(rows))
    report = ena.read_report(tmp_path / "report.txt", scheme="https")
    sheet, problems = sheet_of_study(samples, report, ARCHIVE)
    assert not problems
    assert sheet["cell"].tolist() == ["m1_e01_c1", "m1_e01_c1", "m2_e02_c1"]
    assert sheet["fastq_1"].tolist() == [f"https://a.test/{n}.fastq.gz" for n in (1, 2, 3)]
