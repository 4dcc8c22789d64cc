import numpy as np
import pytest
import torch

from embryome.model.architecture import new_model
from embryome.model.tokens import FIRST_GENE, Tokens, Vocabulary
from model_settings import architecture

N_GENES, MAX_TOKENS = 40, 14


@pytest.fixture(scope="session")
def ragged():
    """Cells of every length, from one token to a full row."""
    rng = np.random.default_rng(0)
    ids = np.zeros((2 * MAX_TOKENS, MAX_TOKENS), dtype=np.int32)
    for row, length in zip(ids, rng.permutation(len(ids)) % MAX_TOKENS + 1, strict=True):
        row[:length] = FIRST_GENE + rng.permutation(N_GENES)[:length]
    return ids


@pytest.fixture(params=[2, 3], ids=["2 layers", "3 layers"])
def stock(request):
    """A `BertForMaskedLM` with weights large enough that attention is far from uniform."""
    shape = architecture(width=12, layers=request.param, heads=3, feed_forward=20)
    model = new_model(shape, vocabulary_size=FIRST_GENE + N_GENES, max_tokens=MAX_TOKENS, seed=0)
    with torch.no_grad():
        for parameter in model.parameters():
            parameter += 0.3 * torch.randn_like(parameter)
    model.set_attn_implementation("eager")
    return model.eval()


@pytest.fixture(scope="session")
def two_types():
    """Even cells draw their genes from the first half, and odd cells from the second."""
    rng = np.random.default_rng(0)
    half = N_GENES // 2
    ids = [FIRST_GENE + cell % 2 * half + rng.permutation(half)[:12] for cell in range(200)]
    vocabulary = Vocabulary([f"g{gene}" for gene in range(N_GENES)], rng.uniform(size=N_GENES))
    return Tokens(np.array(ids, dtype=np.int32), np.ones(200, dtype=bool), vocabulary)
