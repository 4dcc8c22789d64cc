"""The depth of the hourglass's waist in each network measure, under each control."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from embryome.arrays import Floats, Ints
from embryome.atlas.estimates import Estimate, contrast_of_draws, least
from embryome.atlas.networks.control_names import BALANCED, ORDER, PERMUTED, SEED, UNCONTROLLED

MEASURES = ("cross_module_weight", "clustering", "alpha", "modularity")
SIZES = ("stage_genes", "edges_before_pruning", "density_before_pruning")  # which have no waist


def waist_contrasts(measure: str, *, n_stages: int, focus: int) -> Ints:
    """Rows of signs over the stages. The paper's claim is that every row gives more than zero."""
    if measure == "modularity":
        return later_contrasts(n_stages=n_stages, focus=focus)
    dips = dip_contrasts(n_stages=n_stages, focus=focus)
    return -dips if measure == "alpha" else dips


def dip_contrasts(*, n_stages: int, focus: int) -> Ints:
    """Each other stage, less the focus."""
    stages = np.eye(n_stages, dtype=np.int64)
    return np.delete(stages, focus, axis=0) - stages[focus]


def later_contrasts(*, n_stages: int, focus: int) -> Ints:
    """Each stage up to the focus, less each stage after it."""
    stages = np.eye(n_stages, dtype=np.int64)
    return (stages[: focus + 1, None] - stages[focus + 1 :]).reshape(-1, n_stages)


@dataclass(frozen=True)
class Draws:
    """`table` has a row for each `control`, `draw` and `stage_order`, with its measures."""

    table: pd.DataFrame
    embryos: Ints  # that each stage has to draw from
    drawn: int
    paired: bool = False  # whether some replicates span stages
    replicates: int = 0  # in all stages, each counted once
    cells: int = 0  # that any draw can take
    cells_drawn: int = 0

    @classmethod
    def from_tables(cls, networks: pd.DataFrame, design: pd.DataFrame) -> "Draws":
        first = design.iloc[0]
        return cls(
            networks,
            design["embryos"].to_numpy(),
            int(first["embryos_drawn"]),
            bool(design["embryos_shared"].any()),
            int(first["embryos_in_all"]),
            int(design["cells_used"].sum()),
            int(first["cells_drawn"]),
        )

    @property
    def controls(self) -> list[str]:
        return self.table["control"].unique().tolist()

    @property
    def models(self) -> list[str]:
        """The balanced networks of each training seed."""
        return [BALANCED, *(name for name in self.controls if name.startswith(SEED))]

    def by_model(self, measure: str) -> list[Floats]:
        return [self.values(name, measure) for name in self.models]

    def values(self, control: str, measure: str) -> Floats:
        """Draws x stages."""
        rows = self.table[self.table["control"] == control]
        return rows.pivot(index="draw", columns="stage_order", values=measure).to_numpy(float)

    def least_of(self, values: Floats, contrasts: Ints) -> Estimate:
        return least(
            contrast_of_draws(
                values, signs, embryos=self.embryos, drawn=self.drawn, paired=self.paired
            )
            for signs in contrasts
        )

    def permuted(self, measure: str, contrasts: Ints) -> Floats:
        """The least contrast in each permutation that has one. With no embryos, there are none."""
        if PERMUTED not in self.controls:
            return np.empty(0)
        waists = (self.values(PERMUTED, measure) @ contrasts.T).min(axis=1)
        return waists[np.isfinite(waists)]

    def permutation_p(self, waist: float, measure: str, contrasts: Ints) -> float:
        """A permutation is a single draw, and so noisier than the mean that it is set against."""
        null = self.permuted(measure, contrasts)
        if np.isnan(waist) or not len(null):
            return np.nan
        return (1 + np.sum(null >= waist)) / (1 + len(null))

    def summary(self, control: str, measure: str, contrasts: Ints) -> Estimate:
        """For permuted labels, the range that holds 95% of the permutations."""
        if control not in self.controls:
            return Estimate()
        if control != PERMUTED:
            return self.least_of(self.values(control, measure), contrasts)
        null = self.permuted(measure, contrasts)
        return (
            Estimate(null.mean(), *np.quantile(null, [0.025, 0.975])) if len(null) else Estimate()
        )


def uncontrolled(topology: pd.DataFrame, measure: str) -> Floats:
    """Each stage's value in Figure 4."""
    return topology[measure if measure in topology else f"louvain_{measure}"].to_numpy(float)


class HourglassTables(NamedTuple):
    networks: pd.DataFrame  # by control, draw and stage
    levels: pd.DataFrame  # by control, measure and stage
    waists: pd.DataFrame  # by control and measure


def place(control: str) -> float:
    """Other training seeds come right after the model's own."""
    return ORDER.index(control) if control in ORDER else ORDER.index(BALANCED) + 0.5


def hourglass_controls(
    measures: pd.DataFrame, design: pd.DataFrame, topology: pd.DataFrame, *, focus: int
) -> HourglassTables:
    """Each stage's value and the waist's depth. `focus` is the place of the focus stage."""
    networks = measures.assign(place=measures["control"].map(place))
    networks = networks.sort_values(["place", "control", "draw", "stage_order"])
    networks = networks.drop(columns="place")
    stages = design["stage"].tolist()
    networks.insert(2, "stage", np.array(stages)[networks["stage_order"]])
    draws, singly = Draws.from_tables(networks, design), np.eye(len(stages), dtype=np.int64)

    levels, waists = [], []
    for measure in (*MEASURES, *SIZES):
        whole = uncontrolled(topology, measure)
        levels += [
            (UNCONTROLLED, measure, stage, *Estimate(value))
            for stage, value in zip(stages, whole, strict=True)
        ]
        for control in draws.controls:
            levels += [
                (control, measure, stage, *draws.summary(control, measure, signs[None]))
                for stage, signs in zip(stages, singly, strict=True)
            ]
    for measure in MEASURES:
        contrasts = waist_contrasts(measure, n_stages=len(stages), focus=focus)
        whole = uncontrolled(topology, measure)
        waists.append((UNCONTROLLED, measure, *Estimate((contrasts @ whole).min())))
        waists += [
            (control, measure, *draws.summary(control, measure, contrasts))
            for control in draws.controls
        ]
    return HourglassTables(
        networks,
        pd.DataFrame(levels, columns=["control", "measure", "stage", *Estimate._fields]),
        pd.DataFrame(waists, columns=["control", "measure", *Estimate._fields]),
    )
