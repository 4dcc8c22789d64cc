"""A stage's leading modes in cells, genes and body axes, with intervals over embryos."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special, stats

from embryome.arrays import Floats
from embryome.lineage.modes.consistency import found_again
from embryome.lineage.modes.held_out import CrossValidation, mean_gain
from embryome.lineage.modes.model_features import chance_overlap, mode_features
from embryome.lineage.modes.placement import NamedLayout
from embryome.lineage.modes.side_blind import ModeModel, SideTest, fit_modes, weigh_sides
from embryome.lineage.variation.effect_sizes import EffectSize, estimates_table
from embryome.lineage.variation.jackknife import interval
from embryome.lineage.variation.named_expression import NamedExpression
from embryome.maxent.arrangements import Embryos
from embryome.maxent.likelihood import fit_side_blind
from embryome.maxent.modes import Modes, feature_loadings, profile_overlap
from embryome.maxent.residuals import REMOVED, subtract_means
from embryome.maxent.terms import Layout
from embryome.streams import stream

SIDE_TEST_COLUMNS = ["share", "null_median", "null_largest", "draws", "p", "level", "passed"]

OWN_TEST = "The left-right mode has a test of its own, which it passed."


def as_seen(modes: Modes, layout: Layout, *, sided: bool) -> Modes:
    """Gives one value to the blastomeres of a type, and to both sides unless they were told apart.

    Differences among those come from the contact graph, and the data have no say in them.
    """
    groups = np.concatenate(
        [layout.types + sided * side * layout.n_types for side in range(layout.copies)]
    )
    by_cell = modes.patterns.swapaxes(0, 1).reshape(len(groups), -1)
    means = (by_cell - subtract_means(by_cell, groups)).round(12)
    return replace(modes, patterns=means.reshape(len(groups), -1, layout.n_pcs).swapaxes(0, 1))


def matched(modes: Modes, other: Modes, count: int) -> tuple[np.ndarray, Floats]:
    """For each leading mode, the other model's that is most like it, and their signed cosine."""
    cosines = modes.vectors[:count] @ other.vectors.T
    nearest = np.abs(cosines).argmax(axis=1)
    return nearest, cosines[np.arange(len(nearest)), nearest]


def share_table(modes: Modes, model: str) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "model": model,
            "mode": np.arange(1, len(modes.variances) + 1),
            "variance": modes.variances,
            "share": modes.shares,
            "sides_opposed": modes.opposed,
            "tied": modes.tied,
        }
    )


def share_interval(share: float, folds: Floats) -> Floats:
    return special.expit(interval(special.logit(share), special.logit(folds)))


def leading_modes(
    modes: Modes, folds: Sequence[Modes], named: NamedLayout, *, count: int, sided: bool
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The intervals of their shares, and their patterns."""
    layout, cells, shares, patterns = named.layout, named.whole_embryo(), [], []
    seen, *others = (as_seen(each, layout, sided=sided) for each in (modes, *folds))
    matches = [matched(modes, fold, count) for fold in folds]
    for mode, pattern in enumerate(seen.patterns[:count]):
        twins = [
            (o, at[mode], cosine[mode]) for o, (at, cosine) in zip(others, matches, strict=True)
        ]
        ends = share_interval(modes.shares[mode], np.array([o.shares[at] for o, at, _ in twins]))
        stability = min((abs(cosine) for _, _, cosine in twins), default=np.nan)
        shares.append((*ends, stability, np.square(pattern).sum()))
        again = np.reshape(
            [np.sign(c) * o.patterns[at] for o, at, c in twins], (-1, *pattern.shape)
        )
        for pc, values in enumerate(pattern.T):
            low, high = np.transpose([interval(x, again[:, c, pc]) for c, x in enumerate(values)])
            table = cells.assign(mode=mode + 1, pc=pc + 1, value=values, low=low, high=high)
            patterns.append(table.assign(model_value=modes.patterns[mode, :, pc]))
    intervals = pd.DataFrame(shares, columns=["low", "high", "stability", "visible"])
    return intervals, pd.concat(patterns, ignore_index=True)


def gene_table(modes: Modes, zygotic: NamedExpression, count: int) -> pd.DataFrame:
    tables = []
    for mode, pattern in enumerate(modes.patterns[:count], 1):
        share, loading = feature_loadings(pattern, zygotic.expression.components)
        table = {"mode": mode, "gene": zygotic.genes, "share": share, "loading": loading}
        tables.append(pd.DataFrame(table).sort_values("share", ascending=False, kind="stable"))
    return pd.concat(tables, ignore_index=True)


def feature_estimates(
    seen: Modes,
    folds: Sequence[Modes],
    independent: Modes,
    axes: Mapping[str, Floats],
    *,
    stands_out: Sequence[bool],
    count: int,
    rng: np.random.Generator,
) -> dict[tuple[str, str], EffectSize]:
    """A mode that does not stand out has the contact graph's shape, in every fold alike."""
    observed, chances, *others = (
        mode_features(modes, axes, count=count) for modes in (seen, independent, *folds)
    )
    overlap, estimates = chance_overlap(*seen.patterns.shape[1:], rng=rng), {}
    for (measure, subject), value in observed.items():
        values = np.array([other[measure, subject] for other in others])
        if measure == "mode share":
            ends = share_interval(value, values)
            estimates[measure, subject] = EffectSize(
                value, ends[0], ends[1], chances[measure, subject]
            )
        elif not seen.tied[mode := int(subject.split()[0]) - 1]:
            low, high = interval(value, values, least=0, most=1)
            if len(values) and not stands_out[mode]:
                low, high = 0, 1
            estimates[measure, subject] = EffectSize(value, low, high, overlap)
    return estimates


def side_table(test: SideTest | None, modes: Modes, n_embryos: int) -> pd.DataFrame:
    """It `could_lead` unless it is weaker than the first mode by more than sampling explains."""
    if test is None:
        return pd.DataFrame(columns=[*SIDE_TEST_COLUMNS, "could_lead"])
    null = np.median(test.null), test.null.max(), len(test.null)
    row = pd.DataFrame(
        [(test.share, *null, test.p, test.level, test.passed)], columns=SIDE_TEST_COLUMNS
    )
    leeway = stats.f.isf(test.level, max(n_embryos - REMOVED, 1), n_embryos)
    return row.assign(could_lead=leeway * test.share > modes.shares[0])


def describe_modes(
    named: NamedLayout,
    zygotic: NamedExpression,
    positions: pd.DataFrame,
    *,
    stage: int,
    count: int,
    folds: int,
    alpha: float,
    sides: int,
    seed: int,
    caveat: str,
) -> dict[str, pd.DataFrame]:
    """All modes' `shares`; the first ones' `patterns`, `genes`, `overlaps`, `estimates` and
    `consistency`; the `contacts` in their model; and the test of the `sides`.
    """
    layout, embryos = named.layout, named.embryos(zygotic)
    fitting, testing, folding, others = stream(seed, "lineage.modes", stage=stage).spawn(4)
    model, test = fit_modes(layout, embryos, sided=False, rng=fitting), None
    if layout.copies == 2:  # at half of alpha, like the one end of an interval
        test = weigh_sides(model, embryos, level=alpha / 2, rng=testing)
    if sided := bool(test and test.passed):
        caveat = caveat and f"{caveat} {OWN_TEST}"

    def fit(data: Embryos, rng: np.random.Generator) -> ModeModel:
        return fit_modes(layout, data, sided=sided, rng=rng)

    def without_terms(data: Embryos) -> ModeModel:
        return ModeModel(fit_side_blind(layout, data, [], rng=others).model)

    model = fit(embryos, fitting) if sided else model
    validation = CrossValidation.of_stage(zygotic.expression, stage=stage, folds=folds, seed=seed)
    parts = validation.training(embryos)
    refits = [fit(part, folding) for part in parts]
    modes, independent, again = model.modes, without_terms(embryos).modes, [r.modes for r in refits]

    intervals, patterns = leading_modes(modes, again, named, count=count, sided=sided)
    shares = share_table(modes, "sparse").join(intervals)
    shares["stands_out"] = (shares.low > independent.shares[0]) & ~shares.sides_opposed
    if sided:  # the test vouches for the strongest left-right mode, and for no other
        shares.loc[modes.opposed.argmax(), "stands_out"] = True
    alone = share_table(independent, "no interactions").assign(stands_out=False)

    axes = named.profiles(positions, sides=sides)
    seen, *seen_again = (as_seen(each, layout, sided=sided) for each in (modes, *again))
    overlaps = [
        (mode, axis, profile_overlap(pattern, along))
        for mode, pattern in enumerate(seen.patterns[:count], 1)
        for axis, along in axes.items()
    ]
    estimates = feature_estimates(
        seen,
        seen_again,
        independent,
        axes,
        stands_out=shares.stands_out.tolist(),
        count=count,
        rng=others,
    )
    own, rival = (
        validation.log_likelihoods(embryos, [each.gaussian for each in fits], rng=others)
        for fits in (refits, map(without_terms, parts))
    )
    estimates["held-out gain", "modes over none"] = mean_gain(own - rival)
    return {
        "shares": pd.concat([shares, alone], ignore_index=True).assign(caveat=caveat),
        "patterns": patterns,
        "genes": gene_table(modes, zygotic, count),
        "overlaps": pd.DataFrame(overlaps, columns=["mode", "axis", "overlap"]),
        "contacts": named.edge_table(model.contacts),
        "sides": side_table(test, modes, embryos.cells.n_embryos),
        "estimates": estimates_table(estimates),
        "consistency": found_again(model, embryos, fit, count=count, rng=others).assign(
            caveat=caveat
        ),
    }
