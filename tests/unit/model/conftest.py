import numpy as np
import pytest
import torch

from embryome.api.model import own_tokens
from embryome.model.architecture import new_model
from embryome.model.tokens import FIRST_GENE, Tokens, Vocabulary
from model_settings import architecture, tiny_settings
from planted_counts import planted_counts

N_GENES, MAX_TOKENS = 40, 14


@pytest.fixture(scope="session")
def ragged():
    """Cells of every length, from one token to a full row."""
    rng = np.random.default_rng(0)
    ids = np.zeros((2 * MAX_TOKENS, MAX_TOKENS), dtype=np.int32)
    for row, length in zip(ids, rng.permutation(len(ids)) % MAX_TOKENS + 1, strict=True):
        row[:length] = FIRST_GENE + rng.permutation(N_GENES)[:length]
    return ids


def perturbed_model(layers, *, by_level):
    """A `BertForMaskedLM` with weights large enough that attention is far from uniform."""
    shape = architecture(width=12, layers=layers, heads=3, feed_forward=20)
    sizes = {"vocabulary_size": FIRST_GENE + N_GENES, "max_tokens": MAX_TOKENS}
    model = new_model(shape, **sizes, seed=0, by_level=by_level)
    with torch.no_grad():
        for parameter in model.parameters():
            parameter += 0.3 * torch.randn_like(parameter)
    model.set_attn_implementation("eager")
    return model.eval()


@pytest.fixture(params=[2, 3], ids=["2 layers", "3 layers"])
def stock(request):
    return perturbed_model(request.param, by_level=False)


@pytest.fixture
def stock_by_level():
    """Its first block only pools: every query is the same."""
    model = perturbed_model(2, by_level=True)
    torch.nn.init.zeros_(model.bert.encoder.layer[0].attention.self.query.weight)
    return model


@pytest.fixture(scope="session")
def levels(ragged):
    drawn = np.random.default_rng(1).integers(1, MAX_TOKENS, ragged.shape, dtype=np.int8)
    return drawn * (ragged > 0)


@pytest.fixture(scope="session")
def molecules():
    """Tokens of the default task, for planted types in two batches. No cell is cut short."""
    adata = planted_counts(200, N_GENES, batches=0.3)
    return own_tokens(adata, tiny_settings(max_tokens=N_GENES) | {"columns": {"batch": "batch"}})


@pytest.fixture(scope="session")
def two_types():
    """Even cells draw their genes from the first half, and odd cells from the second."""
    rng = np.random.default_rng(0)
    half = N_GENES // 2
    ids = [FIRST_GENE + cell % 2 * half + rng.permutation(half)[:12] for cell in range(200)]
    vocabulary = Vocabulary([f"g{gene}" for gene in range(N_GENES)], rng.uniform(size=N_GENES))
    return Tokens(np.array(ids, dtype=np.int32), np.ones(200, dtype=bool), vocabulary)
