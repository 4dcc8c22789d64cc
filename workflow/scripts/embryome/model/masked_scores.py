"""How well a model predicts masked genes, beside gene frequencies and the rank shortcut."""

from dataclasses import replace

import numpy as np

from embryome.arrays import Floats, Ints
from embryome.model.baselines import RankRule, gene_frequencies, swap_for_matching_medians
from embryome.model.encoder import Encoder
from embryome.model.masked_tokens import token_losses
from embryome.model.masking import IGNORED
from embryome.model.split import CellSplit
from embryome.model.tokens import PAD, Tokens

MAX_CELLS_FOR_RANK_RULE = 20_000


def masked_losses(
    encoder: Encoder, tokens: Tokens, split: CellSplit, *, rng: np.random.Generator
) -> tuple[Ints, dict[str, Floats]]:
    """For each position where the model sees the mask token, its held-out cell and its losses."""
    questions, medians = split.questions, tokens.vocabulary.medians
    cells, slots = np.nonzero(questions.labels != IGNORED)
    genes, positions = questions.labels[cells, slots], questions.positions[cells, slots]

    size = tokens.vocabulary.size
    frequencies = gene_frequencies(tokens.ids, split.training, vocabulary_size=size)
    sample = rng.permutation(split.training)[:MAX_CELLS_FOR_RANK_RULE]
    rule = RankRule.fit(tokens.ids[sample], frequencies, medians)
    previous = np.where(positions > 0, tokens.ids[split.held_out[cells], positions - 1], PAD)
    swapped_previous = swap_for_matching_medians(previous, frequencies, medians, rng=rng)
    swapped = swap_for_matching_medians(questions.ids, frequencies, medians, rng=rng)

    return cells, {
        "validation_loss": token_losses(encoder, questions),
        "frequency_baseline_loss": -np.log(frequencies[genes]),
        "rank_baseline_loss": -np.log(rule.probabilities(previous, genes)),
        "swapped_context_loss": token_losses(encoder, replace(questions, ids=swapped)),
        "swapped_rank_baseline_loss": -np.log(rule.probabilities(swapped_previous, genes)),
    }
