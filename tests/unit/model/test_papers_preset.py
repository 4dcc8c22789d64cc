"""`preset: paper` is the paper's procedure, and its stored format stays version 1."""

import json
import shutil

import numpy as np
import pytest
import torch
from scipy import sparse
from transformers import BertConfig, BertForMaskedLM, get_linear_schedule_with_warmup

import embryome as em
from embryome.api.model import own_tokens
from embryome.model.fitting import new_trainer, train_model
from embryome.model.masking import IGNORED
from embryome.settings.defaults import dataset_settings
from embryome.store.model import Bert, write_model
from embryome.store.tokens import MOLECULES, OLDER_MOLECULES, PADDED, read_tokens, write_tokens
from planted_counts import planted_counts

PAPER = dataset_settings("atlas", preset="paper", device="cpu", qc={"min_genes": 1})
NARROW = PAPER | {
    "model": PAPER["model"] | {"width": 12, "feed_forward": 8, "dropout": 0},
    "training": PAPER["training"] | {"mixed_precision": False},
}
ADATA = planted_counts(70, 30)


@pytest.fixture(scope="module")
def tokens():
    return own_tokens(ADATA, PAPER)


def test_tokens_are_the_genes_by_their_share_over_its_median(tokens):
    counts = ADATA.X.toarray()
    shares = np.where(counts, counts / counts.sum(axis=1, keepdims=True), np.nan)
    scores = shares / np.nanmedian(shares, axis=0)
    assert (tokens.ids.shape[1], tokens.levels) == (512, None)
    for row, ids in zip(scores, tokens.ids, strict=True):
        found = row[ADATA.var_names.get_indexer(tokens.vocabulary.names(ids[ids > 0]))]
        np.testing.assert_allclose(found, -np.sort(-row[row > 0]), rtol=1e-6)


def test_it_starts_as_a_new_bert_of_the_papers_shape(tokens):
    start = new_trainer(tokens, PAPER).model
    config = BertConfig(
        vocab_size=tokens.vocabulary.size,
        hidden_size=384,
        num_hidden_layers=2,
        num_attention_heads=3,
        intermediate_size=1152,
        max_position_embeddings=512,
        attention_probs_dropout_prob=PAPER["model"]["attention_dropout"],
    )
    torch.manual_seed(PAPER["seed"])
    stock = BertForMaskedLM(config)
    assert start.config.to_dict() == stock.config.to_dict()
    torch.testing.assert_close(start.state_dict(), stock.state_dict(), rtol=0, atol=0)


def test_training_is_the_stock_loss_under_a_linear_schedule_and_nothing_else(tokens):
    guide, recipe = new_trainer(tokens, NARROW), PAPER["training"]
    model, batches, steps = guide.model, guide.batches(), 10 * 2  # 63 cells in batches of 32
    groups = [
        {"params": [p for p in model.parameters() if (p.ndim > 1) == decays], "weight_decay": decay}
        for decays, decay in [(True, recipe["weight_decay"]), (False, 0)]
    ]
    optimizer = torch.optim.AdamW(groups, lr=recipe["learning_rate"])
    warmup = np.ceil(recipe["warmup"] * steps)

    def stock_loss(_, batch):
        labels = torch.full_like(batch.ids, IGNORED).scatter(1, batch.positions, batch.labels)
        return model(batch.ids, batch.ids > 0, labels=labels).loss

    guide.loss, line = stock_loss, get_linear_schedule_with_warmup(optimizer, warmup, steps)
    for guide.step in range(steps):
        # The stock warm-up wastes its first step at a rate of zero, so ours is one ahead.
        share = line.lr_lambdas[0](guide.step + (guide.step < warmup))
        for group in optimizer.param_groups:
            group["lr"] = share * recipe["learning_rate"]
        guide.backpropagate(next(batches))
        torch.nn.utils.clip_grad_norm_(model.parameters(), recipe["clip_norm"])
        optimizer.step()
        optimizer.zero_grad()
    ours = train_model(tokens, NARROW)[0]
    torch.testing.assert_close(ours.state_dict(), model.state_dict(), rtol=0, atol=2e-5)


def test_its_files_are_version_1_and_those_of_earlier_releases_open(tokens, tmp_path):
    bert, earlier = Bert.of(new_trainer(tokens, NARROW).model), {"epochs": 6, "anchor": 3.0}
    write_model(tmp_path / "model", bert, tokens.vocabulary, {"training": earlier})
    write_tokens(tmp_path / "tokens", tokens)
    for folder in tmp_path.iterdir():
        assert json.loads((folder / "embryome.json").read_text())["format_version"] == 1
        assert (folder / "vocabulary.tsv").read_text().startswith("token\tgene\tmedian\n")

    for newer in (MOLECULES, PADDED):
        shutil.rmtree(tmp_path / "tokens" / newer)
    sparse.save_npz(older := tmp_path / "tokens" / OLDER_MOLECULES, tokens.counts)
    assert (read_tokens(tmp_path / "tokens", counts=True).counts != tokens.counts).nnz == 0
    older.unlink()  # which the first release did not write
    found = read_tokens(tmp_path / "tokens", counts=True)
    np.testing.assert_array_equal(found.ids, tokens.ids)
    np.testing.assert_array_equal(found.learnable, np.flatnonzero(tokens.kept))
    settings = em.load(tmp_path / "model").settings
    assert (settings["training"]["task"], settings["training"]["epochs"]) == ("masked_tokens", 6)
    assert settings["similarity"] == PAPER["similarity"]
