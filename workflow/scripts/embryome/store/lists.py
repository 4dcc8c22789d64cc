"""Lists of names, one on each line, and gene sets in the GMT format."""

from collections.abc import Iterable
from pathlib import Path


def write_list(names: Iterable[str], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{name}\n" for name in names)


def read_list(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").splitlines()


def write_gmt(sets: Iterable[tuple[str, str, Iterable[str]]], path: Path) -> None:
    """Each set is a term, a description and its genes."""
    write_list(("\t".join([term, about, *genes]) for term, about, genes in sets), path)
