"""Which file stands behind each setting."""

from pathlib import Path

from embryome.launcher.sources import Sources
from embryome.launcher.user_files import plain_name
from embryome.settings.defaults import dataset_settings

URL = "https://lab.test/a%20b.h5ad.zip?version=2"
GO = {"annotations": "fish.gaf", "ontology": "https://go.test/go.obo"}


def sources(kind, **given):
    settings = dataset_settings(kind, **given)
    return Sources("x", settings, watched=lambda _, path: f"<{path}>", plain_name=plain_name)


def test_a_local_file_is_watched_and_an_absent_setting_has_no_file():
    found = sources("atlas", counts="~/run/")
    assert [found.path("counts")] == found.local_files() == [f"<{Path.home()}/run>"]
    assert (found.path("cells"), found.has("cells"), found.libraries()) == ([], False, {})
    assert found.is_recorded()
    assert found.receipts({}) == []


def test_a_zip_is_unpacked_from_its_download():
    found = sources("atlas", counts=URL)
    ((name, remote),) = found.downloads().items()
    *folder, digest, unpacked = found.path("counts").split("/")
    assert (folder, unpacked) == (["results", "x", "unpacked"], "a_20b.h5ad")
    assert remote == {"url": URL}
    assert found.with_digest(digest) == [f"<results/x/downloads/{name}>"]
    assert found.receipts({}) == [f"results/x/downloads/receipts/{name}.tsv"]
    assert found.local_files() == []


def test_another_checksum_is_another_download():
    given = [{"url": URL, "checksum": f"md5:{digit * 32}"} for digit in "01"]
    assert len({sources("atlas", counts=counts).path("counts") for counts in given}) == 2


def test_the_ontology_is_fetched_once_for_a_library_and_the_factors():
    found = sources("atlas", gene_sets={"go": GO, "own": "own.gmt"}, transcription_factors=GO)
    assert found.libraries() == {"go": "results/x/gene_sets/go.gmt", "own": "<own.gmt>"}
    factors = Path(found.path("transcription_factors")).name
    (name,) = found.downloads()
    files = {"annotations": "<fish.gaf>", "ontology": f"<results/x/downloads/{name}>"}
    assert found.ontology_files("go.gmt") == found.ontology_files(factors) == files
    assert found.ontology_given(factors)["term"] == "GO:0003700"
    assert "term" not in found.ontology_given("go.gmt")


def test_a_simulation_supplies_only_what_the_config_does_not():
    found = sources("atlas", counts=None, simulate={})
    assert found.libraries() == {"gene_sets": "results/x/simulated/gene_sets.gmt"}
    assert not found.is_recorded()
    found = sources("atlas", counts=None, simulate={}, gene_sets="own.gmt")
    assert found.path("gene_sets") == ["<own.gmt>"]


def test_only_the_batches_with_an_address_are_fetched():
    found = sources("lineage", counts=None, reads="cells", cells="c.csv", transcriptome="t.fa")
    assert (found.sheet_of_reads(), found.path("cells")) == ("<c.csv>", "results/x/reads/cells.tsv")
    assert found.local_files() == ["<c.csv>", "<t.fa>"]
    batches = {"a": ["1.fq"], "b": ["2.fq", "https://lab.test/3.fq"]}
    receipts = ["results/x/reads/receipts/b.tsv"]
    assert found.batch_inputs("b", batches["b"]) == {"reads": ["<2.fq>"], "receipts": receipts}
    assert found.receipts(batches) == receipts


def test_given_counts_replace_the_reads_and_their_transcriptome():
    found = sources("lineage", counts="c.h5ad", reads="cells", cells="c.csv", transcriptome="t.fa")
    assert not found.from_reads
    assert found.local_files() == ["<c.csv>", "<c.h5ad>"]
