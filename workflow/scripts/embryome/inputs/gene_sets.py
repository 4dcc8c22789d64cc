"""Gene-set libraries in the GMT format, and plain lists of genes."""

import re
from collections.abc import Mapping
from pathlib import Path

from embryome.errors import InputError
from embryome.inputs import text
from embryome.inputs.sheets import folded

# Enrichr may write a weight after a gene: "PAX6,1.0".
WEIGHT = re.compile(r",-?[\d.]+([eE][-+]?\d+)?$")
LIST_HEADERS = frozenset({"gene", "genes", "symbol", "genesymbol", "genename", "name"})


def read_gene_sets(path: Path) -> dict[str, list[str]]:
    """Each term's distinct genes. A term that is listed twice gets the genes of both lines."""
    sets: dict[str, dict[str, None]] = {}
    for _, fields in text.plain_rows(path):
        genes = [text.tidy(re.sub(WEIGHT, "", field)) for field in fields[2:] if field]
        if genes:
            sets.setdefault(text.tidy(fields[0]), {}).update(dict.fromkeys(genes))
    if not sets:
        raise InputError(
            f"{path} holds no gene set. Each line of a GMT file has a term, a description "
            "(which may be empty) and the genes, with tabs between them."
        )
    return {term: list(genes) for term, genes in sets.items()}


def read_gene_list(path: Path) -> list[str]:
    """The distinct genes of a file with one on each line, below an optional header."""
    genes = []
    for line, fields in text.plain_rows(path, "[\t,;]"):
        names = [text.tidy(name) for name in fields if name]
        if len(names) > 1:
            raise InputError(
                f"{path}, line {line} has {len(names)} fields. Give one gene on each line, "
                "and no other column."
            )
        genes += names
    if genes and folded(genes[0]) in LIST_HEADERS:
        del genes[0]
    if not genes:
        raise InputError(f"{path} lists no gene. Give one gene on each line.")
    return list(dict.fromkeys(genes))


def read_libraries(files: Mapping[str, Path]) -> dict[str, dict[str, list[str]]]:
    """With the terms in one order, since GSEA's random sets follow it."""
    return {name: dict(sorted(read_gene_sets(path).items())) for name, path in files.items()}
