"""Keeps track of the files that a config names: what they hold, and where they really lie.

The launcher loads this file by path, so it imports nothing from the package.
"""

import hashlib
import json
import os
import re
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

TENX_PARTS = re.compile(r"(matrix\.mtx|(barcodes|features|genes)\.tsv)(\.gz)?$")
# A clock may tick so slowly that a second change within this time leaves the same dates.
SETTLING_NS = 2 * 10**9
SLOW_TO_READ = 10**9


def files_of(path: Path) -> list[Path]:
    """The file, or those of a folder that are read. Notes and results may lie beside them."""
    if not path.is_dir():
        return [path]
    if (path / "zarr.json").exists() or (path / ".zgroup").exists():
        return sorted(file for file in path.rglob("*") if file.is_file())
    files = sorted(file for file in path.iterdir() if file.is_file() and file.name[0] != ".")
    return [file for file in files if TENX_PARTS.search(file.name)] or files


def write_atomically(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(8).hex()}")
    draft.write_text(text)
    draft.replace(path)


def content_digest(path: Path, *, memo: Path) -> str:
    """A file is read again only if its status changed, which even `cp -p` cannot hide."""
    known = json.loads(memo.read_text()) if memo.exists() else {}
    digests, settled = {}, {}
    for file in files_of(path):
        name, now, found = str(file.relative_to(path)), time.time_ns(), file.stat()
        status = [found.st_size, found.st_ino, found.st_mtime_ns, found.st_ctime_ns]
        if known.get(name, [None])[0] == status:
            digests[name] = known[name][1]
        else:
            if found.st_size > SLOW_TO_READ:
                print(f"Taking the checksum of {file}, which is new or touched.", file=sys.stderr)
            with file.open("rb") as content:
                digests[name] = hashlib.file_digest(content, "sha256").hexdigest()
        if now - found.st_ctime_ns > SETTLING_NS:
            settled[name] = [status, digests[name]]
    if settled != known:
        write_atomically(memo, json.dumps(settled))
    return hashlib.sha256(json.dumps(digests).encode()).hexdigest()


def plain_name(name: str) -> str:
    """A name that Snakemake takes for neither a wildcard nor a hidden file."""
    return re.sub(r"[^\w.-]", "_", name).lstrip(".") or "download"


def stamp(path: Path, *, folder: Path) -> Path:
    """A small file that stands for `path`, and is rewritten only when the content changes."""
    own = folder / hashlib.sha256(os.fsencode(path)).hexdigest()[:10]
    file = own / f"{plain_name(path.name)}.sha256"
    digest = content_digest(path, memo=own / "status.json")
    if not file.exists() or file.read_text() != digest:
        write_atomically(file, digest)
    return file


def existing_paths(settings: Any, key: str = "") -> Iterator[tuple[str, Path]]:
    """Every setting whose text is the path of something, with that path."""
    if isinstance(settings, Mapping):
        for name, value in settings.items():
            yield from existing_paths(value, f"{key}.{name}" if key else name)
    elif isinstance(settings, list):
        for value in settings:
            yield from existing_paths(value, key)
    elif isinstance(settings, str) and settings:
        text = os.path.expanduser(settings)  # noqa: PTH111 (pathlib raises for an unknown user)
        if os.path.exists(text):  # noqa: PTH110 (pathlib raises for text too long for a name)
            yield key, Path(text).absolute()


def identity(path: Path) -> tuple[int, int]:
    status = path.lstat()
    return status.st_dev, status.st_ino


def way_to(path: Path) -> Iterator[Path]:
    """Each folder, link and file that opening the path goes through."""
    for part in (path, *path.parents):
        yield part
        if part.is_symlink():
            yield from way_to(part.parent / part.readlink())


def entries(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """All that lies below a folder, through links too: results are often linked to scratch."""
    if folder.is_dir() and (real := folder.resolve()) not in seen:
        seen.add(real)
        for entry in folder.iterdir():
            yield entry
            yield from entries(entry, seen)


def outputs_in_use(
    datasets: Mapping[str, Any], results: Path, is_output: Callable[[str], bool]
) -> Iterator[tuple[str, str, str]]:
    """Each dataset, setting and output such that clearing the output would take the named file."""
    named: dict[tuple[int, int], set[tuple[str, str]]] = {}
    for dataset, settings in datasets.items():
        for key, path in existing_paths(settings):
            for file in {path, *files_of(path)}:
                for part in way_to(file):
                    named.setdefault(identity(part), set()).add((dataset, key))
    for dataset in datasets:
        for entry in entries(results / dataset, set()):
            try:
                users = named.get(identity(entry), ())
            except FileNotFoundError:  # a running job has just removed it
                continue
            if users and is_output(entry.as_posix()):
                yield from ((user, key, entry.as_posix()) for user, key in sorted(users))
