"""A start for the masked-token task that knows which genes are common, and which share cells."""

import numpy as np
import torch
from transformers import BertForMaskedLM

from embryome.arrays import Ints
from embryome.model.baselines import gene_frequencies
from embryome.model.encoder import GENE_EMBEDDINGS, OUTPUT_BIAS
from embryome.model.tokens import FIRST_GENE

MAX_CELLS_FOR_START = 20_000
EXTRA_DIRECTIONS = 16  # make a randomised SVD accurate in the leading ones
POWER_ITERATIONS = 4
RANK_OFFSET = 8  # keeps a cell's first few genes from outweighing the rest
START_SCALE = 2.0  # of a gene's informed part, against its random part


def prominence(ids: Ints, *, vocabulary_size: int) -> torch.Tensor:
    """Cells x tokens, sparse. A gene counts for more the higher it ranks, and every cell alike."""
    cells, places = np.nonzero(ids)
    squares = 1 / (places + RANK_OFFSET)
    weights = np.sqrt(squares / np.bincount(cells, squares)[cells]).astype(np.float32)
    entries = torch.from_numpy(np.stack([cells, ids[cells, places]]))
    with torch.sparse.check_sparse_tensor_invariants():
        shape = len(ids), vocabulary_size
        return torch.sparse_coo_tensor(entries, torch.from_numpy(weights), shape).coalesce()


def gene_loadings(ids: Ints, *, vocabulary_size: int, rank: int) -> torch.Tensor:
    """Tokens x components: the SVD of the centred `prominence`, times the root of its sizes."""
    table = prominence(ids, vocabulary_size=vocabulary_size)
    transposed = table.t().coalesce()
    # Power iteration by hand, because torch's own makes the table dense to centre it.
    loadings = torch.randn(vocabulary_size, min(rank + EXTRA_DIRECTIONS, *table.shape))
    for _ in range(POWER_ITERATIONS):
        scores = table @ torch.linalg.qr(loadings).Q
        scores = torch.linalg.qr(scores - scores.mean(dim=0)).Q
        loadings = transposed @ (scores - scores.mean(dim=0))
    # As a rotation, so that a token in no cell stays at exactly zero.
    _, sizes, rotation = torch.linalg.svd(loadings, full_matrices=False)
    loadings = loadings @ rotation[:rank].T / sizes[:rank].clamp(min=1e-6).sqrt()
    # A component's sign is arbitrary, and must not hang on rounding.
    return loadings * loadings.pow(3).sum(dim=0).sign()


@torch.no_grad()
def inform(
    model: BertForMaskedLM, ids: Ints, cells: Ints, *, rank: int, rng: np.random.Generator
) -> None:
    """Starts the output at the gene frequencies, and genes that share cells close together."""
    size, width = model.config.vocab_size, model.config.hidden_size
    frequencies = gene_frequencies(ids, cells, vocabulary_size=size)
    frequencies[:FIRST_GENE] = frequencies[FIRST_GENE:].min()
    model.get_parameter(OUTPUT_BIAS).copy_(torch.from_numpy(np.log(frequencies)))

    torch.manual_seed(int(rng.integers(2**63)))
    sample = rng.permutation(cells)[:MAX_CELLS_FOR_START]
    loadings = gene_loadings(ids[sample], vocabulary_size=size, rank=min(rank, width))
    loadings = loadings @ torch.linalg.qr(torch.randn(width, loadings.shape[1])).Q.T
    # Equal lengths, or the first steps of training would wipe out a rare gene's direction.
    directions = torch.nn.functional.normalize(loadings, dim=1, eps=1e-4)
    length = START_SCALE * model.config.initializer_range * width**0.5
    model.get_parameter(GENE_EMBEDDINGS).add_(length * directions)
