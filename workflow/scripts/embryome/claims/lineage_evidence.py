"""What a lineage dataset's tables say of one measure, and how it fares against its control."""

import math
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Self

import pandas as pd

from embryome.claims.verdicts import counted, more_replicates
from embryome.maxent.shuffles import ACROSS, WITHIN

NO_POSITIONS = "the cell types are not placed on a contact graph (see `geometry` and `markers`)"
# Why a stage with a sparse model may still lack a measure.
NO_AXIS = "the axis is not among the positions, or the mode is tied or past `modes.count`"
NOT_IN_MODEL = {
    "terms": "`sparse.eta` is not the paper's",
    "mode share": "`modes.count` leaves these modes out",
    "mode axis": NO_AXIS,
    "contacts": "the geometry has no sisters, or no positions along this axis",
}


class Doubt(NamedTuple):
    reason: str
    needs: str


NO_INTERVAL = Doubt(
    "Too few embryos to leave any out, so there is no interval.",
    "Enough embryos to leave one out and still have every cell type in three.",
)


class Evidence(NamedTuple):
    control: str
    observed: float = math.nan
    low: float = math.nan
    high: float = math.nan
    passed: bool = False  # it beats the control
    doubt: str = ""  # why no verdict can rest on it
    needs: str = ""  # what would settle it, if that is more than a narrower interval

    def despite(self, doubt: Doubt | None) -> Self:
        return self._replace(doubt=doubt.reason, needs=doubt.needs) if doubt else self


class Untestable(Exception):
    """Its message finishes the sentence "Not tested: ..."."""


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
    trees: pd.DataFrame
    tests: pd.DataFrame
    estimates: pd.DataFrame
    held_out: pd.DataFrame
    sides: pd.DataFrame
    consistency: pd.DataFrame

    def at(self, stage: str) -> Self:
        tables = (getattr(self, field.name) for field in fields(self))
        return type(self)(*(t[t.stage == stage] if len(t) else t for t in tables))


class StageEvidence:
    def __init__(self, tables: Tables, stage: str, *, alpha: float) -> None:
        self.tables, self.stage, self.alpha = tables.at(stage), stage, alpha

    def of(self, measure: str, subject: str, *, is_ceiling: bool = False) -> Evidence:
        """`is_ceiling` says that the claim puts only an upper limit on the measure."""
        row_of(
            self.tables.signal, f"no embryos of {self.stage} cells are analysed", stage=self.stage
        )
        if measure == "cell types":
            return self.cell_types(measure, subject)
        if measure in ("first component", ACROSS, WITHIN):
            return self.variation(measure, subject)
        if measure in ("eta", "eta gain"):
            return self.hypothesis(measure, subject, is_ceiling=is_ceiling)
        if measure == "left-right":
            return self.left_right(subject)
        self.require_models()
        if measure == "found again":
            return self.found_again(int(subject.split()[-1]))
        if measure in ("mode share", "mode axis"):
            return self.modes(measure, subject)
        return self.sparse_model(measure, subject)

    @property
    def embryos(self) -> int:
        return int(self.tables.signal.embryos.iloc[0])

    def rests_on(self) -> str:
        sample = self.tables.components.iloc[0]
        sizes = counted(cells=int(sample.cells), embryos=self.embryos)
        return sizes + ", with provisional cell types" * bool(sample.provisional)

    def estimate(self, measure: str, subject: str, why_not: str) -> Any:
        return row_of(self.tables.estimates, why_not, measure=measure, subject=subject)

    def components(self, genes: str) -> Any:
        row = row_of(self.tables.components, "there are no such genes", gene_class=genes)
        if not row.pcs:
            raise Untestable(row.problem)
        return row

    def gene_doubt(self) -> Doubt | None:
        if not (genes := self.tables.classes.iloc[0]).exploratory:
            return None
        return Doubt(
            f"Exploratory: the paper's rules give too few genes, so these are {genes.basis}.",
            f"Zygotic genes by the paper's rules, which takes more than {self.embryos} embryos, "
            "or cells of `reference_stage`.",
        )

    def model_doubt(self) -> Doubt | None:
        if (verdict := self.tables.signal.iloc[0]).signal:
            return self.gene_doubt()
        return Doubt(
            f"No collective signal was detected (p = {verdict.p:.2g}), so a fit may be noise.",
            f"Collective signal, which may show in more than {self.embryos} embryos.",
        )

    def require_models(self) -> None:
        self.components("zygotic")
        if not (verdict := self.tables.signal.iloc[0]).signal:
            raise Untestable(f"there is no collective signal to model (p = {verdict.p:.2g})")
        row_of(self.tables.consistency, NO_POSITIONS, stage=self.stage)

    def cell_types(self, measure: str, subject: str) -> Evidence:
        row = self.estimate(measure, subject, "the types were not counted")
        splits = self.tables.trees.query("outcome == 'split'")
        firm, weak = splits.provisional.eq(False).sum(), splits.provisional.eq(True).sum()
        control, needs = f"Firm splits, which passed a test of shuffled cells: {firm}.", ""
        if weak:
            control += f" Provisional ones, whose test was weaker or whose gap varies: {weak}."
            needs = f"More than {self.embryos} embryos with steady differences between these types."
        control += " The interval is the range over folds."
        return Evidence(control, row.observed, row.low, row.high, passed=not weak, needs=needs)

    def variation(self, measure: str, genes: str) -> Evidence:
        components = self.components(genes)
        row = self.estimate(measure, genes, "the stage has a single cell type")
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
        doubt = self.gene_doubt() if genes == "zygotic" else None
        if genes == "zygotic" and not doubt:
            control += f" Measured on the {self.tables.classes.iloc[0].basis}."
        if not passed and math.isnan(row.low):
            doubt = doubt or NO_INTERVAL
        return Evidence(control, row.observed, row.low, row.high, passed).despite(doubt)

    def against(self, model: str, rival: str) -> Evidence:
        """Whether the model gives held-out embryos the higher likelihood."""
        row = self.estimate("held-out gain", f"{model} over {rival}", NO_POSITIONS)
        names = {"none": "independent cells", "modes": "the modes' model"}
        own, other = (names.get(name, f"the {name} model") for name in (model, rival))
        control = (
            f"A held-out embryo's log likelihood under {own}, less that under {other}, is "
            f"{row.observed:.1f} ({row.low:.1f} to {row.high:.1f})."
        )
        if row.low > 0:
            return Evidence(control, passed=True)
        needs = more_replicates(row.observed, row.low, row.high, 0, have=self.embryos)
        return Evidence(control, needs=needs if row.observed > 0 else "A gain on held-out embryos.")

    def with_interval(self, row: Any, test: Evidence) -> Evidence:
        test = Evidence("").despite(NO_INTERVAL) if math.isnan(row.low) else test
        found = test._replace(observed=row.observed, low=row.low, high=row.high)
        return found.despite(self.model_doubt())

    def hypothesis(self, measure: str, subject: str, *, is_ceiling: bool) -> Evidence:
        self.components("zygotic")
        why_not = NO_POSITIONS.replace("contact graph", "graph that has these pairs")
        row = self.estimate(measure, subject, why_not)
        name, _, rival = subject.partition(" over ")
        if not is_ceiling:
            return self.with_interval(row, self.against(name, rival or "none"))
        # A model can also fall short because the covariances are noise.
        gains = self.tables.estimates.query("measure == 'held-out gain'")
        gains = gains[gains.subject.str.fullmatch(f"(?!none).* over {name}")]
        best = gains.subject.iloc[gains.observed.fillna(0).argmax()].partition(" over ")[0]
        return self.with_interval(row, self.against(best, name))

    def sparse_model(self, measure: str, subject: str) -> Evidence:
        row = self.estimate(measure, subject, NOT_IN_MODEL[measure])
        none, own = self.tables.held_out.query("model == 'sparse'").eta_held_out.iloc[[0, -1]]
        chance = {
            "terms": "No model that was tried reaches the eta. " * math.isnan(row.observed),
            "contacts": f"Contacts picked at random give {row.chance:.1f}. ",
        }[measure]
        control = f"On held-out embryos eta is {own:.2f}, against {none:.2f} for independent cells."
        passed = own > none and (measure == "terms" or row.low > row.chance)
        needs = "" if own > none else "Enough embryos for the model to explain held-out ones."
        return self.with_interval(row, Evidence(chance + control, passed=passed, needs=needs))

    def modes(self, measure: str, subject: str) -> Evidence:
        row, test = (
            self.estimate(measure, subject, NOT_IN_MODEL[measure]),
            self.against("modes", "none"),
        )
        chance = {
            "mode share": f"Independent cells give {row.chance:.2f}. ",
            "mode axis": f"Cosine with the axis. Random directions stay under {row.chance:.2f}. ",
        }[measure]
        test = test._replace(
            control=chance + test.control, passed=test.passed and row.low > row.chance
        )
        return self.with_interval(row, test)

    def left_right(self, subject: str) -> Evidence:
        """The test for collective signal cannot see such a mode, so this does not wait for it."""
        self.components("zygotic")
        row_of(self.tables.consistency, NO_POSITIONS, stage=self.stage)
        why_not = "it takes both sides of an embryo that has mirror symmetry"
        test = row_of(self.tables.sides, why_not, stage=self.stage)
        row = self.estimate("mode axis", subject, NO_AXIS)
        control = (
            "Cosine with the axis. The strongest left-right mode that a fit finds holds "
            f"{test.share:.1%} of the variance, against {test.null_median:.1%} in simulated "
            f"embryos that have none (p = {test.p:.2g}, from {test.draws:.0f} datasets)."
        )
        # Without a passed test no fit has such a mode, so the folds' agreement proves nothing.
        high = 1.0 if test.could_lead else row.high
        needs = f"More than {self.embryos} embryos, or the sides of their cells (`columns.side`)."
        found = Evidence(control, row.observed, row.low, high, test.passed, needs=needs)
        return found.despite(self.gene_doubt())

    def found_again(self, count: int) -> Evidence:
        modes, test = self.tables.consistency.iloc[:count], self.against("modes", "none")
        if len(modes) < count:
            raise Untestable(NOT_IN_MODEL["mode share"])
        share, rotated = modes.share.sum(), modes.share_rotated_high.sum()
        control = (
            f"The mean of a few simulated datasets, so it has no interval. Randomly rotated modes "
            f"stay under {rotated:.3f}. {test.control}"
        )
        found = Evidence(control, share, passed=test.passed and share > rotated, needs=test.needs)
        return found.despite(self.model_doubt())
