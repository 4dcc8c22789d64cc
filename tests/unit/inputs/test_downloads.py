import functools
import gzip
import io
import random
import struct
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from embryome.errors import InputError
from embryome.inputs.archives import ena
from embryome.inputs.archives.download import Downloader, Remote
from embryome.inputs.archives.fetcher import Fetcher, source_table
from embryome.inputs.archives.zipped import unpack
from loopback import WEB_PAGE, serving
from simulated_archives import md5, publish_article

ADDRESS = "https://archive.test/data.bin"
BODY = random.Random(0).randbytes(600_000)
MD5 = f"md5:{md5(BODY)}"
REPORT_HEADER = b"run_accession\tfastq_ftp\tfastq_md5\tfastq_bytes\n"
FAULTS = {
    "HTTP 202": 202,
    "HTTP 204": 204,
    "HTTP 403": 403,
    "HTTP 429": 429,
    "HTTP 503": 503,
    "IncompleteRead": "cut",
    "the checksum": BODY[::-1],
    "a web page": WEB_PAGE,
    "an empty file": b"",
}


@pytest.fixture
def server():
    with serving() as server:
        yield server


@pytest.fixture
def waits(monkeypatch):
    monkeypatch.setattr("time.sleep", (waits := []).append)
    return waits


@pytest.fixture
def downloader(tmp_path, waits):
    return Downloader(
        folder=str(tmp_path), attempts=3, wait_s=0.4, timeout_s=20, console=io.StringIO()
    )


@pytest.mark.parametrize("cause", FAULTS)
def test_a_passing_fault_ends_in_the_right_file(server, downloader, waits, cause):
    url = server.serve(ADDRESS, BODY, FAULTS[cause], FAULTS[cause])
    receipt = downloader.fetch(Remote(url, "data.bin", MD5))
    assert Path(receipt.path).read_bytes() == BODY
    assert (receipt.address, receipt.checksum, receipt.verified) == (url, MD5, True)
    assert waits == ([1, 1] if cause == "HTTP 429" else [0.4, 0.8])


@pytest.mark.parametrize("cause", FAULTS)
def test_a_lasting_fault_ends_in_a_clear_error_and_no_file(server, downloader, tmp_path, cause):
    url = server.serve(ADDRESS, BODY, *[FAULTS[cause]] * 3)
    checksum = MD5 if cause == "the checksum" else ""
    with pytest.raises(InputError, match=f"Could not download {url}.*3 attempts.*{cause}"):
        downloader.fetch(Remote(url, "data.bin", checksum))
    assert not list(tmp_path.rglob("data.bin"))


def test_a_missing_file_is_asked_for_once(server, downloader):
    with pytest.raises(InputError, match="HTTP 404"):
        downloader.fetch(Remote(server.local(ADDRESS), "data.bin"))
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("later", "faults"), [(BODY, []), (BODY, ["no ranges"]), (BODY[::-1], [])], ids=range(3)
)
def test_a_later_run_resumes_only_the_same_file(server, downloader, later, faults):
    remote = Remote(server.serve(ADDRESS, BODY, "cut"), "data.bin")
    with pytest.raises(InputError):
        replace(downloader, attempts=1).fetch(remote)
    server.serve(ADDRESS, later, *faults)
    assert Path(downloader.fetch(remote).path).read_bytes() == later
    (_, first), (_, second) = server.requests
    assert first is None
    assert 200_000 < int(second.removeprefix("bytes=").rstrip("-")) <= 300_000


def test_a_kept_file_is_not_fetched_again_unless_it_was_damaged(server, downloader):
    remote = Remote(server.serve(ADDRESS, BODY), "data.bin")
    receipt = downloader.fetch(remote)
    assert downloader.fetch(remote) == receipt
    assert len(server.requests) == 1
    Path(receipt.path).write_bytes(BODY[:10])
    assert Path(downloader.fetch(remote).path).read_bytes() == BODY


def test_a_compressed_file_is_checked_without_a_checksum(server, downloader):
    packed = gzip.compress(BODY)
    url = server.serve(ADDRESS, packed, packed[:-100])
    assert Path(downloader.fetch(Remote(url, "data.gz")).path).read_bytes() == packed


@pytest.mark.parametrize("empty", [204, REPORT_HEADER, REPORT_HEADER + b"ERR1\t\t\t\n"])
def test_an_empty_report_is_never_kept(server, downloader, tmp_path, empty):
    report = REPORT_HEADER + b"ERR1\thost/ERR1.fastq.gz\tabc\t5\n"
    remote = Remote(server.serve(ADDRESS, report, *[empty] * 4), "report.txt")
    check = functools.partial(ena.read_report, scheme="https")
    with pytest.raises(InputError, match=r"empty report|No Content"):
        downloader.fetch(remote, check=check)
    assert not list(tmp_path.rglob("report.txt"))
    assert Path(downloader.fetch(remote, check=check).path).read_bytes() == report


def zip_with(offset=0, value=0x4B50):
    """A zip of BODY, with two bytes of its central directory's entry replaced."""
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("data.bin", BODY)
    packed = bytearray(content.getvalue())
    struct.pack_into("<H", packed, packed.rindex(b"PK\x01\x02") + offset, value)
    return bytes(packed)


@pytest.mark.parametrize(
    ("offset", "value", "cause"),
    [(10, 9, "method is not supported"), (8, 1, "needs a password"), (6, 99, "version")],
    ids=["Deflate64", "encrypted", "newer version"],
)
def test_a_zip_that_python_cannot_open_is_fetched_once_and_explained(
    server, downloader, tmp_path, offset, value, cause
):
    remote = Remote(server.serve(ADDRESS, zip_with(offset, value)), "data.zip")
    for _ in range(2):
        kept = Path(downloader.fetch(remote).path)
        with pytest.raises(InputError, match=f"{kept}: .*{cause}.*`unzip`"):
            unpack(kept, tmp_path / "data.bin")
    assert len(server.requests) == 1


def test_a_damaged_zip_is_fetched_again_only_while_its_bytes_change(server, downloader, tmp_path):
    downloader, misplaced = replace(downloader, attempts=7), zip_with(42, 5)
    url = server.serve(ADDRESS, zip_with(), misplaced, zip_with(16, 0))
    unpack(Path(downloader.fetch(Remote(url, "good.zip")).path), tmp_path / "data.bin")
    assert (tmp_path / "data.bin").read_bytes() == BODY

    server.requests.clear()
    with pytest.raises(InputError, match=r"same bytes twice.*unverified.bad.zip.*`unzip`"):
        downloader.fetch(Remote(server.serve(ADDRESS, misplaced), "bad.zip"))
    assert len(server.requests) == 2
    assert next(tmp_path.rglob("unverified.bad.zip")).read_bytes() == misplaced


@pytest.mark.parametrize("ending", ["", "/", "/files", "/files?page_size=1000"])
def test_figshares_eleventh_file_is_verified(server, tmp_path, ending):
    files = [{"id": number, "size": len(BODY), "computed_md5": md5(BODY)} for number in range(11)]
    article = publish_article(server, "https://figshare.test/v2/articles/7", files)
    url = server.serve("https://figshare.test/files/10", BODY, BODY[::-1])
    patience = {"folder": str(tmp_path), "attempts": 2, "wait_s": 0, "timeout_s": 20}
    fetcher = Fetcher(patience, io.StringIO())
    kept = fetcher.get_source({"url": url, "listing": article + ending}, name="data.bin")
    assert kept.read_bytes() == BODY
    assert fetcher.receipts()["checksum"].iloc[-1] == MD5


def test_the_record_has_each_download_once_and_each_file_of_a_folder(server, tmp_path):
    patience = {"folder": str(tmp_path / "kept"), "attempts": 1, "wait_s": 0, "timeout_s": 20}
    fetcher = Fetcher(patience, io.StringIO())
    fetcher.get(Remote(url := server.serve(ADDRESS, BODY), "data.bin", MD5))
    (folder := tmp_path / "run").mkdir()
    (folder / "a.tsv").write_text("abc")
    table = source_table([folder], [fetcher.receipts()] * 2)
    assert table[["address", "verified", "bytes"]].to_numpy().tolist() == [
        [str(folder / "a.tsv"), False, 3],
        [url, True, len(BODY)],
    ]
