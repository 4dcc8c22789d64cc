from pathlib import Path

import pandas as pd
import pytest

from embryome.errors import InputError
from embryome.inputs.geometry import read_areas, read_contacts
from embryome.lineage.contact_areas import contact_shares
from embryome.lineage.geometry import check_contacts, geometries, whole_embryo

RESOURCES = Path(__file__).parents[3] / "resources"
CONTACTS = read_contacts(RESOURCES / "ascidian_contacts.tsv", symmetric=True)


def named(geometry, pairs):
    return {tuple(geometry.blastomeres[cell] for cell in pair) for pair in pairs}


def test_every_cell_has_one_sister():
    shapes = geometries(CONTACTS, sides=2)
    assert named(shapes[8], shapes[8].sisters) == {("A4.1", "a4.2"), ("B4.1", "b4.2")}
    assert ("a7.9", "a7.10") in named(shapes[64], shapes[64].sisters)
    for stage, shape in shapes.items():
        assert sorted(shape.sisters.ravel()) == list(range(stage // 2))


def test_a_half_embryo_has_no_midline():
    whole, half = (geometries(CONTACTS, sides=sides)[32] for sides in (2, 1))
    assert (len(whole.contacts), len(whole.midline)) == (36, 9)
    assert (len(half.contacts), len(half.midline)) == (36, 0)


def test_positions_follow_the_geometry_and_are_mirrored():
    positions = pd.read_csv(RESOURCES / "ascidian_positions.tsv", sep="\t").query("stage == 64")
    embryo = whole_embryo(positions, copies=2)
    assert tuple(embryo.blastomere) == geometries(CONTACTS, sides=2)[64].blastomeres * 2
    assert (embryo.x[:32].to_numpy() == -embryo.x[32:].to_numpy()).all()


@pytest.mark.parametrize(
    ("row", "stage", "message"),
    [
        (("a", "b", "left"), 4, "Write `same` or `opposite`"),
        (("a", "a", "same"), 2, "joins a cell to itself"),
        (("a", "b", "opposite"), 4, "only joins a cell to its mirror image"),
        (("a", "b", "same"), 2, "set `symmetric: false`"),
    ],
)
def test_impossible_contacts_are_refused(row, stage, message):
    contacts = pd.DataFrame([row], columns=["cell_a", "cell_b", "side"])
    with pytest.raises(InputError, match=message):
        check_contacts(contacts, stage=stage, symmetric=True)


def test_a_share_counts_absent_contacts_and_weighs_embryos_equally(tmp_path):
    rows = ["embryo,timepoint,blastomere,neighbour,area"]
    for embryo, frame, area in [("e1", 1, 30), ("e2", 1, 10), ("e2", 2, 0)]:
        rows += [
            f"{embryo},{frame},small,exterior,{100 - area}",
            f"{embryo},{frame},big,exterior,900",
        ]
        rows += [f"{embryo},{frame},{pair},{area}" for pair in ("small,big", "big,small") if area]
    (tmp_path / "areas.csv").write_text("\n".join(rows))
    areas = read_areas(tmp_path / "areas.csv", symmetric=False)
    assert contact_shares(areas).share.tolist() == pytest.approx([(0.3 + 0.05) / 2])
    with pytest.raises(InputError, match="outer surface"):
        contact_shares(areas[areas.neighbour != "exterior"])
