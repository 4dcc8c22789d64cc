"""Checks FASTQ files before STAR reads them, since STAR's own errors name no file.

This module needs only the standard library, like STAR's env.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from embryome.errors import InputError
from embryome.inputs.lines import plain_lines

# STAR is compiled for this many bases, with one between two mates.
LONGEST_READ = 650


def read_lengths(path: Path) -> Iterator[int]:
    """Also finds a file that was cut short, which STAR would take for a shallow cell."""
    lines, number = plain_lines(path), 0
    for name in lines:
        number += 1
        if name.isspace():
            continue
        if name[0] != "@":
            raise InputError(
                f"{path}, line {number:,}: {name.strip()[:40]!r} is not FASTQ, which has four "
                "lines for each read and an `@` before its name."
            )
        bases, plus, qualities = next(lines, ""), next(lines, ""), next(lines, "")
        length = len(bases.strip())
        if plus[:1] != "+" or length != len(qualities.strip()):
            raise InputError(
                f"{path}, line {number:,}: this read lacks its `+` line, or one quality for each "
                "base. If the file was cut short, copy or fetch it again."
            )
        number += 3
        yield length


def reads_of_run(mates: Sequence[Path]) -> int:
    lengths = [Counter(read_lengths(path)) for path in mates]
    first, last = lengths[0].total(), lengths[-1].total()
    if first != last:
        raise InputError(
            f"{mates[0]} has {first:,} reads, and its mate {mates[-1]} has {last:,}. "
            "Check that the sheet pairs the right files."
        )
    longest = sum(max(mate, default=0) for mate in lengths)
    if longest > (limit := LONGEST_READ - len(mates) + 1):
        raise InputError(
            f"The reads of {' and '.join(map(str, mates))} have up to {longest:,} bases, and STAR "
            f"takes {limit}, mates together. Trim them, or count them yourself and set `counts`."
        )
    return first
