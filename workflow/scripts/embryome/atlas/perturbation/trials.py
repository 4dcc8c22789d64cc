"""Which tokens each perturbation scheme masks, and which its control does."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from embryome.arrays import Bools, Floats, Ints
from embryome.atlas.perturbation.matching import matched_positions

MIN_MEMBERS_IN_CELL = 2  # one gene alone has no structure to disrupt


class Trial(NamedTuple):
    scheme: str
    size: int
    row: int  # the cell
    masked: Ints  # positions in the cell
    control: Ints  # as many others, or none if the scheme has no control


@dataclass(frozen=True)
class TokenNetwork:
    """Edges between tokens."""

    sources: Ints
    targets: Ints
    weights: Floats
    vocabulary_size: int

    def degrees(self) -> Ints:
        ends = np.concatenate([self.sources, self.targets])
        return np.bincount(ends, minlength=self.vocabulary_size)

    def neighbours(self, token: int) -> Ints:
        """Strongest first, by the sum of both directions."""
        touches = (self.sources == token) | (self.targets == token)
        others = (self.sources + self.targets - token)[touches]
        strengths = np.bincount(others, self.weights[touches])
        return np.argsort(-strengths, kind="stable")[: np.count_nonzero(strengths)]

    def among(self, is_kept: Bools) -> "TokenNetwork":
        edges = is_kept[self.sources] & is_kept[self.targets]
        ends = self.sources[edges], self.targets[edges]
        return TokenNetwork(*ends, self.weights[edges], self.vocabulary_size)

    def neighbourhoods(self, *, hubs: int, size: int) -> list[Ints]:
        """Each is a hub and then its strongest neighbours. A hub with too few is left out."""
        leading = np.argsort(-self.degrees(), kind="stable")[:hubs]
        found = [np.append(hub, self.neighbours(hub)[: size - 1]) for hub in leading]
        return [members for members in found if len(members) == size]


def membership(tokens: Ints, *, vocabulary_size: int) -> Bools:
    return np.bincount(tokens, minlength=vocabulary_size) > 0


def enriched_tokens(counts: Mapping[str, Ints], focus: str, among: Ints, *, top: int) -> Ints:
    """Those whose share of the focus stage's tokens most exceeds their share in any other."""
    shares = {stage: values[among] / values.sum() for stage, values in counts.items()}
    lead = shares.pop(focus) - np.max([np.zeros(len(among)), *shares.values()], axis=0)
    return among[np.argsort(-lead, kind="stable")[: min(top, np.count_nonzero(lead > 0))]]


def random_trials(
    ids: Ints,
    cells: Ints,
    in_panel: Bools,
    *,
    sizes: Sequence[int],
    repeats: int,
    rng: np.random.Generator,
) -> Iterator[Trial]:
    for cell in cells:
        places = np.flatnonzero(in_panel[ids[cell]])
        for size in sizes:
            for _ in range(repeats if size < len(places) else 0):
                yield Trial("random", size, cell, rng.permutation(places)[:size], places[:0])


def targeted_trials(
    scheme: str,
    ids: Ints,
    cells: Ints,
    in_panel: Bools,
    is_target: Bools,
    *,
    sizes: Sequence[int],
    repeats: int,
    rng: np.random.Generator,
) -> Iterator[Trial]:
    """Masks some of a cell's targets. The control masks as many other panel genes."""
    for cell in cells:
        targets = np.flatnonzero(is_target[ids[cell]])
        others = np.flatnonzero(in_panel[ids[cell]] & ~is_target[ids[cell]])
        for size in sizes:
            hits, controls = rng.permutation(targets), rng.permutation(others)
            for repeat in range(min(repeats, len(hits) // size, len(controls) // size)):
                chosen = slice(repeat * size, (repeat + 1) * size)
                yield Trial(scheme, size, cell, hits[chosen], controls[chosen])


def hub_trials(
    ids: Ints,
    cells: Ints,
    network: TokenNetwork,
    neighbourhoods: Sequence[Ints],
    *,
    repeats: int,
    tolerance: float,
    rng: np.random.Generator,
) -> Iterator[Trial]:
    """Masks the members that a cell holds. The control has like degrees and no edge to the hub.

    A trial with no control within `tolerance` of its mean degree is left out: its excess would
    measure degree, not structure.
    """
    size, degrees = network.vocabulary_size, network.degrees()
    is_member = [membership(members, vocabulary_size=size) for members in neighbourhoods]
    is_apart = [
        (degrees > 0) & ~own & ~membership(network.neighbours(members[0]), vocabulary_size=size)
        for members, own in zip(neighbourhoods, is_member, strict=True)
    ]
    is_in_any = np.any([np.zeros(size, dtype=bool), *is_member], axis=0)
    for cell in cells[is_in_any[ids[cells]].sum(axis=1) >= MIN_MEMBERS_IN_CELL]:
        log_degrees, done = np.log1p(degrees[ids[cell]]), 0
        for hub in rng.permutation(len(neighbourhoods)):
            masked = np.flatnonzero(is_member[hub][ids[cell]])
            candidates = np.flatnonzero(is_apart[hub][ids[cell]])
            if done < repeats and MIN_MEMBERS_IN_CELL <= len(masked) <= len(candidates):
                control = matched_positions(masked, candidates, log_degrees, rng=rng)
                totals = degrees[ids[cell, masked]].sum(), degrees[ids[cell, control]].sum()
                if max(totals) <= tolerance * min(totals):
                    yield Trial("hub", len(neighbourhoods[hub]), cell, masked, control)
                    done += 1
