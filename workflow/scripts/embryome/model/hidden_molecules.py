"""The default task: from some of a cell's molecules, its embedding predicts the others."""

from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_matrix
from torch import Tensor

from embryome.arrays import Floats, Ints
from embryome.model.cell_model import CellModel, Pool
from embryome.model.dealing import deal, mean_shares, target_shares
from embryome.model.encoder import Encoder
from embryome.model.gene_axes import by_information, genes_to_predict, some_cells
from embryome.model.hardware import floats_to_device, to_device
from embryome.model.levels import LEVEL_WEIGHTS, leading_tokens, pool_weights, token_levels
from embryome.model.split import CellSplit
from embryome.model.tokens import FIRST_GENE, MASK, Tokens
from embryome.streams import stream

SEEN_SHARES = 0.25, 0.65  # each cell's is drawn from this range at each step
# Of the gene vectors and the encoder, so that few cells give a model that is nearly linear.
DECAY_PER_EPOCH, MOST_DECAY_PER_STEP = 0.2, 0.02
MOST_INNER_NOISE = 0.55
CELLS_TO_SCORE, TYPICAL_CELLS = 1000, 2000
CELLS_AT_ONCE = 256


class MoleculeBatch(NamedTuple):
    pool: Pool
    batches: Tensor  # each cell's technical batch
    genes: Tensor  # the tokens that the softmax covers
    shares: Tensor  # cells x those tokens
    inner_noise: Tensor
    noise: Tensor


def noise_level(*, cells: int, depth: float) -> float:
    """Few or shallow cells need more noise, or the model would learn them by heart."""
    return 0.5 * float(np.clip((10_000 / cells) ** 0.3 * (800 / max(depth, 1)) ** 0.6, 0.3, 1.8))


def seen_tokens(tokens: Tokens, seen: csr_matrix, *, length: int) -> tuple[Ints, Ints]:
    """A cell of which nothing is seen gets the mask token alone."""
    weights, most = tokens.vocabulary.weight_of_token, tokens.ids.shape[1]
    ids, levels = leading_tokens(seen, weights, length=length, max_tokens=most)
    ids[:, 0] = np.maximum(ids[:, 0], MASK)
    return ids, levels


def hidden_losses(logits: Tensor, hidden: csr_matrix) -> Floats:
    """Each cell's cross-entropy over all genes, or NaN if none of its molecules is hidden."""
    shares = target_shares(hidden).tocoo()
    logs = logits[:, FIRST_GENE:].float().log_softmax(dim=1)
    at = (to_device(index, logits.device) for index in (shares.row, shares.col - FIRST_GENE))
    sums = np.bincount(shares.row, shares.data * logs[tuple(at)].cpu().numpy(), len(logs))
    return np.where(hidden.getnnz(axis=1) > 0, -sums, np.nan)


class HiddenMolecules:
    """It trains a `CellModel` of its own, and leaves the BERT that it is given alone."""

    betas = 0.9, 0.99

    def __init__(
        self,
        tokens: Tokens,
        split: CellSplit,
        *,
        width: int,
        feed_forward: int,
        device: torch.device,
        seed: int,
    ) -> None:
        self.tokens, self.counts, self.cells = tokens, tokens.counts, split.training
        self.device, information = device, tokens.vocabulary.weight_of_token
        self.weights = pool_weights(information)
        self.ordered = by_information(information)
        self.longest = int(self.counts.getnnz(axis=1).max())
        self.batches = np.zeros(len(tokens.ids), int) if tokens.batches is None else tokens.batches

        rng = stream(seed, "model.checks")
        self.checked = np.resize(some_cells(split.held_out, CELLS_TO_SCORE, rng), CELLS_TO_SCORE)
        self.questions = deal(self.counts[self.checked], rng)
        typical = self.counts[some_cells(self.cells, TYPICAL_CELLS, rng)]
        halves, depth = deal(typical, rng), np.median(typical.sum(axis=1).A1)
        self.typical = self.pool(halves.seen)
        self.noise = noise_level(cells=len(self.cells), depth=depth)
        self.model = CellModel(
            mean_shares(halves.hidden),
            width=width,
            feed_forward=feed_forward,
            batches=int(self.batches.max()) + 1,
        ).to(device)
        self.parameters: list[Tensor] = list(self.model.parameters())

    def decays(self, *, batch_size: int, learning_rate: float, weight_decay: float) -> list[float]:
        per_step = min(DECAY_PER_EPOCH * batch_size / len(self.cells), MOST_DECAY_PER_STEP)
        own = dict.fromkeys(("table", "expand", "contract"), per_step / learning_rate)
        own |= {"bias": 0.0, "offsets": 0.0}
        parts = (name.partition(".")[0] for name, _ in self.model.named_parameters())
        return [own.get(part, weight_decay) for part in parts]

    def pool(self, seen: csr_matrix, *, is_static: bool = False) -> Pool:
        """Of all the genes that are seen, on any device."""
        levels, sizes = token_levels(seen.data, self.tokens.ids.shape[1]), np.diff(seen.indptr)
        values = LEVEL_WEIGHTS[levels] * self.weights[seen.indices]
        pool = csr_matrix((values, seen.indices, seen.indptr), shape=seen.shape)
        pool.data /= np.repeat(pool.sum(axis=1).A1, sizes)
        if self.device.type == "cpu" and not is_static:
            return pool
        is_used = np.arange(self.longest) < sizes[:, None]
        ids, shares = np.zeros(is_used.shape, np.int64), np.zeros(is_used.shape, np.float32)
        ids[is_used], shares[is_used] = pool.indices, pool.data
        return to_device(ids, self.device), floats_to_device(shares, self.device)

    def batch(
        self, encoder: Encoder, cells: Ints, rng: np.random.Generator, *, is_static: bool
    ) -> MoleculeBatch:
        seen, hidden = deal(self.counts[cells], rng, rng.uniform(*SEEN_SHARES, len(cells)))
        genes = genes_to_predict(self.ordered, rng)
        inner, outer = rng.standard_normal((2, len(cells), self.model.table.shape[1]))
        return MoleculeBatch(
            self.pool(seen, is_static=is_static),
            to_device(self.batches[cells], self.device),
            to_device(genes, self.device),
            floats_to_device(target_shares(hidden[:, genes]).toarray(), self.device),
            floats_to_device(min(self.noise, MOST_INNER_NOISE) * inner, self.device),
            floats_to_device(self.noise * outer, self.device),
        )

    def eager_loss(self, encoder: Encoder, batch: MoleculeBatch) -> Tensor:
        """With a padded pool no shape in it depends on the data, as CUDA graphs require."""
        cells = self.model.embed(batch.pool, batch.inner_noise)
        logits = self.model.logits(
            cells - cells.mean(dim=0), batch.batches, batch.genes, batch.noise
        )
        return -(batch.shares * logits.log_softmax(dim=1)).sum() / len(cells)

    static_loss = eager_loss

    @torch.no_grad()
    def held_out_loss(self, encoder: Encoder) -> float:
        origin, (seen, hidden) = self.model.embed(self.typical).mean(dim=0), self.questions
        genes, losses = torch.arange(len(self.weights), device=self.device), []
        for span in (
            slice(at, at + CELLS_AT_ONCE) for at in range(0, seen.shape[0], CELLS_AT_ONCE)
        ):
            cells = self.model.embed(self.pool(seen[span])) - origin
            batches = to_device(self.batches[self.checked[span]], self.device)
            losses.append(hidden_losses(self.model.logits(cells, batches, genes), hidden[span]))
        return float(np.nanmean(np.concatenate(losses)))

    def mean_offsets(self) -> Tensor | float:
        """What the batches add to the logits, over all training cells."""
        if (offsets := self.model.offsets) is None:
            return 0.0
        sizes = np.bincount(self.batches[self.cells], minlength=len(offsets))
        return floats_to_device(sizes / sizes.sum(), self.device) @ offsets
