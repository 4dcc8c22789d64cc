"""Which of a lineage's stages get which analyses.

The launcher loads this file by path, so it imports nothing from the package.
"""

import csv
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Rows = list[dict[str, str]]
NO_CONTACTS = "it has no contact graph: give `geometry`"
NOT_PLACED = "its cell types are not placed on the embryo: give `markers` or `type_names`"


def read_rows(path: Path | str) -> Rows:
    if not Path(path).exists():
        return []
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def why_unplaced(names: Sequence[Mapping[Any, Any]]) -> str:
    """From the table of names. Types are pooled only where that places them all."""
    is_placed = all(row["blastomere"] for row in names) or any(
        row.get("pooled_as") for row in names
    )
    return NO_CONTACTS if not names else "" if is_placed else NOT_PLACED


def plan_row(signal: Rows, names: Rows) -> dict[str, str]:
    """What a stage's tests found, and why its cells have no positions, if they have none."""
    found = {key: signal[0][key] for key in ("stage", "embryos", "pcs", "signal", "caveat")}
    return found | {"unplaced": why_unplaced(names)}


@dataclass(frozen=True)
class Stages:
    """The tables are read only when they are needed, since the workflow has yet to make them."""

    settings: Mapping[str, Any]
    read_embryos: Callable[[], Rows]
    read_plan: Callable[[], Rows]

    def analysed(self) -> list[int]:
        stages = {int(row["stage"]) for row in self.read_embryos()}
        return sorted(stage for stage in stages if stage > self.settings["reference_stage"])

    def featured(self) -> list[int]:
        """The stage of Figures 1 and 2, as a list of one."""
        if not (stages := self.analysed()):
            raise ValueError("No cell is from a stage after `reference_stage`.")
        wanted = self.settings["featured_stage"]
        return [wanted if wanted in stages else stages[0]]

    def plan(self) -> dict[int, dict[str, str]]:
        return {int(row["stage"]): row for row in self.read_plan()}

    def fitted(self) -> list[int]:
        """Those with enough embryos and genes to fit a model, whether or not it would mean much."""
        return [stage for stage, row in self.plan().items() if int(row["pcs"])]

    def placed(self) -> list[int]:
        return [stage for stage, row in self.plan().items() if not row["unplaced"]]

    def with_signal(self) -> list[int]:
        return [stage for stage, row in self.plan().items() if row["signal"] == "True"]

    def with_modes(self) -> list[int]:
        """A left-right mode has a test of its own, so these need no signal."""
        return sorted({*self.fitted()} & {*self.placed()})

    def sparse(self) -> list[int]:
        """Those with a sparse model that is a finding."""
        return sorted({*self.with_modes()} & {*self.with_signal()})

    def drawn(self) -> list[int]:
        """Those with a Figure 7, which the main stage has even if it is no finding."""
        return sorted({*self.sparse()} | ({*self.main()} & {*self.placed()}))

    def compared(self) -> list[int]:
        """The fitted stages, for a figure that needs at least one."""
        if not (stages := self.fitted()):
            raise ValueError("No stage has variation to model: tables/stage_plan.tsv says why.")
        return stages

    def main(self) -> list[int]:
        """The stage of Figures 5 and 7, as a list of one."""
        stages, chosen, plan = self.compared(), self.settings["modes"]["stage"], self.plan()
        if chosen is not None and chosen not in stages:
            raise ValueError(f"`modes.stage` must be one of {stages}.")

        def merit(stage: int) -> tuple[bool, bool, int, int]:
            embryos = int(plan[stage]["embryos"])
            return stage in self.placed(), stage in self.with_signal(), embryos, stage

        return [chosen or max(stages, key=merit)]

    def model_figures(self) -> Iterator[str | tuple[str, str]]:
        """The name of each figure from 5 on, or what is left out and why."""
        if self.fitted():
            yield from ("fig5", "fig6")
        for stage, row in self.plan().items():
            here = f"at stage {stage}"
            if stage not in self.fitted():
                yield f"Figures 5 to 7 {here}", row["caveat"]
            elif row["unplaced"]:
                yield (
                    f"the sister, neighbour and sparse models and Figure 7 {here}",
                    row["unplaced"],
                )
            elif stage in self.with_signal():
                yield "fig7" if [stage] == self.main() else f"fig7_stage{stage}"
                yield f"self_consistency_stage{stage}"
            elif [stage] == self.main():
                yield "fig7"
                yield f"self-consistency {here}", "no collective signal was detected"
            else:
                yield f"the sparse model and Figure 7 {here}", "no collective signal was detected"
