"""A new Zebraformer, from random weights or from a start that knows the data."""

from dataclasses import dataclass

import numpy as np
import torch
from transformers import BertConfig, BertForMaskedLM

from embryome.arrays import Ints
from embryome.atlas.baselines import gene_frequencies
from embryome.atlas.encoder import GENE_EMBEDDINGS, LAYER_NORM_EPS, OUTPUT_BIAS
from embryome.atlas.tokens import FIRST_GENE, PAD
from embryome.errors import InputError

MAX_CELLS_FOR_START = 20_000
EXTRA_DIRECTIONS = 16  # make a randomised SVD accurate in the leading ones
POWER_ITERATIONS = 4
START_SCALE = 2.0  # of a gene's informed part, against its random part


@dataclass(frozen=True)
class Architecture:
    width: int
    layers: int
    heads: int
    feed_forward: int
    dropout: float = 0.0
    attention_dropout: float = 0.0

    def __post_init__(self) -> None:
        if self.width % self.heads:
            raise InputError(
                f"Config: a model's width ({self.width}) must be a multiple of its number of "
                f"heads ({self.heads}). Change `width` or `heads`."
            )


def new_model(
    architecture: Architecture, *, vocabulary_size: int, max_tokens: int, seed: int
) -> BertForMaskedLM:
    torch.manual_seed(seed)
    config = BertConfig(
        vocab_size=vocabulary_size,
        hidden_size=architecture.width,
        num_hidden_layers=architecture.layers,
        num_attention_heads=architecture.heads,
        intermediate_size=architecture.feed_forward,
        hidden_dropout_prob=architecture.dropout,
        attention_probs_dropout_prob=architecture.attention_dropout,
        max_position_embeddings=max_tokens,
        layer_norm_eps=LAYER_NORM_EPS,
        pad_token_id=PAD,
        tie_word_embeddings=True,
    )
    return BertForMaskedLM(config)


def presence_loadings(ids: Ints, *, vocabulary_size: int, rank: int) -> torch.Tensor:
    """Tokens x components: the SVD of the centred table of which cell holds which gene."""
    cells, places = np.nonzero(ids)
    entries = torch.from_numpy(np.stack([cells, ids[cells, places]]))
    with torch.sparse.check_sparse_tensor_invariants():
        shape = len(ids), vocabulary_size
        presence = torch.sparse_coo_tensor(entries, torch.ones(len(cells)), shape).coalesce()
    transposed = presence.t().coalesce()
    # Power iteration by hand, because torch's own makes the table dense to centre it.
    loadings = torch.randn(vocabulary_size, min(rank + EXTRA_DIRECTIONS, *shape))
    for _ in range(POWER_ITERATIONS):
        scores = presence @ torch.linalg.qr(loadings).Q
        scores = torch.linalg.qr(scores - scores.mean(dim=0)).Q
        loadings = transposed @ (scores - scores.mean(dim=0))
    # As a rotation, so that a token in no cell stays at exactly zero.
    loadings = loadings @ torch.linalg.svd(loadings, full_matrices=False).Vh[:rank].T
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
    loadings = presence_loadings(ids[sample], vocabulary_size=size, rank=min(rank, width))
    # Equal lengths, so that a rare gene says as much about its cell as a common one.
    directions = torch.nn.functional.normalize(loadings, dim=1, eps=1e-2)
    basis = torch.linalg.qr(torch.randn(width, loadings.shape[1])).Q
    length = START_SCALE * model.config.initializer_range * width**0.5
    model.get_parameter(GENE_EMBEDDINGS).add_(length * directions @ basis.T)
