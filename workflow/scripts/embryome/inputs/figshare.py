"""The checksums that a Figshare article publishes for its files."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from embryome.inputs.download import BadAnswerError, Remote, file_name


def read_listing(path: Path) -> dict[str, Any]:
    """The article's files, by their id."""
    try:
        return {str(file["id"]): file for file in json.loads(path.read_bytes())["files"]}
    except (ValueError, KeyError, TypeError):
        raise BadAnswerError("something other than a Figshare article's list of files") from None


def with_listed_checksum(remote: Remote, listing: dict[str, Any]) -> Remote:
    """A file's address ends in its id. An article may list only its first ten files."""
    file = listing.get(file_name(remote.url), {})
    md5 = file.get("computed_md5") or file.get("supplied_md5")
    return replace(remote, checksum=f"md5:{md5}", size=file.get("size", 0)) if md5 else remote
