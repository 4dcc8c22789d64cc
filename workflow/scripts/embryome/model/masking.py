"""The masked-language task: which tokens are hidden."""

from dataclasses import dataclass

import numpy as np

from embryome.arrays import Ints
from embryome.model.tokens import FIRST_GENE, MASK, PAD

IGNORED = -100  # the label that torch's cross entropy skips
TO_MASK_TOKEN, TO_RANDOM_GENE = 0.8, 0.1


@dataclass(frozen=True)
class Masked:
    """Every cell has the same number of slots, so that shapes need not change between batches."""

    ids: Ints  # cells x positions, as the model sees them
    positions: Ints  # cells x slots
    labels: Ints  # the true token in each slot, or IGNORED in a spare one

    def __getitem__(self, cells: slice) -> "Masked":
        return Masked(self.ids[cells], self.positions[cells], self.labels[cells])


def mask_tokens(
    ids: Ints, *, share: float, vocabulary_size: int, rng: np.random.Generator
) -> Masked:
    """Picks a share of each cell's tokens: 80% become MASK, 10% a random gene, and 10% stay."""
    slots = max(1, round(share * ids.shape[1]))
    is_padding = ids == PAD
    wanted = np.maximum(1, np.round(share * (~is_padding).sum(axis=1, keepdims=True)))
    positions = np.argsort(rng.random(ids.shape) + is_padding, axis=1)[:, :slots]
    truth = np.take_along_axis(ids, positions, axis=1)
    is_used = (np.arange(slots) < wanted) & (truth != PAD)

    fate = np.where(is_used, rng.random(truth.shape), 1)
    random_genes = rng.integers(FIRST_GENE, vocabulary_size, truth.shape)
    shown = np.select(
        [fate < TO_MASK_TOKEN, fate < TO_MASK_TOKEN + TO_RANDOM_GENE], [MASK, random_genes], truth
    )
    seen = ids.copy()
    np.put_along_axis(seen, positions, shown, axis=1)
    return Masked(seen, positions, np.where(is_used, truth, IGNORED))


def at_mask_tokens(masked: Masked) -> Masked:
    """Scores only where the model sees MASK: a token left in place gives itself away."""
    shown = np.take_along_axis(masked.ids, masked.positions, axis=1)
    return Masked(masked.ids, masked.positions, np.where(shown == MASK, masked.labels, IGNORED))
