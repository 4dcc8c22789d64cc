import numpy as np
import pandas as pd
import pytest
from sklearn.manifold import trustworthiness
from sklearn.neighbors import NearestNeighbors

from embryome.atlas.similarity import umap as layout


def umap_of(embeddings):
    rng = np.random.default_rng(0)
    return layout.umap_coordinates(embeddings, neighbours=15, min_dist=0.5, rng=rng)


def test_neighbours_are_exact_in_any_block_size(monkeypatch):
    monkeypatch.setattr(layout, "BLOCK_ENTRIES", 500)
    units = np.random.default_rng(0).normal(size=(80, 5))
    units /= np.linalg.norm(units, axis=1, keepdims=True)
    neighbours, distances = layout.nearest_neighbours(units, 6)
    expected = NearestNeighbors(n_neighbors=6, metric="cosine").fit(units).kneighbors()
    assert np.sort(distances) == pytest.approx(expected[0])
    assert (neighbours == np.sort(expected[1])).all()


def test_the_layout_keeps_neighbourhoods_under_a_large_shared_mean():
    rng = np.random.default_rng(0)
    cells = 3 * rng.normal(size=(6, 20))[np.arange(300) % 6] + rng.normal(size=(300, 20))
    points = umap_of(cells + 1000)
    assert trustworthiness(cells, points, n_neighbors=15) > 0.95
    assert (points == umap_of(cells + 1000)).all()


@pytest.mark.parametrize("cells", [np.eye(3), np.ones((20, 4)), np.repeat(np.eye(3), 20, axis=0)])
def test_few_or_identical_cells_get_coordinates(cells):
    assert np.isfinite(umap_of(cells)).all()


def test_a_large_atlas_is_sampled_and_each_cell_keeps_its_label():
    cells = pd.DataFrame({"side": np.arange(200) % 2})
    embeddings = np.random.default_rng(0).normal(20 * cells[["side"]], 1, (200, 5))
    found = layout.umap(embeddings, cells, max_cells=80, neighbours=10, min_dist=0.5, seed=0)
    assert (len(found), found.index.is_unique) == (80, True)
    nearest = NearestNeighbors(n_neighbors=1).fit(found[["umap_1", "umap_2"]]).kneighbors()[1]
    assert found["side"].iloc[nearest[:, 0]].tolist() == found["side"].tolist()
