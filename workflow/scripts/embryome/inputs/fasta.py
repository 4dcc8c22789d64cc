"""Transcripts in the FASTA format."""

from collections.abc import Iterator
from pathlib import Path

from embryome.errors import InputError
from embryome.inputs import text
from embryome.inputs.messages import some

# The longest known transcripts, titin's, have a tenth of this.
LONGEST_TRANSCRIPT = 1_000_000


def records(path: Path) -> Iterator[tuple[str, str]]:
    """Each header, without its `>`, and its sequence."""
    header = None
    parts: list[str] = []
    for number, line in enumerate(map(str.strip, text.lines(path)), start=1):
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


def transcripts(path: Path, *, gene_field: int | None) -> Iterator[tuple[str, str]]:
    """Each transcript's gene and sequence. Without a field, each transcript is a gene."""
    for header, sequence in records(path):
        name = (header.split() or [""])[0]
        fields = [name] if gene_field is None else header.split("|")[gene_field - 1 :]
        if not fields or not fields[0].strip():
            raise InputError(
                f"{path}: the header {header!r} names no gene with `gene_field: {gene_field}`. "
                "That counts the fields between `|`, from 1."
            )
        if len(sequence) > LONGEST_TRANSCRIPT:
            raise InputError(
                f"{path}: {name} has {len(sequence):,} bases, so this is a genome. "
                "Set `transcriptome` to a FASTA file of transcripts."
            )
        if sequence:
            yield fields[0].split()[0], sequence


def require_organism(path: Path, organism: str, *, origin: str) -> None:
    headers = [header for header, _ in records(path)]
    others = [header for header in headers if organism.casefold() not in header.casefold()]
    if 2 * len(others) > len(headers):
        raise InputError(
            f"{origin} is not of {organism}: {len(others):,} of its {len(headers):,} sequences "
            f"do not name it, such as {some(others, limit=2)}."
        )
