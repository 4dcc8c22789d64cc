"""A model that the first release stored still opens, and gives the same embeddings."""

import anndata
import numpy as np
import pandas as pd
import torch
from transformers import BertForMaskedLM

import embryome as em


@torch.no_grad()
def test_it_gives_stock_berts_embeddings_of_the_papers_tokens(shared):
    folder = shared / "reference" / "model-v1"
    genes = pd.read_csv(folder / "vocabulary.tsv", sep="\t", float_precision="round_trip")
    rates = np.outer([0.02, 0.3, 1, 4], np.ones(len(genes)))
    counts = np.random.default_rng(0).poisson(rates)
    var = pd.DataFrame(index=pd.Index(genes["gene"].to_numpy(), dtype=object))
    found = em.load(folder, device="cpu").embed(anndata.AnnData(counts, var=var))

    stock = BertForMaskedLM.from_pretrained(folder)
    for row, embedding in zip(counts, found, strict=True):
        order = np.argsort(-row / row.sum() / genes["median"].to_numpy(), kind="stable")
        order = order[row[order] > 0][: stock.config.max_position_embeddings]
        ids = torch.tensor(genes["token"].to_numpy()[order])
        hidden = stock(ids[None], output_hidden_states=True).hidden_states[-2]
        np.testing.assert_allclose(embedding, hidden[0].mean(dim=0), atol=1e-5)
