"""What a lineage dataset's tables say of one measure, and how it fares against its control."""

import math
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Self

import pandas as pd

from embryome.maxent.shuffles import ACROSS, WITHIN

NO_INTERVAL = "Too few embryos to leave any out, so there is no interval."
NO_POSITIONS = "The cell types are not placed on a contact graph: see `geometry` and `markers`."
# Why a stage with a sparse model may still lack a measure.
NOT_IN_MODEL = {
    "terms": "`sparse.eta` is not the paper's.",
    "mode share": "`modes.count` leaves these modes out.",
    "mode axis": "The axis is not among the positions, or the mode is tied or past `modes.count`.",
    "contacts": "The geometry has no sisters, or no positions along this axis.",
}


class Evidence(NamedTuple):
    control: str
    observed: float = math.nan
    low: float = math.nan
    high: float = math.nan
    passed: bool = False  # it beats the control
    doubt: str = ""  # why no verdict can rest on it


class Untestable(Exception):
    pass


def row_of(table: pd.DataFrame, why_not: str, **wanted: str) -> Any:
    """The last row with these values."""
    rows = table.reindex(columns=list(wanted)).eq(pd.Series(wanted)).all(axis=1)
    if not rows.any():
        raise Untestable(why_not)
    return table[rows].iloc[-1]


@dataclass(frozen=True)
class Tables:
    signal: pd.DataFrame
    classes: pd.DataFrame
    components: pd.DataFrame
    tests: pd.DataFrame
    estimates: pd.DataFrame
    held_out: pd.DataFrame
    consistency: pd.DataFrame

    def at(self, stage: str) -> Self:
        tables = (getattr(self, field.name) for field in fields(self))
        return type(self)(*(t[t.stage == stage] if len(t) else t for t in tables))


class StageEvidence:
    def __init__(self, tables: Tables, stage: str, *, alpha: float) -> None:
        self.tables, self.stage, self.alpha = tables.at(stage), stage, alpha

    def of(self, measure: str, subject: str, *, is_ceiling: bool = False) -> Evidence:
        """`is_ceiling` says that the claim puts only an upper limit on the measure."""
        try:
            row_of(
                self.tables.signal,
                f"No embryos of {self.stage} cells are analysed.",
                stage=self.stage,
            )
            if measure == "cell types":
                return self.cell_types(measure, subject)
            if measure in ("first component", ACROSS, WITHIN):
                return self.variation(measure, subject)
            if measure in ("eta", "eta gain"):
                return self.hypothesis(measure, subject, is_ceiling=is_ceiling)
            if measure == "found again":
                return self.found_again(int(subject.split()[-1]))
            return self.sparse_model(measure, subject)
        except Untestable as reason:
            return Evidence(f"Not tested. {reason}")

    def estimate(self, measure: str, subject: str, why_not: str) -> Any:
        return row_of(self.tables.estimates, why_not, measure=measure, subject=subject)

    def components(self, genes: str) -> Any:
        row = row_of(self.tables.components, "No such genes.", gene_class=genes)
        if not row.pcs:
            raise Untestable(f"{row.problem.capitalize()}.")
        return row

    def gene_doubt(self) -> str:
        genes = self.tables.classes.iloc[0]
        if not genes.exploratory:
            return ""
        return f"Exploratory: the paper's rules give too few genes, so these are {genes.basis}."

    def model_doubt(self) -> str:
        self.components("zygotic")
        verdict = self.tables.signal.iloc[0]
        if verdict.signal:
            return self.gene_doubt()
        return f"No collective signal was detected (p = {verdict.p:.2g}), so a fit may be noise."

    def cell_types(self, measure: str, subject: str) -> Evidence:
        row = self.estimate(measure, subject, "The types were not counted.")
        passed = "Every split" if row.observed > 1 else "No split"
        control = f"{passed} passed a permutation test. The interval is the range over folds."
        return Evidence(control, row.observed, row.low, row.high, passed=True)

    def variation(self, measure: str, genes: str) -> Evidence:
        components = self.components(genes)
        row = self.estimate(measure, genes, "The stage has a single cell type.")
        if measure == "first component":
            passed = components.above_null > 0
            control = (
                f"Share of the residual variance on PC1. Permuted genes stay under "
                f"{row.chance:.3f}, and the number of PCs above that is {components.above_null}."
            )
        else:
            calibrated, shuffled = (
                row_of(self.tables.tests, "", gene_class=genes, test=measure, reference=name).p
                for name in ("calibrated", "shuffled")
            )
            passed = calibrated <= self.alpha
            control = (
                "Share of the squared covariances beyond those of independent cells. Against such "
                f"cells p = {calibrated:.2g}; the paper's shuffle gives {shuffled:.2g}."
            )
        basis = self.tables.classes.iloc[0].basis
        doubt = self.gene_doubt() if genes == "zygotic" else ""
        if genes == "zygotic" and not doubt:
            control += f" Measured on the {basis}."
        if not passed and math.isnan(row.low):
            doubt = doubt or NO_INTERVAL
        return Evidence(control, row.observed, row.low, row.high, passed, doubt)

    def held_out(self, model: str) -> float:
        return row_of(self.tables.held_out, NO_POSITIONS, model=model).eta_held_out

    def with_interval(self, row: Any, control: str, passed: bool) -> Evidence:
        if math.isnan(row.low):
            return Evidence("", row.observed, doubt=self.model_doubt() or NO_INTERVAL)
        return Evidence(control, row.observed, row.low, row.high, passed, self.model_doubt())

    def hypothesis(self, measure: str, subject: str, *, is_ceiling: bool) -> Evidence:
        self.components("zygotic")
        why_not = NO_POSITIONS.replace("contact graph", "graph that has these pairs")
        row = self.estimate(measure, subject, why_not)
        name, _, rival = subject.partition(" over ")
        if is_ceiling:  # a model can also fall short because the covariances are noise
            others = self.tables.held_out.query("model != 'sparse' and model != @name")
            rival = others.model.iloc[others.eta_held_out.fillna(0).argmax()]
        own, other = self.held_out(name), self.held_out(rival or "none")
        label = "independent cells" if rival in ("", "none") else f"the {rival} model"
        control = f"On held-out embryos eta is {own:.2f}, against {other:.2f} for {label}."
        return self.with_interval(row, control, own < other if is_ceiling else own > other)

    def sparse_held_out(self) -> tuple[str, bool]:
        doubt = self.model_doubt()
        if not self.tables.signal.iloc[0].signal:
            raise Untestable(doubt)
        own = self.held_out("sparse")
        none = self.tables.held_out.query("model == 'sparse' and terms == 0").eta_held_out.iloc[0]
        text = f"On held-out embryos eta is {own:.2f}, against {none:.2f} for independent cells."
        return text, own > none

    def sparse_model(self, measure: str, subject: str) -> Evidence:
        control, passed = self.sparse_held_out()
        row = self.estimate(measure, subject, NOT_IN_MODEL[measure])
        chance = {
            "terms": "No model that was tried reaches the eta. " * math.isnan(row.observed),
            "mode share": f"Independent cells give {row.chance:.2f}. ",
            "mode axis": f"Cosine with the axis. Random directions stay under {row.chance:.2f}. ",
            "contacts": f"Contacts picked at random give {row.chance:.1f}. ",
        }[measure]
        passed &= measure == "terms" or row.low > row.chance
        return self.with_interval(row, chance + control, passed)

    def found_again(self, count: int) -> Evidence:
        self.sparse_held_out()
        modes = self.tables.consistency.iloc[:count]
        if len(modes) < count:
            raise Untestable(NOT_IN_MODEL["mode share"])
        share, rotated = modes.share.sum(), modes.share_rotated_high.sum()
        control = (
            f"Randomly rotated modes stay under {rotated:.3f}. It rests on one simulated dataset, "
            "so it has no interval."
        )
        return Evidence(control, share, passed=share > rotated, doubt=self.model_doubt())
