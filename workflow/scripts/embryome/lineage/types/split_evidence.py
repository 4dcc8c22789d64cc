"""A permutation test of whether a group of cells holds more than one type.

A type has the same number of cells, at the same level of the same genes, in every embryo. The
statistic measures that. It is computed from scratch on each null data set, from the vote on
genes onwards, so the test allows for every choice that was made on the real data.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy import special

from embryome.arrays import Floats, Ints
from embryome.lineage.monte_carlo import is_settled, p_value
from embryome.lineage.types.constrained import EmbryoPlaces, cluster
from embryome.lineage.types.gene_votes import elect_genes

VOTES_PER_DATA_SET = 1000
PERFECT_FIT = 0.02  # keeps one embryo's near-zero residual from deciding the test
# A collective mode, such as left against right, also parts every embryo evenly. But its gap varies
# between embryos, with an SD of 0.76 of the mean if it is Gaussian. A type's must vary less.
UNSTEADY_GAP = 0.5
STEADY_GAP = 0.2  # noise gives every embryo some gap, so a mode can come this close to a type
# How far below the level a perfect split's p must be able to fall, for a shuffle to be worth
# trying, and for it to have the last word.
SHUFFLE_REACH, SHUFFLE_HEADROOM = 2, 20
MOST_MATCHES = 40  # a p at the level itself stops once about this many nulls have matched it


@dataclass(frozen=True)
class SplitTest:
    p_value: float
    level: float
    null: str  # shuffle or rotation
    draws: int
    halves: Ints  # the split in two that the statistic rests on
    gap_spread: float  # the SD of their gap between embryos, over its mean

    @property
    def is_significant(self) -> bool:
        return self.p_value <= self.level

    @property
    def is_provisional(self) -> bool:
        """Genes that switch on together in random cells can pass a rotation, but not a shuffle.

        A strong left-right mode can pass both, with a gap that is barely steady enough.
        """
        return self.null == "rotation" or self.gap_spread > STEADY_GAP


def held_out_fits(
    centred: Floats, layout: EmbryoPlaces, splits: Ints, *, genes: int
) -> tuple[Floats, Floats]:
    """How well one gap between each split's halves fits each embryo, along genes chosen elsewhere.

    Embryos add on a log scale, so that one failed library cannot hide the rest. Each fit comes
    with the spread of its gap.
    """
    embryos, freedom = layout.embryos, layout.sizes - 1
    members = (embryos == np.arange(len(freedom))[:, None]).astype(float)
    sides = layout.centre(splits.T.astype(float)).T
    contrasts = (members * sides[:, None]) @ centred  # splits x embryos x genes
    elsewhere = contrasts.sum(axis=1, keepdims=True) - contrasts
    chosen = np.argpartition(-np.abs(elsewhere), min(genes, centred.shape[1]) - 1)[..., :genes]
    weights = np.take_along_axis(elsewhere, chosen, axis=2)
    values = centred[np.arange(len(centred))[:, None], chosen[:, embryos]]
    with np.errstate(divide="ignore", invalid="ignore"):  # a split with no gap is not steady
        weights /= np.linalg.norm(weights, axis=2, keepdims=True)
        scores = (values * weights[:, embryos]).sum(axis=2)
        products, squares = (sides * scores) @ members.T, np.square(sides) @ members.T
        total = squares.sum(axis=1)
        gap = products.sum(axis=1) / total
        offsets = np.where(squares > 0, products / squares - gap[:, None], 0)
        variance = (squares * offsets**2).sum(axis=1) / (total - (squares**2).sum(axis=1) / total)
        is_steady = ((squares > 0).sum(axis=1) > 1) & (np.sqrt(variance) < UNSTEADY_GAP * gap)
        residuals = (np.square(scores - gap[:, None] * sides) @ members.T / freedom)[:, freedom > 0]
        shares = residuals * freedom.sum() / np.square(scores).sum(axis=1, keepdims=True)
        fits = -np.log(shares + PERFECT_FIT).mean(axis=1)
        return np.where(is_steady, fits, -np.inf), np.sqrt(variance) / gap


def best_split(
    centred: Floats, layout: EmbryoPlaces, *, genes: int, rng: np.random.Generator
) -> tuple[float, Ints, float]:
    """The statistic: the best fit among splits in two by each elected gene, and by all of them."""
    trials = math.ceil(VOTES_PER_DATA_SET / (layout.blastomeres - 1))
    elected, _ = elect_genes(centred, layout, trials=trials, count=genes, rng=rng)
    splits = [
        cluster(centred[:, columns], layout, most=2, rng=rng).labels[0]
        for columns in [elected, *elected[:, None]]
    ]
    fits, spreads = held_out_fits(centred, layout, np.array(splits), genes=genes)
    best = int(fits.round(10).argmax())
    return float(fits.max()), splits[best], float(spreads[best])


def chance_of_even_deal(layout: EmbryoPlaces) -> float:
    """How often a shuffle leaves one blastomere's cells spread as evenly as a true type's.

    No shuffle test can give that type a p much below this.
    """

    def log_choose(n: Ints | int, k: Ints | int) -> Floats:
        return -np.log(n + 1) - special.betaln(n - k + 1, k + 1)

    n_cells, share = int(layout.starts[-1]), layout.copies / layout.places
    marked = max(round(n_cells * share), 1)

    def log_weight(n: Ints | int, k: Ints | int) -> Floats:
        return log_choose(n, k) + k * math.log(share) + (n - k) * math.log1p(-share)

    def ways(size: int) -> Floats:
        taken = np.arange(min(size, layout.copies) + 1)
        return np.exp(log_weight(size, taken)) * (size - taken <= layout.places - layout.copies)

    even = reduce(np.convolve, map(ways, layout.sizes))
    return float(even[marked] / np.exp(log_weight(n_cells, marked)))


def without_embryo_effects(values: Floats, layout: EmbryoPlaces) -> Floats:
    """Removes only as much of each embryo's mean as exceeds chance.

    Removing all of it would blur a gene that is simply on or off, so that the real cells looked
    more like types than their shuffles.
    """
    centred, n_embryos = layout.centre(values), len(layout.sizes)
    offsets = values - centred - values.mean(axis=0)
    within = np.square(centred).sum(axis=0) / (len(values) - n_embryos)
    between = np.square(offsets).sum(axis=0) / (n_embryos - 1)
    return centred + offsets * np.minimum(within / np.maximum(between, 1e-12), 1)


def rotate_cells(centred: Floats, layout: EmbryoPlaces, rng: np.random.Generator) -> Floats:
    """Random blends of the cells, with exactly their gene-gene covariance (Langsrud 2005)."""
    freedom = len(centred) - len(layout.sizes)

    def random_frame() -> Floats:
        frame, triangle = np.linalg.qr(layout.centre(rng.normal(size=(len(centred), freedom))))
        return frame * np.sign(np.diag(triangle))

    return random_frame() @ (random_frame().T @ centred)


def weigh_split(
    values: Floats,
    layout: EmbryoPlaces,
    *,
    genes: int,
    level: float,
    permutations: int,
    rng: np.random.Generator,
) -> SplitTest:
    """Tests cells x genes against one type.

    The null shuffles the embryo labels. With few embryos or few cells, too many shuffles come out
    even for a split to pass, so one that fails is tried against rotations of the cells. That needs
    roughly Gaussian variation within a type, so a split that passes only there is provisional.
    """
    centred, exchangeable = layout.centre(values), without_embryo_effects(values, layout)
    observed, halves, spread = best_split(centred, layout, genes=genes, rng=rng)

    def against(name: str, draw: Callable[[], Floats]) -> SplitTest:
        null: Floats = np.empty(0)
        while len(null) < max(min(permutations, MOST_MATCHES / level), 1 / level):
            null = np.append(null, best_split(draw(), layout, genes=genes, rng=rng)[0])
            if is_settled(observed, null, level):
                break
        return SplitTest(p_value(observed, null), level, name, len(null), halves, spread)

    if (least_p := chance_of_even_deal(layout)) <= level / SHUFFLE_REACH:
        test = against("shuffle", lambda: layout.centre(rng.permutation(exchangeable)))
        if test.is_significant or least_p <= level / SHUFFLE_HEADROOM:
            return test
    return against("rotation", lambda: rotate_cells(centred, layout, rng))
