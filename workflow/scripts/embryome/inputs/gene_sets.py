"""Gene-set libraries in the GMT format, and plain lists of genes."""

import re
from pathlib import Path

from embryome.errors import InputError
from embryome.inputs import text
from embryome.inputs.sheets import folded

LIST_HEADERS = frozenset({"gene", "genes", "symbol", "genesymbol", "genename", "name"})


def read_gene_sets(path: Path) -> dict[str, list[str]]:
    """Each term's distinct genes. A term that is listed twice gets the genes of both lines."""
    sets: dict[str, dict[str, None]] = {}
    for _, fields in text.rows(path, "\t"):
        # Enrichr may write a weight after a gene: "PAX6,1.0".
        genes = [re.sub(r",[\d.]+$", "", field.strip()) for field in fields[2:] if field.strip()]
        if genes:
            sets.setdefault(fields[0].strip(), {}).update(dict.fromkeys(genes))
    if not sets:
        raise InputError(
            f"{path} holds no gene set. Each line of a GMT file has a term, a description "
            "(which may be empty) and the genes, with tabs between them."
        )
    return {term: list(genes) for term, genes in sets.items()}


def read_gene_list(path: Path) -> list[str]:
    """The distinct genes of a file with one on each line, below an optional header."""
    genes = []
    for line, fields in text.rows(path, "\t"):
        names = [name.strip() for name in re.split("[\t,;]", "\t".join(fields)) if name.strip()]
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
