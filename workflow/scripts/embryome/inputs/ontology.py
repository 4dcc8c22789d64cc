"""Gene sets from the Gene Ontology (OBO) and a species' annotations (GAF)."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from embryome.errors import InputError
from embryome.inputs import text


@dataclass
class GoTerm:
    name: str = ""
    namespace: str = ""
    parents: list[str] = field(default_factory=list)  # by `is_a` or `part_of`
    former_ids: list[str] = field(default_factory=list)


def term_stanzas(path: Path) -> Iterator[dict[str, list[str]]]:
    """The values of each tag, for each [Term]."""
    kind, tags = "", defaultdict[str, list[str]](list)
    for line in chain(map(str.strip, text.lines(path)), ["[End]"]):
        if line.startswith("["):
            if kind == "[Term]":
                yield tags
            kind, tags = line, defaultdict(list)
        else:
            tag, _, value = line.partition(":")
            if value := " ".join(value.partition(" ! ")[0].split()):
                tags[tag].append(value)


def read_ontology(path: Path) -> dict[str, GoTerm]:
    """The current terms by their id.

    GO groups annotations over `is_a` and `part_of`. A regulator is no part of what it regulates.
    """
    terms = {}
    for tags in term_stanzas(path):
        if len(tags["id"]) != 1:
            raise InputError(f"{path} has a [Term] with {len(tags['id'])} ids. Fetch it again.")
        if tags["is_obsolete"] != ["true"]:
            parents = [value.split()[0] for value in tags["is_a"]]
            for relation, *target in map(str.split, tags["relationship"]):
                parents += target[:1] if relation == "part_of" else []
            name, namespace = " ".join(tags["name"]), " ".join(tags["namespace"])
            terms[tags["id"][0]] = GoTerm(name, namespace, parents, tags["alt_id"])
    if not terms:
        raise InputError(f"{path} has no [Term]. `ontology` is an OBO file, such as go-basic.obo.")
    return terms


def with_ancestors(term: str, terms: dict[str, GoTerm]) -> set[str]:
    """Within the term's namespace, so that go.obo gives the same sets as go-basic.obo."""
    found, waiting = set(), [term]
    while waiting:
        next_term = waiting.pop()
        is_new = next_term in terms and next_term not in found
        if is_new and terms[next_term].namespace == terms[term].namespace:
            found.add(next_term)
            waiting += terms[next_term].parents
    return found


def read_annotations(path: Path) -> Iterator[tuple[str, str]]:
    """Each gene's symbol, with a term that holds for it."""
    for number, line in enumerate(text.lines(path), start=1):
        fields = [value.strip().strip('"') for value in line.split("\t")]
        if not any(fields) or fields[0].startswith("!"):
            continue
        if len(fields) < 7:
            raise InputError(
                f"{path}, line {number:,} has too few columns ({len(fields)}). `annotations` is a "
                "GAF file, with tabs between its columns and `!` before each comment."
            )
        symbol, qualifiers, term, _, evidence = fields[2:7]
        # ND, "no data", is how a gene of unknown function is annotated.
        if symbol and "NOT" not in qualifiers.upper().split("|") and evidence != "ND":
            yield symbol, term


def genes_of_terms(annotations: Path, terms: dict[str, GoTerm]) -> dict[str, set[str]]:
    """A gene belongs to the terms that it is annotated with, and to all their ancestors."""
    current_ids = {former: key for key, term in terms.items() for former in term.former_ids}
    annotated, genes = defaultdict(set), defaultdict[str, set[str]](set)
    for symbol, term in read_annotations(annotations):
        annotated[current_ids.get(term, term)].add(symbol)
    for term, symbols in annotated.items():
        for ancestor in with_ancestors(term, terms):
            genes[ancestor] |= symbols
    if not genes:
        raise InputError(
            f"{annotations} annotates no gene with a term of the ontology. "
            "`annotations` is a GAF file, with tabs between its columns."
        )
    return dict(genes)


def biological_processes(annotations: Path, ontology: Path) -> dict[str, list[str]]:
    """The genes of each Biological Process, under its name and id."""
    terms = read_ontology(ontology)
    return {
        f"{terms[term].name} ({term})": sorted(genes)
        for term, genes in sorted(genes_of_terms(annotations, terms).items())
        if terms[term].namespace == "biological_process"
    }


def transcription_factors(annotations: Path, ontology: Path, *, term: str) -> list[str]:
    genes = genes_of_terms(annotations, read_ontology(ontology))
    if term not in genes:
        raise InputError(
            f"{annotations} has no gene in {term}. Check `transcription_factors.term`."
        )
    return sorted(genes[term])
