"""The masked-language task: which cells are held out, and which tokens are hidden."""

from dataclasses import dataclass

import numpy as np

from embryome.arrays import Ints
from embryome.errors import InputError
from embryome.model.tokens import FIRST_GENE, MASK, PAD

IGNORED = -100  # the label that torch's cross entropy skips
TO_MASK_TOKEN, TO_RANDOM_GENE = 0.8, 0.1
MAX_HELD_OUT = 5000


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


@dataclass(frozen=True)
class CellSplit:
    training: Ints
    held_out: Ints
    questions: Masked  # one fixed masking of the held-out cells


def split_cells(
    ids: Ints, cells: Ints, *, held_out: float, mask_share: float, vocabulary_size: int, seed: int
) -> CellSplit:
    """The same arguments give the same split, so training and its judge need share no file."""
    if len(cells) < 4:
        raise InputError(
            f"Only {len(cells)} cell(s) passed quality control and have tokens: too few to hold "
            "some out and test a model on them. Check the counts and the `qc` limits."
        )
    rng = np.random.default_rng(seed)
    n_held_out = int(np.clip(round(held_out * len(cells)), 2, MAX_HELD_OUT))
    tested, trained = map(np.sort, np.split(rng.permutation(cells), [n_held_out]))
    masked = mask_tokens(ids[tested], share=mask_share, vocabulary_size=vocabulary_size, rng=rng)
    return CellSplit(trained, tested, at_mask_tokens(masked))
