"""Transcripts in the FASTA format."""

import re
from collections.abc import Iterator
from pathlib import Path

from embryome.errors import InputError
from embryome.inputs.lines import plain_lines
from embryome.inputs.messages import some

# The longest known transcripts, titin's, have a tenth of this.
LONGEST_TRANSCRIPT = 1_000_000
GENE_IN_HEADER = [
    re.compile(pattern)
    for pattern in (
        r"^ENS[A-Z]*T\d[^|\s]*\|(ENS[A-Z]*G\d[^|\s]*)",  # GENCODE
        r"\sgene[:=](\S+)",  # Ensembl, and WormBase and gffread
        r"\s\[gene=([^\]]+)\]",  # NCBI's rna_from_genomic.fna
        r"\s\[locus_tag=([^\]]+)\]",  # the same, for a gene without a symbol
        # RefSeq's rna.fna. The symbol is in the last brackets, and may hold a pair: (Su(H)).
        r"^\S*[NX][MR]_\d.* \(((?:[^()]|\([^()]*\))+)\), [^()]*$",
        r"^(TRINITY_\S+_g\d+)_i\d+(?!\S)",
    )
]


def records(path: Path) -> Iterator[tuple[str, str]]:
    """Each header, without its `>`, and its sequence."""
    header = None
    parts: list[str] = []
    for number, line in enumerate(map(str.strip, plain_lines(path)), start=1):
        if line.startswith(">"):
            if header is not None:
                yield header, "".join(parts)
            header, parts = line[1:].strip(), []
        elif line and (header is None or not line.isalpha()):
            raise InputError(
                f"{path}, line {number}: {line[:40]!r} is not FASTA, which has a `>` line "
                "above each sequence of letters."
            )
        else:
            parts.append(line)
    if header is None:
        raise InputError(f"{path} holds no sequence. `transcriptome` is a FASTA file.")
    yield header, "".join(parts)


def gene_in_header(header: str) -> str | None:
    """The gene, if the header is in a form that is known to name one.

    >>> gene_in_header("XM_1.1 PREDICTED: Ciona intestinalis brachyury (bra), mRNA")
    'bra'
    """
    matches = (pattern.search(header) for pattern in GENE_IN_HEADER)
    return next((match[1] for match in matches if match), None)


def gene_in_field(header: str, gene_field: int, path: Path) -> str:
    fields = header.split("|")[gene_field - 1 :]
    if not fields or not fields[0].strip():
        raise InputError(
            f"{path}: the header {header!r} names no gene with `gene_field: {gene_field}`. "
            "That counts the fields between `|`, from 1. For a file of Ensembl's or RefSeq's, "
            "set `gene_field: null`."
        )
    return fields[0].split()[0]


def transcripts(path: Path, *, gene_field: int | None) -> Iterator[tuple[str, str]]:
    """Each transcript's gene and sequence. A transcript whose gene is unknown is its own gene."""
    lone_names = set()
    for header, sequence in records(path):
        if not header:
            raise InputError(f"{path} has a `>` line without a name. Name every transcript.")
        name = header.split()[0]
        gene = gene_in_field(header, gene_field, path) if gene_field else gene_in_header(header)
        if gene is None:
            if name in lone_names:
                raise InputError(
                    f"{path}: several headers start with {name!r}. Give each transcript a first "
                    "word of its own or, if that word is the gene, set `gene_field: 1`."
                )
            lone_names.add(gene := name)
        if len(sequence) > LONGEST_TRANSCRIPT:
            raise InputError(
                f"{path}: {name} has {len(sequence):,} bases, so this is a genome. "
                "Set `transcriptome` to a FASTA file of transcripts."
            )
        if sequence:
            yield gene, sequence


def require_organism(path: Path, organism: str, *, origin: str) -> None:
    headers = [header for header, _ in records(path)]
    others = [header for header in headers if organism.casefold() not in header.casefold()]
    if 2 * len(others) > len(headers):
        raise InputError(
            f"{origin} is not of {organism}: {len(others):,} of its {len(headers):,} sequences "
            f"do not name it, such as {some(others, limit=2)}."
        )
