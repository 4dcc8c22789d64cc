import functools
import gzip
import hashlib
import io
import random
from dataclasses import replace
from pathlib import Path

import pytest

from embryome.errors import InputError
from embryome.inputs import ena
from embryome.inputs.download import Downloader, Remote
from loopback import WEB_PAGE, serving

ADDRESS = "https://archive.test/data.bin"
BODY = random.Random(0).randbytes(600_000)
MD5 = f"md5:{hashlib.md5(BODY).hexdigest()}"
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
