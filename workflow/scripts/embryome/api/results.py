"""A finished run's claims, tables and figures."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import yaml

from embryome.claims.verdicts import TEXT_COLUMNS
from embryome.errors import InputError
from embryome.figures.catalogue import DISPENSABLE, LABEL_OF, Drawing, find_drawing, values_of
from embryome.inputs.messages import some, suggest
from embryome.lineage.stages import Rows, Stages, plan_row, read_rows
from embryome.settings.defaults import dataset_settings
from embryome.settings.resolve import chosen_settings
from embryome.tables import read_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def can_go(path: Path) -> bool:
    return path.name.startswith(DISPENSABLE) and not path.exists()


@dataclass(frozen=True)
class Results:
    """One dataset's folder of results. Nothing here changes it."""

    folder: Path

    @property
    def claims(self) -> pd.DataFrame:
        """Each of the paper's claims, with what was observed and the verdict."""
        return read_table(self._file("claims"), text=TEXT_COLUMNS)

    @property
    def tables(self) -> list[str]:
        """The names that `table` takes."""
        found = [path.relative_to(self.folder) for path in self.folder.rglob("*.tsv")]
        kept = [path for path in found if path.parts[0] not in ("benchmarks", "downloads")]
        return sorted(path.as_posix().removeprefix("tables/").removesuffix(".tsv") for path in kept)

    @property
    def figures(self) -> list[str]:
        """The figures that the run drew."""
        return sorted(
            path.stem for path in self.folder.glob("figures/*.pdf") if "-" not in path.stem
        )

    @cached_property
    def settings(self) -> dict[str, Any]:
        """The run's settings. An unfinished run has the defaults, and what its files show."""
        kind = "lineage" if (self.folder / "tables/embryos.tsv").exists() else "atlas"
        if not (record := self.folder / "settings.yaml").exists():
            return dataset_settings(kind, simulated=(self.folder / "simulated").is_dir()) | {
                "gene_sets": (self.folder / "tables/enrichment.tsv").exists(),
                "pretrained": not (self.folder / "tables/training_curve.tsv").exists(),
            }
        saved = yaml.safe_load(record.read_bytes())["settings"]
        return dataset_settings(saved["kind"]) | saved

    def table(self, name: str) -> pd.DataFrame:
        """A table of `tables/` by its name, or any other by its path, such as `networks/late`."""
        return read_table(self._file(name.removesuffix(".tsv")))

    def figure(
        self, name: str, *, panel: str | None = None, width_mm: float | None = None
    ) -> "Figure":
        """Draws a figure again from the saved tables, as a matplotlib figure to edit or save.

        `panel` keeps only the panel of that letter, and `width_mm` fits a journal's column.
        """
        from embryome.figures.page import draw_figure  # matplotlib is slow to import

        drawing, stage = self._drawing(name)
        if (label := LABEL_OF.get(drawing.module)) and not self._has_level(label):
            raise InputError(f"{self.folder} cannot give {name}: its cells have no `{label}`.")
        stages = Stages(self.settings, self._embryos, lambda: list(self._plan()))
        try:
            paths = drawing.paths(values_of(self.settings, stages), stage)
        except ValueError as error:
            raise InputError(f"{self.folder} cannot give {name}. {error}") from None
        files = {key: [self.folder / path for path in listed] for key, listed in paths.items()}
        files = {key: listed for key, listed in files.items() if not any(map(can_go, listed))}
        if absent := [path for listed in files.values() for path in listed if not path.exists()]:
            raise InputError(
                f"{name} is drawn from {some(absent, limit=3)}, which the run did not write. "
                f"See skipped.tsv, or build {self.folder / 'figures' / name}.pdf."
            )
        chosen = chosen_settings(self.settings, ("figures", "simulated", *drawing.settings))
        return draw_figure(drawing.module, files, panel=panel, width_mm=width_mm, **chosen)

    def _file(self, name: str) -> Path:
        for path in (self.folder / "tables" / f"{name}.tsv", self.folder / f"{name}.tsv"):
            if path.exists():
                return path
        raise InputError(f"{self.folder} has no table {name!r}. {suggest(name, self.tables)}")

    def _drawing(self, name: str) -> tuple[Drawing, str]:
        drawing, stage = find_drawing(self.settings["kind"], name)
        if drawing is None:
            raise InputError(f"No figure is {name!r}. {suggest(name, self.figures)}")
        return drawing, stage

    def _has_level(self, label: str) -> bool:
        return label in {*self.table("similarity_summary")["level"]}

    def _embryos(self) -> Rows:
        return read_rows(self.folder / "tables/embryos.tsv")

    def _plan(self) -> Iterator[dict[str, str]]:
        """From the tables behind stage_plan.tsv, which the first release did not write."""
        for stage in Stages(self.settings, self._embryos, list).analysed():
            if signal := read_rows(self.folder / f"tables/signal_stage{stage}.tsv"):
                yield plan_row(signal, read_rows(self.folder / f"stage{stage}/type_names.tsv"))


def results(folder: str | PathLike[str]) -> Results:
    """Opens one dataset's results.

    >>> run = results("results/mine")  # doctest: +SKIP
    >>> run.claims, run.table("network_topology")  # doctest: +SKIP
    >>> run.figure("fig4").savefig("fig4.svg")  # doctest: +SKIP
    """
    path = Path(folder).expanduser()
    if not (path / "tables").is_dir():
        raise InputError(f"{path} holds no results. Name a dataset's folder, as in results/mine.")
    return Results(path)
