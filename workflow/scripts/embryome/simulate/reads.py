"""A random transcriptome, and the reads that give each gene a chosen count."""

import gzip
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from embryome.arrays import Ints
from embryome.streams import stream

BASES = np.frombuffer(b"ACGT", dtype=np.uint8)  # so the complement of code i is 3 - i
GENE_LENGTHS = (700, 1500)
FRAGMENT_LENGTHS = (200, 400)
SKIPPED_EXON = slice(300, 450)
SHARE_WITH_ISOFORM = 0.25


@dataclass(frozen=True)
class Transcriptome:
    genes: Sequence[str]
    codes: Ints  # all transcripts, end to end
    starts: Ints  # of each transcript, and then the end
    first: Ints  # each gene's first transcript, and then the end

    def fasta(self) -> str:
        """Each header is `transcript|gene`."""
        letters = BASES[self.codes].tobytes().decode()
        sequences = [letters[start:end] for start, end in pairwise(self.starts)]
        return "".join(
            f">transcript{number}|{gene}\n{sequences[number]}\n"
            for place, gene in enumerate(self.genes)
            for number in range(self.first[place], self.first[place + 1])
        )


def draw_transcriptome(genes: Sequence[str], *, rng: np.random.Generator) -> Transcriptome:
    """Some genes have a second isoform, whose shared reads an aligner must still count."""
    transcripts, first = [], [0]
    for _ in genes:
        transcripts.append(rng.integers(4, size=rng.integers(*GENE_LENGTHS), dtype=np.uint8))
        if rng.random() < SHARE_WITH_ISOFORM:
            transcripts.append(np.delete(transcripts[-1], SKIPPED_EXON))
        first.append(len(transcripts))
    starts = np.cumsum([0, *map(len, transcripts)])
    return Transcriptome(genes, np.concatenate(transcripts), starts, np.array(first))


def draw_reads(
    counts: Ints,
    transcriptome: Transcriptome,
    *,
    read_length: int,
    paired: bool,
    error_rate: float,
    unmapped: float,
    rng: np.random.Generator,
) -> Ints:
    """Mates x reads x bases, of either strand. A share `unmapped` of the reads is random."""
    gene = np.repeat(np.arange(len(counts)), counts)
    transcript = rng.integers(transcriptome.first[gene], transcriptome.first[gene + 1])
    length = rng.integers(*FRAGMENT_LENGTHS, size=len(gene))
    start = rng.integers(
        transcriptome.starts[transcript], transcriptome.starts[transcript + 1] - length + 1
    )
    along = np.arange(read_length)
    forward = transcriptome.codes[start[:, None] + along]
    reverse = 3 - transcriptome.codes[(start + length - 1)[:, None] - along]
    is_flipped = rng.random((len(gene), 1)) < 0.5
    reads = np.where(is_flipped, [reverse, forward], [forward, reverse])[: 2 if paired else 1]

    errors = rng.integers(max(reads.size, 1), size=rng.binomial(reads.size, error_rate))
    reads.flat[errors] = (reads.flat[errors] + rng.integers(1, 4, size=len(errors))) % 4
    n_random = round(len(gene) * unmapped / (1 - unmapped))
    random = rng.integers(4, size=(len(reads), n_random, read_length), dtype=np.uint8)
    return rng.permutation(np.concatenate([reads, random], axis=1), axis=1)


def as_fastq(reads: Ints) -> bytes:
    """One mate's reads, numbered in order."""
    n_reads, length = reads.shape
    template = b"@%09d\n%s\n+\n%s\n" % (0, b"N" * length, b"I" * length)
    records = np.tile(np.frombuffer(template, dtype=np.uint8), (n_reads, 1))
    records[:, 1:10] = ord("0") + np.arange(n_reads)[:, None] // 10 ** np.arange(8, -1, -1) % 10
    records[:, 11 : 11 + length] = BASES[reads]
    return records.tobytes()


def simulate_reads(
    counts: Ints, genes: Sequence[str], folder: Path, *, runs_per_cell: int, seed: int, **reads: Any
) -> tuple[Transcriptome, pd.DataFrame]:
    """Fills the folder with FASTQ files, and returns each cell's fastq_1 and, if paired, fastq_2.

    `reads` are the options of `draw_reads`.
    """
    rng = stream(seed, "inputs.simulate_reads")
    transcriptome, files = draw_transcriptome(genes, rng=rng), []
    folder.mkdir()
    for cell, of_cell in enumerate(counts):
        listed = {}
        for mate, of_mate in enumerate(draw_reads(of_cell, transcriptome, **reads, rng=rng), 1):
            paths = [folder / f"cell{cell}_run{n}_{mate}.fastq.gz" for n in range(runs_per_cell)]
            for path, of_run in zip(paths, np.array_split(of_mate, runs_per_cell), strict=True):
                path.write_bytes(gzip.compress(as_fastq(of_run), 1, mtime=0))
            listed[f"fastq_{mate}"] = ";".join(map(str, paths))
        files.append(listed)
    return transcriptome, pd.DataFrame(files)
