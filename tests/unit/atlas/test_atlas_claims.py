"""From a trained model to the table of claims, on atlases that lack some of the labels."""

import anndata
import numpy as np
import pytest

from embryome.atlas.balance import thin
from embryome.atlas.similarity.domain_trends import domain_trends
from embryome.atlas.similarity.gene_cosines import gene_cosines
from embryome.atlas.similarity.gene_similarity import gene_similarity
from embryome.atlas.similarity.trend_controls import AtDepth, similarity_controls
from embryome.claims.atlas import atlas_claims
from embryome.inputs.atlas_cells import cell_table
from embryome.model.architecture import Architecture
from embryome.model.embeddings import cell_embeddings
from embryome.model.fitting import untrained_model
from embryome.model.neighbours import neighbour_accuracy
from embryome.model.quality import cell_losses
from embryome.replicates import NOT_RECORDED
from embryome.report.overview import overview
from embryome.report.run_record import skipped_analyses
from embryome.store.model import Bert
from tiny_atlas import tiny_atlas, tiny_model

FILTERS = {"min_embryos": 2, "more_cells_than": 2, "max_pooled_sd": 1, "min_genes": 3}
TERMS = {"counted": [], "categories": {}, "min_size": 8, "max_size": 100, "top_terms": 10}
RESAMPLING = {"resamples": 100, "seed": 0}


def labels(*columns):
    return cell_table(tiny_atlas().obs[["embryo", "time", *columns]], {})


def at_depth(adata, cells):
    encoder, tokens = tiny_model().encoder(), tiny_model().tokenize(adata)
    cosines = list(gene_cosines(encoder, tokens, cells, memory_gb=1, jobs=1))
    embeddings = cell_embeddings(encoder, tokens.ids, levels=tokens.levels)
    return AtDepth(embeddings, tokens.kept, cosines)


def tables_of(cells):
    """Those that every atlas has."""
    adata, model = tiny_atlas(), tiny_model()
    depth = int(np.quantile(np.ravel(adata.X.sum(axis=1)), 0.1))
    thinned = anndata.AnnData(thin(adata.X, depth, rng=np.random.default_rng(0)), var=adata.var)
    sequenced, equal = at_depth(adata, cells), at_depth(thinned, cells)
    tokens = model.tokenize(adata)
    start = untrained_model(tokens, Architecture.of(model.bert.config), model.settings)
    untrained = cell_embeddings(
        Bert.of(start).encoder(device="cpu"), tokens.ids, levels=tokens.levels
    )
    accuracy = neighbour_accuracy(
        {"trained": sequenced.embeddings, "untrained": untrained},
        lambda chosen: adata.X[chosen],
        cells,
        tokens.kept,
        accuracy_cells=200,
        neighbours=15,
        **RESAMPLING,
    )
    return {
        "cells": cells,
        "trends": similarity_controls(sequenced, equal, cells, {}, **FILTERS | TERMS | RESAMPLING),
        "quality": model.quality.reset_index(),
        "losses": cell_losses(model.encoder(), tokens, cells, model.settings),
        "accuracy": accuracy,
        "summary": gene_similarity(sequenced.cosines, cells, **FILTERS).summary,
    }


def claims_of(tables):
    options = tiny_model().settings["claims"]
    return atlas_claims(tables, **options, focus=0, is_pretrained=False, **RESAMPLING)


@pytest.fixture(scope="module")
def pooled_tables():
    return tables_of(labels("domain").assign(embryo=NOT_RECORDED))


def test_an_atlas_with_no_stages_sets_or_labels_says_why_a_claim_is_untested():
    claims = claims_of(tables_of(labels()))
    untested = claims[claims["observed"].isna()]
    assert (len(claims), claims["claim"].nunique(), len(untested)) == (29, 29, 24)
    assert claims["claim"][0].startswith("Model: It predicts hidden molecules better than")
    assert untested["control"].str.startswith("Not tested: ").all()
    assert set(untested["verdict"]) == {"underpowered"}
    assert claims.drop(untested.index).eval("low <= observed <= high").all()


def test_an_atlas_with_no_embryos_gets_values_but_no_interval_or_verdict(pooled_tables):
    claims = claims_of(pooled_tables)
    for table in (pooled_tables["trends"], pooled_tables["accuracy"], claims):
        assert table.filter(regex="low|high").isna().all(axis=None)
    assert pooled_tables["summary"].query("level == 'time'")["median"].notna().all()
    tested = claims.dropna(subset="observed").set_index("claim")["control"]
    assert set(claims["verdict"]) == {"underpowered"}
    assert {text.partition(":")[0] for text in tested.index} >= {"Fig. 1C", "Methods"}
    assert tested.str.contains("No embryo is recorded").all()
    assert not tested.str.contains("P =").any()
    assert (
        tested.filter(regex="predicts? (cell type|time|domain)")
        .str.contains("held-out cells")
        .tolist()
        == [True] * 4
    )


def test_the_overview_opens_by_saying_that_no_embryo_is_recorded(pooled_tables):
    stages = {"early": ["10hpf"], "middle": ["16hpf"], "late": ["2dpf"]}
    cells, settings = pooled_tables["cells"], tiny_model().settings | {"stages": stages}
    skipped = skipped_analyses([], cells, settings)
    assert skipped["analysis"].str.contains("permuted stage labels").any()
    page = overview("atlas", claims_of(pooled_tables), skipped, cells, simulated=True)
    assert "No embryo is recorded" in page.partition("<table")[0]


def test_the_controls_resample_the_slopes_that_figure_2_draws(pooled_tables):
    drawn, _ = domain_trends(pooled_tables["summary"], significance=0.05, **RESAMPLING)
    drawn = drawn.set_index("domain")["slope"].dropna()
    rows = pooled_tables["trends"].query("statistic == 'slope of domain' and depth == 'sequenced'")
    assert len(drawn) > 1
    assert rows.set_index("name")["value"].dropna().to_dict() == pytest.approx(drawn.to_dict())
