import runpy
from pathlib import Path

import numpy as np
import pandas as pd

from embryome.inputs.geometry import read_areas
from embryome.lineage.contact_areas import contact_shares
from embryome.lineage.geometry import geometries

RESOURCES = Path(__file__).parents[2] / "resources"
POSITIONS = pd.read_csv(RESOURCES / "ascidian_positions.tsv", sep="\t")


def pairs(table):
    rows = table[["cell_a", "cell_b", "side"]].itertuples(index=False)
    return {(*sorted((a, b)), side) for a, b, side in rows}


def test_the_contact_rule_recovers_the_published_graph(shared):
    published = pd.read_csv(shared / "reference/ascidian_contacts.tsv", sep="\t").query(
        "stage == 64"
    )
    areas = read_areas(shared / "data/astec/contacts_64.tsv.gz", symmetric=True)
    found = pairs(contact_shares(areas).query("share >= 0.05"))
    assert set(areas.stage) == {64}
    assert len(found & pairs(published)) >= 85
    assert len(found - pairs(published)) <= 5


def test_the_shipped_positions_are_the_mean_of_the_tracked_embryos(shared):
    cells = pd.read_csv(shared / "data/astec/cells_64.tsv.gz", sep="\t")
    averaged = runpy.run_path(str(RESOURCES / "average_positions.py"))["positions"](cells)
    pd.testing.assert_frame_equal(averaged, POSITIONS, atol=2e-4)


def test_cells_that_touch_lie_closer_than_those_that_do_not(shared):
    contacts = pd.read_csv(shared / "reference/ascidian_contacts.tsv", sep="\t")
    for stage, shape in geometries(contacts, sides=2).items():
        cells = (
            POSITIONS[POSITIONS.stage == stage].set_index("blastomere").loc[list(shape.blastomeres)]
        )
        centres = cells[["x", "y", "z"]].to_numpy()
        distances = np.linalg.norm(centres[:, None] - centres, axis=-1)
        touching = np.eye(len(cells), dtype=bool)
        touching[tuple(shape.contacts.T)] = touching[tuple(shape.contacts.T[::-1])] = True
        assert distances[touching].max() < np.median(distances[~touching])
