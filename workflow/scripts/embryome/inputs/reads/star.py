"""Runs STAR on a transcriptome. This module needs only the standard library, like STAR's env.

STAR passes file names to a shell, so it works in a scratch folder on links with plain names.
"""

import logging
import math
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from embryome.errors import InputError
from embryome.inputs.reads.fastq import reads_of_run

TYPICAL_READ_LENGTH = 100
# STAR writes past a buffer if it is given a GTF but no junction. No read can map to this one.
DECOY_CONTIG = f">decoy\n{'N' * 300}\n"
DECOY_JUNCTION = "decoy\t101\t200\t+\n"
# STAR stops at a blank line. So those between reads are dropped, and a read that was trimmed to
# nothing becomes one N, which keeps it in step with its mate.
FEED_SCRIPT = r"""gzip -cdf "$1" | LC_ALL=C awk '
    { sub(/\r$/, "") }
    line == 0 && !NF { next }
    { print (line == 0 ? "@read" : NF ? $1 : "N"); line = (line + 1) % 4 }
    END { if (line == 3) print "N" }'
"""


@dataclass(frozen=True)
class Alignment:
    reads: list[int]  # of each run; a pair is one read
    mapped: int  # of all runs, to one place or several
    counts: list[tuple[int, int, int]]  # run, gene and the reads that belong to just that gene


def call_star(executable: str | None, options: dict[str, object], *, folder: Path) -> None:
    if (program := shutil.which(executable or "STAR")) is None:
        raise InputError(
            f"There is no program {executable or 'STAR'!r}. Install STAR (Debian's rna-star), "
            "set `star.executable` to its path, or run with `--sdm conda`."
        )
    arguments = [word for name, value in options.items() for word in f"--{name} {value}".split()]
    result = subprocess.run(
        [Path(program).absolute(), *arguments], cwd=folder, stderr=subprocess.PIPE, text=True
    )
    if result.returncode:
        raise InputError(f"STAR stopped with status {result.returncode}. {result.stderr.strip()}")


def build_index(
    transcripts: Iterable[tuple[str, str]], index: Path, *, executable: str | None, threads: int
) -> list[str]:
    """Indexes (gene, sequence) pairs. Returns the genes, which the index knows by number."""
    genes: dict[str, int] = {}
    lengths = []
    index.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with (folder / "t.fa").open("w") as fasta, (folder / "t.gtf").open("w") as gtf:
            for number, (gene, sequence) in enumerate(transcripts):
                ids = f'gene_id "{genes.setdefault(gene, len(genes))}"; transcript_id "t{number}";'
                fasta.write(f">t{number}\n{sequence.upper().replace('U', 'T')}\n")
                gtf.write(f"t{number}\t.\texon\t1\t{len(sequence)}\t.\t+\t.\t{ids}\n")
                lengths.append(len(sequence))
            fasta.write(DECOY_CONTIG)
        (folder / "junctions.tsv").write_text(DECOY_JUNCTION)
        if not lengths:
            raise InputError("The transcriptome has headers, but no sequences.")
        (folder / "index").symlink_to(index.resolve())
        # STAR's defaults suit a few long chromosomes, and would take ten times the memory.
        mean_length = max(sum(lengths) / len(lengths), TYPICAL_READ_LENGTH)
        options = {
            "runMode": "genomeGenerate",
            "runThreadN": threads,
            "genomeDir": "index",
            "genomeFastaFiles": "t.fa",
            "sjdbGTFfile": "t.gtf",
            "sjdbFileChrStartEnd": "junctions.tsv",
            "genomeSAindexNbases": max(1, min(14, int(math.log2(sum(lengths)) / 2 - 1))),
            "genomeChrBinNbits": min(18, int(math.log2(mean_length))),
        }
        call_star(executable, options, folder=folder)
    return list(genes)


def read_solo_counts(folder: Path) -> Iterator[tuple[int, int, int]]:
    runs = [int(name) for name in (folder / "barcodes.tsv").read_text().split()]
    genes = [int(line.split()[0]) for line in (folder / "features.tsv").read_text().splitlines()]
    with (folder / "matrix.mtx").open() as file:
        entries = (line.split() for line in file if not line.startswith("%"))
        next(entries)  # the matrix's shape
        for gene, run, count in entries:
            yield runs[int(run) - 1], genes[int(gene) - 1], int(count)


def align(
    runs: Sequence[Sequence[Path]],
    index: Path,
    *,
    executable: str | None,
    max_mate_gap: int,
    max_places: int,
    threads: int,
) -> Alignment:
    """Counts the reads of runs that are all single-ended, or all paired."""
    with ProcessPoolExecutor(threads) as pool:
        reads = list(pool.map(reads_of_run, runs))
    if not any(reads):
        return Alignment(reads, 0, [])
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "index").symlink_to(index.resolve())
        manifest = []
        for number, mates in enumerate(runs):
            links = [f"run{number}_{mate}" for mate in range(len(mates))]
            for link, path in zip(links, mates, strict=True):
                (folder / link).symlink_to(path.resolve())
            if reads[number]:
                manifest.append("\t".join([*[*links, "-"][:2], str(number)]) + "\n")
        (folder / "manifest.tsv").write_text("".join(manifest))
        (folder / "feed.sh").write_text(FEED_SCRIPT)
        options = {
            "runThreadN": threads,
            "genomeDir": "index",
            "readFilesManifest": "manifest.tsv",
            "readFilesCommand": "sh feed.sh",
            "soloType": "SmartSeq",
            "soloUMIdedup": "NoDedup",
            "soloStrand": "Unstranded",  # the default would silently drop half of the reads
            "soloCellFilter": "None",
            "outSAMtype": "None",
            "alignIntronMax": 1,
            "alignMatesGapMax": max_mate_gap,
            "outFilterMultimapNmax": max_places,
        }
        call_star(executable, options, folder=folder)
        summary = (folder / "Log.final.out").read_text()
        logging.getLogger(__name__).debug(summary)
        numbers = {name: int(n) for name, n in re.findall(r"^ *(.+) \|\t(\d+)$", summary, re.M)}
        if numbers["Number of input reads"] != sum(reads):
            raise InputError(
                f"STAR read {numbers['Number of input reads']:,} of the {sum(reads):,} reads in "
                f"{runs[0][0]} and the other files of its batch. Check that they are plain FASTQ."
            )
        mapped = numbers["Uniquely mapped reads number"]
        mapped += numbers["Number of reads mapped to multiple loci"]
        return Alignment(reads, mapped, list(read_solo_counts(folder / "Solo.out/Gene/raw")))
