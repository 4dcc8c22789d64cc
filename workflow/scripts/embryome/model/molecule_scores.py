"""How well a model predicts hidden molecules, beside gene frequencies and a low-rank model."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from scipy.sparse import csr_matrix
from scipy.special import softmax

from embryome.arrays import Floats, Ints
from embryome.model.dealing import deal, target_shares
from embryome.model.encoder import Encoder
from embryome.model.factored import Factored, has_factors
from embryome.model.gene_axes import some_cells
from embryome.model.hardware import to_device
from embryome.model.hidden_molecules import hidden_losses, seen_tokens
from embryome.model.low_rank import fit_baselines
from embryome.model.split import CellSplit
from embryome.model.tokens import Tokens, trimmed

CELLS_AT_ONCE = 256
FEWEST_QUESTIONS = 1000  # few cells are dealt more than once
CELLS_PER_BATCH, PRIOR_SIGHTINGS = 1000, 5
Predictor = Callable[[csr_matrix], Floats]  # from seen molecules to the logits of all tokens


def spans(count: int) -> Iterator[slice]:
    return (slice(start, start + CELLS_AT_ONCE) for start in range(0, count, CELLS_AT_ONCE))


def batch_offsets(predict: Predictor, counts: csr_matrix, rng: np.random.Generator) -> Floats:
    """What one batch adds to the logits: the log of what it holds over what was predicted."""
    seen, hidden = deal(counts, rng)
    expected = sum(
        softmax(predict(seen[span]), axis=1).sum(axis=0) for span in spans(seen.shape[0])
    )
    prior = PRIOR_SIGHTINGS * hidden.shape[0] / max(hidden.nnz, 1)
    return np.log((target_shares(hidden).sum(axis=0).A1 + prior) / (expected + prior))


class MoleculeScores:
    def __init__(
        self, encoder: Encoder, tokens: Tokens, training: Ints, *, rng: np.random.Generator
    ) -> None:
        self.encoder, self.tokens, self.rng = encoder, tokens, rng
        self.factored = Factored.of(encoder) if has_factors(encoder) else None
        frequencies, rival = fit_baselines(tokens.counts, training, rng=rng)
        self.predictors: dict[str, Predictor] = {
            "validation_loss": self.model_logits,
            "frequency_baseline_loss": frequencies.logits,
            "low_rank_baseline_loss": rival.logits,
        }
        self.offsets = {name: self.fitted_offsets(name, training) for name in self.predictors}

    @torch.no_grad()
    def model_logits(self, seen: csr_matrix) -> Floats:
        ids, levels = seen_tokens(self.tokens, seen, length=self.tokens.ids.shape[1])
        ids, device = trimmed(ids), self.encoder.device
        inputs = to_device(ids, device), to_device(levels[:, : ids.shape[1]], device)
        model = self.factored
        states = model.cell_factors(*inputs).states if model else self.encoder.cell_states(*inputs)
        return self.encoder.molecule_logits(states).cpu().numpy()

    def fitted_offsets(self, name: str, training: Ints) -> Floats | None:
        """Every predictor is told the batch, in the same way."""
        if (batches := self.tokens.batches) is None:
            return None
        offsets = np.zeros((batches.max() + 1, self.tokens.vocabulary.size), dtype=np.float32)
        for batch in np.unique(batches[training]):
            cells = some_cells(training[batches[training] == batch], CELLS_PER_BATCH, self.rng)
            offsets[batch] = batch_offsets(
                self.predictors[name], self.tokens.counts[cells], self.rng
            )
        return offsets

    def __call__(self, split: CellSplit) -> tuple[Ints, dict[str, Floats]]:
        """For each dealing of a held-out cell, that cell's place among them, and its losses."""
        times = -(-FEWEST_QUESTIONS // len(split.held_out))
        places = np.tile(np.arange(len(split.held_out)), times)
        seen, hidden = deal(self.tokens.counts[cells := split.held_out[places]], self.rng)

        def score(name: str, span: slice) -> Floats:
            logits = self.predictors[name](seen[span])
            if (offsets := self.offsets[name]) is not None:
                logits = logits + offsets[np.asarray(self.tokens.batches)[cells[span]]]
            return hidden_losses(torch.from_numpy(logits), hidden[span])

        asked = hidden.getnnz(axis=1) > 0
        losses = {
            name: np.concatenate([score(name, span) for span in spans(len(cells))])[asked]
            for name in self.predictors
        }
        # A hidden molecule has no rank, so the rank rule is left with the frequencies.
        return places[asked], losses | {"rank_baseline_loss": losses["frequency_baseline_loss"]}
