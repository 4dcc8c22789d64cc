import anndata as ad
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from embryome.simulate import atlas as simulator
from embryome.store.h5ad import write_in_blocks
from simulated_atlases import DESIGN, counts_of, make_atlas


def log_expression(atlas):
    counts = counts_of(atlas).toarray()
    return np.log1p(1e4 * counts / counts.sum(axis=1, keepdims=True))


@given(st.lists(st.integers(0, 500), min_size=1, max_size=30).filter(any), st.integers(0, 9999))
def test_apportioning_keeps_the_total_and_the_shares(weights, total):
    weights = np.array(weights, float)
    counts = simulator.apportion(weights, total)
    assert counts.sum() == total
    assert np.abs(counts - total * weights / weights.sum()).max() < 1


def test_full_imbalance_gives_zebrahubs_cell_counts():
    cells = make_atlas(cells=120_444, cell_imbalance=1, cell_types=154).cells
    sizes = cells.groupby(["embryo", "domain"], observed=False).size().unstack()
    assert (sizes.to_numpy() == DESIGN.iloc[:, 2:].to_numpy()).all()


@pytest.mark.parametrize(("imbalance", "ratio"), [(0, 1), (1, 0.15)])
def test_depth_imbalance(imbalance, ratio):
    atlas = make_atlas(cells=2000, genes=200, depth_imbalance=imbalance)
    totals = counts_of(atlas).sum(axis=1).A1
    shallow = atlas.cells["time"].isin(simulator.SHALLOW)
    assert np.median(totals[shallow]) / np.median(totals[~shallow]) == pytest.approx(ratio, rel=0.1)


@pytest.mark.parametrize("hourglass", [0, 1])
def test_modules_tighten_at_the_waist_only_with_an_hourglass(hourglass):
    atlas = make_atlas(cells=2000, genes=600, hourglass=hourglass, depth_imbalance=0)
    members, module = atlas.members("module")
    expression = log_expression(atlas)[:, members]
    same = (module[:, None] == module) & ~np.eye(len(module), dtype=bool)
    waist = atlas.cells["time"].isin(simulator.WAIST).to_numpy()
    inside, outside = (np.corrcoef(expression[cells].T)[same].mean() for cells in (waist, ~waist))
    assert inside > 2 * outside if hourglass else inside == pytest.approx(outside, abs=0.04)


def test_cells_of_a_rising_domain_grow_alike_and_those_of_a_falling_one_apart():
    atlas = make_atlas(cells=3000, genes=300, cell_imbalance=0, depth_imbalance=0)
    expression = log_expression(atlas)[:, atlas.members("housekeeping")[0]]
    cells = atlas.cells[~atlas.cells["damaged"]]
    for domain, direction in atlas.trends.query("direction != 0").itertuples(index=False):
        first, last = (
            expression[cells.index[(cells["domain"] == domain) & (cells["time"] == time)]]
            for time in ("10hpf", "10dpf")
        )
        assert np.sign(first.var(axis=0).mean() - last.var(axis=0).mean()) == direction


def test_the_file_holds_the_same_counts_when_written_in_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(simulator, "BLOCK_ENTRIES", 15_000)
    atlas, path = make_atlas(cells=200, genes=200), tmp_path / "atlas.h5ad"
    write_in_blocks(path, obs=atlas.obs, var=atlas.var, blocks=atlas.blocks(), dtype="f4")
    written = ad.read_h5ad(path)
    assert (counts_of(make_atlas(cells=200, genes=200)) != written.X).nnz == 0
    assert written.var_names.is_unique
    assert list(written.obs) == ["timepoint", "fish", "domain", "cell_type"]
