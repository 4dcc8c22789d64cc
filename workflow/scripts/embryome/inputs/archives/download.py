"""Fetches files into a folder that keeps them. A file gets its name only once it is verified."""

import datetime
import gzip
import hashlib
import json
import re
import zipfile
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TextIO
from urllib.parse import urlsplit

import filelock
import requests
import tenacity
import urllib3
from tqdm import tqdm

from embryome.errors import InputError
from embryome.inputs.archives import zipped

# A busy host may answer with any of these, and then recover.
PASSING_STATUSES = frozenset({202, 204, 403, 408, 425, 429, 500, 502, 503, 504})
LONGEST_WAIT_S = 600
WEB_PAGE = re.compile(rb"\W*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body)", re.IGNORECASE)


class BadAnswerError(Exception):
    """An answer that is not the file, though a later one may be."""

    def __init__(self, reason: str, *, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class DamagedError(BadAnswerError):
    """A compressed file that does not open, which may be the fault of the transfer."""


PASSING_ERRORS = (BadAnswerError, requests.RequestException, urllib3.exceptions.HTTPError)


@dataclass(frozen=True)
class Remote:
    url: str
    name: str  # to save it under; its ending tells how it is compressed
    checksum: str = ""  # such as "md5:9e107d9d372bb6826bd81d3542a419d6"
    size: int = 0


@dataclass(frozen=True)
class Receipt:
    address: str
    path: str
    checksum: str
    verified: bool  # whether the checksum was published, and not just computed on arrival
    bytes: int
    date: str


def is_url(address: str) -> bool:
    return "://" in address


def file_name(url: str) -> str:
    return re.sub(r"[^\w.-]", "_", Path(urlsplit(url).path).name).lstrip(".") or "download"


def checksum_of(path: Path, algorithm: str = "sha256") -> str:
    with path.open("rb") as file:
        return f"{algorithm}:{hashlib.file_digest(file, algorithm).hexdigest()}"


def check_compression(path: Path) -> None:
    """A compressed file carries its own checksum."""
    try:
        if path.suffix == ".gz":
            with gzip.open(path) as file:
                while file.read(2**24):
                    pass
        elif path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                if member := archive.testzip():
                    raise zipfile.BadZipFile(member)
    except zipped.UNSUPPORTED:
        return  # No other attempt can help. The file is kept, and unpacking it says what to do.
    except zipped.DAMAGE as error:
        raise DamagedError(f"a damaged {path.suffix} file ({error})") from None


def verified_checksum(path: Path, remote: Remote) -> str:
    with path.open("rb") as file:
        start = file.read(1024)
    if not start.strip():
        raise BadAnswerError("an empty file")
    if WEB_PAGE.match(start):
        raise BadAnswerError("a web page (HTML), not the file")
    if remote.size and (size := path.stat().st_size) != remote.size:
        raise BadAnswerError(f"{size:,} bytes, not {remote.size:,}")
    checksum = checksum_of(path, remote.checksum.partition(":")[0] or "sha256")
    if not remote.checksum:
        check_compression(path)
    elif checksum != remote.checksum.lower():
        raise BadAnswerError(f"a file with the checksum {checksum}, not {remote.checksum}")
    return checksum


@dataclass(frozen=True, kw_only=True)
class Downloader:
    """Its fields are the config's `download` section, and a stream for progress."""

    folder: str
    attempts: int
    wait_s: float
    timeout_s: float
    console: TextIO

    def fetch(self, remote: Remote, *, check: Callable[[Path], object] | None = None) -> Receipt:
        """`check` raises `BadAnswerError` to try again, or `InputError` to give up."""
        if not remote.url.startswith(("http://", "https://")):
            raise InputError(f"Cannot download {remote.url}. Give an https:// address, or a path.")
        identity = hashlib.sha256(f"{remote.url} {remote.checksum}".encode()).hexdigest()[:12]
        path = Path(self.folder, identity, remote.name)
        record = path.with_name(f"{path.name}.json")
        (path.parent / "partial").mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(path.parent / "lock"):
            if path.exists() and record.exists():
                receipt = Receipt(**json.loads(record.read_text()) | {"path": str(path)})
                if path.stat().st_size == receipt.bytes:
                    return receipt
            partial = path.parent / "partial" / f"partial.{remote.name}"
            checksum = self.keep_trying(remote, partial, check)
            now = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
            size = partial.stat().st_size
            receipt = Receipt(remote.url, str(path), checksum, bool(remote.checksum), size, now)
            record.write_text(json.dumps(asdict(receipt), indent=1))
            partial.replace(path)
        return receipt

    def keep_trying(
        self, remote: Remote, partial: Path, check: Callable[[Path], object] | None
    ) -> str:
        damaged_copies: set[str] = set()

        def attempt() -> str:
            if not (partial.exists() and 0 < remote.size == partial.stat().st_size):
                self.transfer(remote, partial)
            try:
                checksum = verified_checksum(partial, remote)
                if check:
                    check(partial)
            except DamagedError as error:
                if (copy := checksum_of(partial)) in damaged_copies:
                    kept = partial.replace(partial.parents[1] / f"unverified.{remote.name}")
                    raise InputError(
                        f"{remote.url} gave the same bytes twice, and Python takes them for "
                        f"{error}. They are in {kept}. If `unzip` or `7z x` can unpack that, put "
                        "the unpacked file's path in the config. If not, check the address."
                    ) from None
                damaged_copies.add(copy)
                partial.unlink()
                raise
            except (BadAnswerError, InputError):
                partial.unlink()
                raise
            return checksum

        def failure(state: tenacity.RetryCallState) -> BaseException | None:
            return state.outcome.exception() if state.outcome else None

        def wait(state: tenacity.RetryCallState) -> float:
            asked = getattr(failure(state), "retry_after", 0)
            return min(max(self.wait_s * 2 ** (state.attempt_number - 1), asked), LONGEST_WAIT_S)

        def announce(state: tenacity.RetryCallState) -> None:
            message = f"{remote.url} gave {failure(state)}. Trying again in {wait(state):g} s."
            print(message, file=self.console)

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(PASSING_ERRORS),
            stop=tenacity.stop_after_attempt(self.attempts),
            wait=wait,
            before_sleep=announce,
            reraise=True,
        )
        try:
            return retrying(attempt)
        except PASSING_ERRORS as error:
            raise InputError(
                f"Could not download {remote.url}: the last of {self.attempts} attempts gave "
                f"{error}. Run again later, or fetch the file yourself and put its path in the "
                "config in place of the address."
            ) from None

    def transfer(self, remote: Remote, partial: Path) -> None:
        """Continues a partial file only if a change in the remote one would be noticed."""
        version_file = partial.with_name("version")
        version = version_file.read_text() if version_file.exists() else ""
        have = partial.stat().st_size if partial.exists() and (version or remote.checksum) else 0
        headers = {"Accept-Encoding": "identity"}
        if have:
            headers |= {"Range": f"bytes={have}-"} | ({"If-Range": version} if version else {})

        with requests.get(remote.url, headers=headers, stream=True, timeout=self.timeout_s) as got:
            resumes = got.headers.get("Content-Range", "").startswith(f"bytes {have}-")
            if got.status_code == 416 or (got.status_code == 206 and not resumes):
                partial.unlink(missing_ok=True)
                raise BadAnswerError("the wrong part of the file")
            refuse_status(remote, got)
            have = have if got.status_code == 206 else 0
            length = int(got.headers.get("Content-Length", 0))
            progress = tqdm(
                desc=remote.name,
                initial=have,
                total=have + length if length else None,
                unit="B",
                unit_scale=True,
                delay=2,
                mininterval=0.5 if self.console.isatty() else 30,
                file=self.console,
            )
            with partial.open("ab" if have else "wb") as file, progress:
                version_file.write_text(
                    got.headers.get("ETag", got.headers.get("Last-Modified", ""))
                )
                # Some hosts call a .gz file "gzip-encoded", and it must stay as it is.
                for piece in got.raw.stream(2**16, decode_content=partial.suffix != ".gz"):
                    progress.update(file.write(piece))


def refuse_status(remote: Remote, response: requests.Response) -> None:
    status = f"HTTP {response.status_code} {response.reason}"
    if response.status_code in PASSING_STATUSES:
        asked = response.headers.get("Retry-After", "")
        raise BadAnswerError(status, retry_after=float(asked) if asked.isdigit() else 0)
    if response.status_code not in (200, 206):
        raise InputError(
            f"Could not download {remote.url}: {status}. Correct the address in the config, "
            "or put a local file's path in its place."
        )
