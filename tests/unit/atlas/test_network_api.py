"""`embryome.network`, against the attention that the stock BERT reports."""

import numpy as np
import pandas as pd
import pytest
import torch
from transformers import BertForMaskedLM

import embryome as em
from tiny_atlas import tiny_atlas, tiny_model


@pytest.fixture
def cells():
    return tiny_atlas()[:40].copy()


@pytest.mark.parametrize("every", [1, 3])
def test_the_edges_are_each_genes_highest_mean_attention(cells, every, tmp_path):
    model = tiny_model()
    model.save(tmp_path / "model")
    stock = BertForMaskedLM.from_pretrained(tmp_path / "model", attn_implementation="eager")
    tokens, size = model.tokenize(cells), model.vocabulary.size
    sums, counts = np.zeros((size, size)), np.zeros(size)
    for cell, levels in zip(tokens.ids[tokens.kept], tokens.levels[tokens.kept], strict=True):
        ids = cell[cell > 0]
        inputs, places = (torch.tensor(row[None, : len(ids)]).long() for row in (cell, levels))
        with torch.no_grad():
            # With no mask, transformers would read the levels as the starts of packed sequences.
            seen = torch.ones_like(inputs)
            layers = stock(inputs, seen, position_ids=places, output_attentions=True).attentions
        sums[np.ix_(ids, ids)] += layers[-1][0].mean(dim=0).numpy()  # the first block only pools
        counts[ids] += 1
    np.fill_diagonal(sums, 0)
    held = np.flatnonzero(counts)[::every]
    names = model.vocabulary.names(held)
    means = pd.DataFrame(sums[np.ix_(held, held)] / counts[held, None], names, names)

    settings = {"attention": {"edges_per_gene": 3}, "inference": {"mixed_precision": False}}
    settings["network"] = {"method": "attention", "min_cells": 1}
    edges = em.network(cells, model, genes=names[::-1] if every > 1 else None, **settings)
    assert list(edges) == ["source", "target", "weight"]
    assert set(edges["source"]) == set(names)
    for source, own in edges.groupby("source"):
        np.testing.assert_allclose(own["weight"], means.loc[source, own["target"]], rtol=1e-4)
        np.testing.assert_allclose(own["weight"], means.loc[source].nlargest(3), rtol=1e-4)


def test_a_cell_that_fails_qc_is_left_out_and_the_argument_is_unchanged(cells):
    counts = cells.X.toarray()
    counts[0, 5:], counts[0, :5] = 0, 9
    cells.X = counts.copy()
    edges = em.network(cells, tiny_model())
    pd.testing.assert_frame_equal(edges, em.network(cells[1:], tiny_model()))
    np.testing.assert_array_equal(cells.X, counts)
    assert list(cells.obs) == list(tiny_atlas().obs)


@pytest.mark.parametrize("method", ["denoised", "blend", "coexpression"])
def test_a_rare_gene_has_no_edge_and_stability_changes_none(cells, method):
    edges = em.network(cells, tiny_model(), network={"method": method})
    is_common = cells.X.getnnz(axis=0) >= 20
    assert not is_common.all()
    assert {*edges["source"], *edges["target"]} <= {*cells.var_names[is_common]}
    stable = em.network(cells, tiny_model(), stability=True, network={"method": method})
    pd.testing.assert_frame_equal(stable.drop(columns="stability"), edges)
    assert stable["stability"].between(0, 1).all()


def test_a_name_that_the_model_lacks_is_reported(cells, caplog):
    genes = [gene.upper() for gene in tiny_model().vocabulary.genes]
    edges = em.network(cells, tiny_model(), genes=[*genes, "mistyped"])
    pd.testing.assert_frame_equal(edges, em.network(cells, tiny_model()))
    assert "mistyped" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"genes": ["mistyped"]}, "takes two genes"),
        ({"attention": {"min_occurrences": 41}}, "takes two genes"),
        ({"attention": {"edges_per_gene": 51}}, "edges_per_gene"),
        ({"qc": {"min_genes": 10**4}}, "No cell"),
        ({"network": {"method": "pearson"}}, "Choose from"),
        ({"stability": True, "columns": {"embryo": "embrio"}}, "no column 'embrio'"),
        ({"topology": {"hubs": 3}}, "does not use the setting `topology`"),
    ],
)
def test_what_cannot_give_a_network_is_refused(cells, options, message):
    with pytest.raises(em.InputError, match=message):
        em.network(cells, tiny_model(), **options)


def test_normalised_values_are_refused(cells):
    cells.X = cells.X.astype(float).log1p()
    with pytest.raises(em.InputError, match="normalised"):
        em.network(cells, tiny_model())
