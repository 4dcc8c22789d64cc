"""Gene sets from the Gene Ontology (OBO) and a species' annotations (GAF)."""

import functools
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from embryome.errors import InputError
from embryome.inputs import text


@dataclass
class Term:
    name: str = ""
    namespace: str = ""
    parents: list[str] = field(default_factory=list)


def read_ontology(path: Path) -> dict[str, Term]:
    """The current terms by their id, each with its `is_a` parents."""
    terms: dict[str, Term] = {}
    stanza, identifier = "", ""
    for line in map(str.strip, text.lines(path)):
        tag, _, value = line.partition(": ")
        if line.startswith("["):
            stanza = line
        elif stanza != "[Term]":
            continue
        elif tag == "id":
            terms[identifier := value] = Term()
        elif tag in ("name", "namespace"):
            setattr(terms[identifier], tag, value)
        elif tag == "is_a":
            terms[identifier].parents.append(value.split()[0])
        elif line == "is_obsolete: true":
            del terms[identifier]
            stanza = ""
    if not terms:
        raise InputError(f"{path} has no [Term]. `ontology` is an OBO file, such as go-basic.obo.")
    return terms


def genes_of_terms(annotations: Path, terms: dict[str, Term]) -> dict[str, set[str]]:
    """A gene belongs to the terms that it is annotated with, and to all their ancestors."""

    @functools.cache
    def lineage(term: str) -> frozenset[str]:
        if term not in terms:
            return frozenset()
        return frozenset([term]).union(*map(lineage, terms[term].parents))

    genes = defaultdict(set)
    for line in text.lines(annotations):
        fields = line.split("\t")
        if line.startswith("!") or len(fields) < 7:
            continue
        symbol, qualifiers, term, _, evidence = fields[2:7]
        # ND, "no data", is how a gene of unknown function is annotated.
        if "NOT" not in qualifiers.split("|") and evidence != "ND":
            for ancestor in lineage(term):
                genes[ancestor].add(symbol)
    if not genes:
        raise InputError(
            f"{annotations} annotates no gene with a term of the ontology. "
            "`annotations` is a GAF file, with tabs between its columns."
        )
    return dict(genes)
