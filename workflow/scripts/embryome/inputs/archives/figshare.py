"""The checksums that a Figshare article publishes for its files."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from embryome.inputs.archives.download import BadAnswerError, Remote, file_name


def complete_listing(address: str) -> str:
    """An article may show only ten of its files. This address lists them all.

    >>> complete_listing("https://api.figshare.com/v2/articles/20510367")
    'https://api.figshare.com/v2/articles/20510367/files?page_size=1000'
    """
    article = re.fullmatch(r"(https?://.+/articles/\d+)(/files)?/?", address)
    return f"{article[1]}/files?page_size=1000" if article else address


def read_listing(path: Path) -> dict[str, Any]:
    """The files by their id, from a list of them or from an article."""
    try:
        listing = json.loads(path.read_bytes())
        files = listing if isinstance(listing, list) else listing["files"]
        return {str(file["id"]): file for file in files}
    except (ValueError, KeyError, TypeError):
        raise BadAnswerError("something other than a Figshare article's list of files") from None


def with_listed_checksum(remote: Remote, listing: dict[str, Any]) -> Remote:
    """A file's address ends in its id."""
    file = listing.get(file_name(remote.url), {})
    md5 = file.get("computed_md5") or file.get("supplied_md5")
    return replace(remote, checksum=f"md5:{md5}", size=file.get("size", 0)) if md5 else remote
