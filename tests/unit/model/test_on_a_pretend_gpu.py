"""The GPU's branches, run on the meta device: no tensor is left behind, and 8 GB is enough."""

import weakref
from contextlib import nullcontext
from dataclasses import replace
from importlib import import_module

import numpy as np
import pytest
import torch
from scipy.sparse import csr_matrix
from torch.fx.experimental import _config as fx_config
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from embryome.atlas.networks import attention
from embryome.atlas.networks.artefacts import RankProximity
from embryome.atlas.networks.gene_vectors import product_network
from embryome.atlas.perturbation import impact as perturbation
from embryome.atlas.similarity import gene_cosines
from embryome.model import (
    embeddings,
    fitting,
    hardware,
    hidden_molecules,
    masked_tokens,
    molecule_scores,
    training,
)
from embryome.model.architecture import new_model
from embryome.model.cell_model import CellModel
from embryome.model.embeddings import cell_embeddings
from embryome.model.encoder import CELL_HEAD, Encoder
from embryome.model.masking import mask_tokens
from embryome.model.quality import model_quality
from embryome.model.tokens import FIRST_GENE, PAD, Tokens, Vocabulary
from model_settings import architecture, tiny_settings

META, aten = torch.device("meta"), torch.ops.aten
CARD = 8e9
ROOM = CARD - 1.5e9  # for tensors, after CUDA's own memory and gaps between allocations
TINY = architecture(width=8, layers=2, heads=2, feed_forward=8, dropout=0.1)
PRESETS = {"small": (architecture("small"), 128), "paper": (architecture("paper"), 512)}


class MixedDevicesError(Exception):
    pass


class PretendGpu(TorchDispatchMode):
    """Rejects operands on two devices, and counts the bytes that are alive on the meta one.

    As CUDA does, it allows copies and single numbers from the CPU. What is read back is all ones.
    """

    def __init__(self):
        super().__init__()
        self.live, self.peak, self.sizes = 0, 0, {}

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        tensors = [leaf for leaf in tree_leaves((args, kwargs)) if torch.is_tensor(leaf)]
        if any(tensor.is_meta for tensor in tensors):
            if operation is aten._local_scalar_dense.default:
                return 1.0 if args[0].is_floating_point() else 1
            if operation is aten._to_copy.default and kwargs.get("device", META) != META:
                return torch.ones(args[0].shape, dtype=kwargs.get("dtype", args[0].dtype))
            is_mixed = any(tensor.is_cpu and tensor.ndim for tensor in tensors)
            if is_mixed and operation is not aten.copy_.default:
                raise MixedDevicesError(str(operation))
        result = operation(*args, **kwargs)
        for leaf in tree_leaves(result):
            if torch.is_tensor(leaf) and leaf.is_meta:
                self.count(leaf.untyped_storage())
        return result

    def count(self, storage):
        if id(storage) not in self.sizes:
            self.sizes[id(storage)] = storage.nbytes()
            self.live += storage.nbytes()
            self.peak = max(self.peak, self.live)
            weakref.finalize(storage, self.release, id(storage))

    def release(self, key):
        self.live -= self.sizes.pop(key)


@pytest.fixture
def gpu(monkeypatch):
    monkeypatch.setattr(hardware, "card_bytes", lambda device: CARD)
    monkeypatch.setattr(training, "has_bfloat16", lambda device: False)
    monkeypatch.setattr(training, "compiled", lambda loss: loss)
    monkeypatch.setattr(fitting, "choose_device", lambda requested: META)
    # The meta device has no autocast, is not listed for fused AdamW, and cannot count a mask.
    monkeypatch.setattr(Encoder, "precision", lambda self: nullcontext())
    adam = import_module("torch.optim.adam")
    monkeypatch.setattr(adam, "_device_dtype_check_for_fused", lambda *_, **__: None)
    with fx_config.patch(meta_nonzero_assume_all_nonzero=True):
        yield PretendGpu()


def full_cells(cells, *, genes, max_tokens):
    starts = np.random.default_rng(0).integers(genes, size=(cells, 1))
    ids = (FIRST_GENE + (starts + np.arange(max_tokens)) % genes).astype(np.int32)
    vocabulary = Vocabulary([f"g{gene}" for gene in range(genes)], np.linspace(0.1, 1, genes))
    return Tokens(ids, np.ones(cells, dtype=bool), vocabulary)


def with_molecules(tokens):
    """The same cells for the default task, with three counts of each gene, in two batches."""
    cells, places = np.nonzero(tokens.ids)
    entries = np.full(len(cells), 3), (cells, tokens.ids[cells, places])
    return replace(
        tokens,
        vocabulary=replace(tokens.vocabulary, weights=tokens.vocabulary.medians),
        levels=np.int8(4) * (tokens.ids > 0),
        molecules=csr_matrix(entries, shape=(len(tokens.ids), tokens.vocabulary.size)),
        batches=np.arange(len(tokens.ids)) % 2,
    )


def encoder_for(tokens, shape=TINY):
    sizes = {"vocabulary_size": tokens.vocabulary.size, "max_tokens": tokens.ids.shape[1]}
    with META:
        model = new_model(shape, **sizes, seed=0, by_level=tokens.levels is not None)
        if tokens.levels is not None:
            cells = CellModel(np.ones(1), width=shape.width // 2, feed_forward=8, batches=1)
            model.add_module(CELL_HEAD, cells.head)
    return Encoder.of(model)


def trainer_for(tokens, shape=TINY, **options):
    settings = tiny_settings(model=vars(shape), **{"epochs": 1, "held_out": 0.2} | options)
    return fitting.new_trainer(tokens, settings)


def held_out_losses(encoder, tokens):
    size, rng = tokens.vocabulary.size, np.random.default_rng(0)
    masked = mask_tokens(tokens.ids, share=0.15, vocabulary_size=size, rng=rng)
    masked_tokens.token_losses(encoder, masked, tokens.levels)


def network(encoder, tokens):
    cells, genes = np.arange(len(tokens.ids)), np.arange(FIRST_GENE, tokens.vocabulary.size)
    attention.attention_network(encoder, tokens.ids, cells, genes, per_gene=5, levels=tokens.levels)


def perturb(encoder, tokens):
    cells = np.arange(len(tokens.ids))
    perturbation.impacts(
        encoder, tokens.ids, cells, [np.array([0])] * len(cells), levels=tokens.levels
    )


def similarity(encoder, tokens, max_rows=10**9):
    find = gene_cosines.moments_by(encoder, max_rows=max_rows, variances=True)
    list(find(tokens, {"time": np.zeros(len(tokens.ids), int)}))


INFERENCE = {
    "held out": held_out_losses,
    "quality": lambda encoder, tokens: model_quality(encoder, tokens, tiny_settings()),
    "embeddings": lambda encoder, tokens: cell_embeddings(
        encoder, tokens.ids, levels=tokens.levels
    ),
    "attention": network,
    "perturbation": perturb,
    "rank proximity": lambda encoder, tokens: network(RankProximity(encoder.weights, 2, 2), tokens),
}


@pytest.fixture(params=["masked tokens", "hidden molecules"])
def tokens(request, monkeypatch):
    monkeypatch.setattr(molecule_scores, "FEWEST_QUESTIONS", 1)
    tokens = full_cells(30, genes=20, max_tokens=8)
    tokens.ids[::3, 5:] = PAD
    return tokens if request.param == "masked tokens" else with_molecules(tokens)


@pytest.mark.filterwarnings("ignore:.*copying from a non-meta parameter")
@pytest.mark.parametrize("compiled", [True, False], ids=["static shapes", "uncompiled"])
def test_training_and_resuming_stay_on_the_device(gpu, tokens, compiled):
    with gpu:
        trainer = trainer_for(tokens, compile=compiled, epochs=2)
        assert next(filter(None, trainer.steps())).epoch == 1
        assert trainer.is_compiled == compiled
        state = tree_map_only(torch.Tensor, torch.Tensor.cpu, trainer.state())
        resumed = trainer_for(tokens, compile=compiled, epochs=2)
        resumed.restore(state)
        assert [epoch.epoch for epoch in resumed.steps() if epoch] == [2]


@pytest.mark.parametrize("work", INFERENCE)
def test_inference_stays_on_the_device(gpu, tokens, work):
    with gpu:
        encoder = encoder_for(tokens)
        weights = gpu.peak
        INFERENCE[work](encoder, tokens)
    assert gpu.peak > weights


@pytest.mark.parametrize("by_level", [False, True])
@pytest.mark.parametrize("max_rows", [10**9, 100], ids=["held", "through files"])
def test_gene_similarity_stays_on_the_device(gpu, max_rows, by_level):
    tokens = full_cells(30, genes=20, max_tokens=8)
    tokens = with_molecules(tokens) if by_level else tokens
    with gpu:
        similarity(encoder_for(tokens), tokens, max_rows)
    assert gpu.peak > 0


@pytest.mark.parametrize("work", [INFERENCE["embeddings"], perturb, similarity])
def test_a_factored_model_stays_on_the_device(gpu, monkeypatch, work):
    for module in (embeddings, perturbation, gene_cosines):
        monkeypatch.setattr(module, "has_factors", lambda encoder: True)
    tokens = with_molecules(full_cells(30, genes=20, max_tokens=8))
    with gpu:
        encoder = encoder_for(tokens)
        weights = gpu.peak
        work(encoder, tokens)
    assert gpu.peak > weights


def test_products_of_gene_vectors_stay_on_the_device(gpu):
    with gpu:
        edges = product_network(np.ones((6, 9), np.float32), per_gene=3, device=META)
    assert edges.targets.shape == (6, 3)


@pytest.mark.parametrize(
    ("module", "work"),
    [(attention, network), (perturbation, perturb), (masked_tokens, held_out_losses)],
)
def test_a_tensor_left_on_the_cpu_is_caught(gpu, tokens, monkeypatch, module, work):
    monkeypatch.setattr(module, "to_device", lambda array, device: torch.tensor(array).long())
    with gpu, pytest.raises(MixedDevicesError):
        work(encoder_for(tokens), tokens)


@pytest.mark.parametrize("tokens", ["hidden molecules"], indirect=True)
@pytest.mark.parametrize("copy", ["to_device", "floats_to_device"])
def test_molecules_left_on_the_cpu_are_caught(gpu, tokens, monkeypatch, copy):
    real = getattr(hardware, copy)
    monkeypatch.setattr(hidden_molecules, copy, lambda array, _: real(array, torch.device("cpu")))
    with gpu, pytest.raises(MixedDevicesError):
        next(trainer_for(tokens, compile=False).steps())


@pytest.mark.parametrize("tokens", ["hidden molecules"], indirect=True)
def test_what_follows_training_stays_on_the_device(gpu, tokens, monkeypatch):
    monkeypatch.setattr(fitting, "LAST_BLOCK_CELLS", 20)
    with gpu:
        model, _ = fitting.train_model(tokens, tiny_settings(epochs=1, batch_size=32))
    assert all(part.is_meta for part in model.parameters())


def test_live_bytes_are_counted_once_and_released(gpu):
    with gpu:
        first = torch.empty(1000, device=META)
        view, second = first[:10], first + 1
        del first, second
    assert (gpu.peak, gpu.live, len(view)) == (8000, 4000, 10)


@pytest.mark.parametrize(
    ("preset", "work", "cells"),
    [
        ("small", held_out_losses, 2100),
        ("paper", held_out_losses, 260),
        ("paper", network, 260),
        ("paper", perturb, 260),
    ],
)
def test_inference_on_60000_genes_fits_in_8_gb(gpu, preset, work, cells):
    shape, max_tokens = PRESETS[preset]
    tokens = full_cells(cells, genes=60_000, max_tokens=max_tokens)
    with gpu:
        work(encoder_for(tokens, shape), tokens)
    assert gpu.peak < ROOM


def test_an_embryo_too_large_for_the_card_is_split(gpu, monkeypatch):
    """At a thousandth of the size, since the parts go through real files."""
    monkeypatch.setattr(hardware, "card_bytes", lambda device: CARD / 1000)
    tokens = full_cells(1000, genes=200, max_tokens=32)
    with gpu:
        similarity(encoder_for(tokens, PRESETS["small"][0]), tokens)
    assert gpu.peak < ROOM / 1000 < tokens.ids.size * 64 * 4


@pytest.mark.parametrize("compiled", [True, False], ids=["static shapes", "uncompiled"])
def test_the_papers_training_fits_in_8_gb(gpu, compiled):
    shape, max_tokens = PRESETS["paper"]
    tokens = full_cells(80, genes=60_000, max_tokens=max_tokens)
    with gpu:
        trainer = trainer_for(tokens, shape, batch_size=32, start="random", compile=compiled)
        list(trainer.steps())
    assert trainer.is_compiled == compiled
    assert gpu.peak < ROOM
