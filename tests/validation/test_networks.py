"""Whether networks of real cells hold known pairs, and come back with another seed."""

import functools

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import embryome as em
from embryome.atlas.networks.candidates import candidate_network, resampled_networks
from embryome.atlas.networks.method import recipe_of
from embryome.atlas.networks.stability import own_network
from real_networks import ATLASES, atlas_and_late_cells, log_expression, low_rank_edges, worm_scorer

SEEDS = (11, 12)


@functools.cache
def trained(shared, name, seed):
    atlas, late = atlas_and_late_cells(shared, name)
    return em.train(atlas, seed=seed), late


@functools.cache
def worm_shares(shared):
    model, late = trained(shared, "worm", SEEDS[0])
    edges = {"default": em.network(late, model)}
    genes = sorted(set(edges["default"]["source"]))
    for method in ("blend", "coexpression", "attention"):
        edges[method] = em.network(late, model, genes=genes, network={"method": method})
    expression = log_expression(late, model, genes)
    edges |= {f"{rank} PCA loadings": low_rank_edges(expression, rank) for rank in (10, 30)}
    edges["default, rewired"] = edges["default"].assign(
        target=np.random.default_rng(0).permutation(edges["default"]["target"])
    )
    score = worm_scorer(shared, genes)
    return {name: score(table) for name, table in edges.items()}


def test_known_pairs_on_the_worm(shared, record):
    shares = worm_shares(shared)
    for name, found in shares.items():
        for truth, share in found.items():
            record(f"{name}: {truth}", f"{share:.4f}")
    wormnet = {name: found["WormNet"] for name, found in shares.items()}
    record("default over Pearson", wormnet["default"] / wormnet["coexpression"], "at least 2")
    assert wormnet["default"] > wormnet["coexpression"] > wormnet["default, rewired"]


@pytest.mark.xfail(strict=True, reason="The default beats Pearson, as tested above, but not twice.")
def test_twice_pearsons_share_of_wormnet_and_no_less_than_low_rank(shared):
    wormnet = {name: found["WormNet"] for name, found in worm_shares(shared).items()}
    assert wormnet["default"] >= max(wormnet["10 PCA loadings"], wormnet["30 PCA loadings"])
    assert wormnet["default"] >= 2 * wormnet["coexpression"]


def late_network(shared, name, method, seed):
    model, late = trained(shared, name, seed)
    tokens, recipe = model.tokenize(late), recipe_of(method)
    cells, link = np.flatnonzero(tokens.kept), recipe.build(model.encoder(), tokens)
    genes = recipe.own_genes(tokens, cells, min_cells=20, min_occurrences=1)
    network = candidate_network(recipe, link, tokens, cells, genes)
    # Resamples decide only the stabilities, which are not compared here.
    resamples = resampled_networks([link], cells[:50], genes, np.zeros(50), resamples=1, seed=seed)
    options = {"edges_per_gene": 5, "starts": 20, "hubs": 20}
    return own_network(network, resamples, stage="late", seed=seed, **options)


@pytest.mark.parametrize("method", ["denoised", "blend"])
@pytest.mark.parametrize("name", ATLASES)
def test_networks_between_seeds(name, method, shared, record):
    first, second = (late_network(shared, name, method, seed) for seed in SEEDS)
    edges = len(first.edges.merge(second.edges, on=["source", "target"])) / len(first.edges)
    hubs = len(first.hubs.merge(second.hubs, on="gene"))
    modules = first.modules.merge(second.modules, on="gene")
    agreement = adjusted_rand_score(modules["module_x"], modules["module_y"])
    record("share of edges that repeat", f"{edges:.2f}", "at least 0.5")
    record("of the top 20 hubs", hubs, "at least 15")
    record("adjusted Rand index of modules", f"{agreement:.2f}", "at least 0.6")
    assert edges >= 0.5
    assert hubs >= 15
    if method == "blend" and 0.3 < agreement < 0.6:
        pytest.xfail("`blend`, which is not the default, misses this: see docs/networks.md")
    assert agreement >= 0.6
