import dataclasses
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from embryome.lineage.geometry import geometries
from embryome.simulate import ascidian
from embryome.simulate.embryos import Design, draw_programmes, simulate_embryos
from embryome.simulate.interactions import precision

CONTACTS = pd.read_csv(Path(__file__).parents[3] / "resources/ascidian_contacts.tsv", sep="\t")
SHAPES = geometries(CONTACTS, sides=2)
DESIGN = Design(
    embryos={4: 3, 8: 3, 16: 3, 32: 20, 64: 2},
    genes=1000,
    zygotic_genes=240,
    reads_per_gene=300,
    mothers=2,
    missing=0.1,
    noise=0.25,
    type_strength=1,
    staging=0.2,
    coupling=1,
    variance_ratio=1.5,
    varying_stages=[32, 64],
    sides=2,
)


def simulate(**changes):
    design = dataclasses.replace(DESIGN, **changes)
    return simulate_embryos(design, SHAPES, rng=np.random.default_rng(0))


@pytest.mark.parametrize("stage", SHAPES)
def test_the_types_cover_each_blastomere_once(stage):
    names = [name for names in ascidian.types_of(ascidian.CELL_TYPES[stage]) for name in names]
    assert sorted(names) == sorted(SHAPES[stage].blastomeres)


def test_zygotic_genes_start_silent_and_markers_mark_their_cells():
    genome, stages = simulate()
    assert stages[4].counts[:, genome.zygotic].max() < 10
    late = stages[32]
    for gene, rows in late.markers.groupby("gene"):
        reads = late.counts[:, genome.names.index(gene)]
        is_marked = late.cells.blastomere.isin(rows.blastomere).to_numpy()
        assert np.median(reads[is_marked]) > 20 * np.median(reads[~is_marked])


def test_the_hidden_programmes_show_in_the_reads():
    stage = simulate(type_strength=0, staging=0)[1][32]
    logs = np.log((stage.counts + 1) / np.median(stage.counts, axis=1, keepdims=True))
    scores = logs @ stage.loadings.T
    for pc in range(len(stage.loadings)):
        assert np.corrcoef(scores[:, pc], stage.cells[f"PC{pc + 1}"])[0, 1] > 0.9


def test_the_programmes_have_the_planted_covariance():
    terms, variances = ascidian.INTERACTIONS[32], np.array(ascidian.PROGRAMME_VARIANCES)
    draws = draw_programmes(20000, SHAPES[32], terms, variances, np.random.default_rng(0))
    whitened = draws.reshape(20000, -1) @ np.linalg.cholesky(
        precision(terms, SHAPES[32], variances)
    )
    assert np.abs(np.cov(whitened.T) - np.eye(160)).max() < 0.05


def test_cells_go_missing_and_half_embryos_have_one_side():
    assert 0.85 < len(simulate()[1][32].cells) / (20 * 32) < 0.95
    cells = simulate(sides=1, missing=0)[1][16].cells
    assert (
        set(cells.groupby("embryo").blastomere.nunique())
        == set(cells.groupby("embryo").size())
        == {8}
    )


def test_a_stage_does_not_depend_on_the_others():
    assert (simulate(embryos={16: 3})[1][16].counts == simulate()[1][16].counts).all()
