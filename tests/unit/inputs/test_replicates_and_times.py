"""Which cells are one replicate, and in what order the time points come."""

from itertools import product

import pandas as pd
import pytest

from embryome.errors import InputError
from embryome.inputs.atlas_cells import cell_notes, cell_table, read_annotations
from embryome.inputs.times import stages_in_order
from embryome.replicates import NOT_RECORDED, joined_names

SHEET = "cell,time,fish\na,1h,1\nb,1h,2\nc,2h,1\nd,2h,1\n"


def described(folder, sheet, embryo):
    (folder / "cells.csv").write_text(sheet)
    columns = {"cell": "cell", "time": "time", "embryo": embryo}
    columns |= dict.fromkeys(["domain", "cell_type", "batch"])
    (folder / "counts.csv").write_text("gene,a,b,c,d\n")
    files = {"counts": folder / "counts.csv", "sheet": folder / "cells.csv"}
    cells = cell_table(read_annotations(pd.Index(list("abcd")), columns, **files), {})
    return cells["embryo"].tolist(), " ".join(cell_notes(cells))


def test_a_name_that_recurs_is_one_replicate_and_is_pointed_out(tmp_path):
    names, notes = described(tmp_path, SHEET, "fish")
    assert names == ["1", "2", "1", "1"]
    assert "1 of the 2 embryo names recur over time points: '1'." in notes


def test_several_columns_name_an_embryo_together(tmp_path):
    names, notes = described(tmp_path, SHEET, ["time", "fish"])
    assert names == ["1h/1", "1h/2", "2h/1", "2h/1"]
    assert "recur" not in notes
    with pytest.raises(InputError, match="'fish' is missing for 1 cells: 'b'"):
        described(tmp_path, SHEET.replace("1h,2", "1h,"), ["time", "fish"])


def test_different_combinations_never_share_a_name():
    values = ["".join(letters) for n in (1, 2) for letters in product("/\\a", repeat=n)]
    rows = pd.DataFrame(product(values, repeat=3))
    assert joined_names([rows[column] for column in rows]).is_unique


def test_the_column_embryo_is_the_default_but_not_required(tmp_path):
    with_default = SHEET.replace("fish", "embryo")
    assert described(tmp_path, with_default, None)[0] == ["1", "2", "1", "1"]
    for sheet, embryo in ((SHEET, None), (with_default, [])):
        names, notes = described(tmp_path, sheet, embryo)
        assert set(names) == {NOT_RECORDED}
        assert "4 cells, at 1h, 2h. No embryo is recorded" in notes
    with pytest.raises(InputError, match="no column 'embryo'"):
        described(tmp_path, SHEET, "embryo")


def ordered(stages, present=None):
    present = present or sorted(time for listed in stages.values() for time in listed)
    cells = cell_table(pd.DataFrame({"embryo": present, "time": present}), stages_in_order(stages))
    assert cells.sort_values("time_order")["stage_order"].dropna().is_monotonic_increasing
    return cells.sort_values("time_order")["time"].tolist(), " ".join(cell_notes(cells))


@pytest.mark.parametrize(
    ("stages", "is_doubted"),
    [
        ({"early": ["E8_25"], "middle": ["E8_5"], "late": ["E8_75"]}, False),
        ({"early": ["E8_25"], "late": ["E8_5", "E8_75"]}, False),
        ({"all": ["E8_25", "E8_5", "E8_75"]}, False),
        ({"one": ["3dpf"], "two": ["1dph"]}, False),
        ({"one": ["shield", "10hpf"], "two": ["bud", "2dpf"]}, False),
        ({"early": ["128", "512"], "middle": ["50"], "late": ["75"]}, True),
        ({"1_early": ["T-10", "T-8"], "2_late": ["T-2"]}, True),
    ],
)
def test_a_guess_never_overrides_the_order_written(stages, is_doubted):
    found, notes = ordered(stages)
    assert found == [time for listed in stages.values() for time in listed]
    assert ("suggest" in notes) == is_doubted


@pytest.mark.parametrize(
    ("stages", "message"),
    [
        ({"early": ["E7"], "late": ["E10"], "middle": ["E8.5"]}, "suggest early, middle, late"),
        ({"early": ["bud"], "late": ["2dpf"], "middle": ["24hpf"]}, "'2dpf' is listed before"),
    ],
)
def test_stages_that_a_tool_may_have_sorted_are_refused(stages, message):
    with pytest.raises(ValueError, match=message):
        stages_in_order(stages)


@pytest.mark.parametrize("present", [["E8_25", "E8_5"], ["3dpf", "1dph"], ["1-2", "1:2"]])
def test_with_no_stages_an_order_in_doubt_is_refused(present):
    with pytest.raises(InputError, match="do not tell their order"):
        ordered({}, present)


@pytest.mark.parametrize(
    "pair",
    [("24hpf", "24 hpf"), ("24hpf", "1dpf"), ("10", "10.0"), ("E8.5", "e8.50"), ("bud", "Bud")],
)
def test_two_spellings_of_a_time_point_are_refused(pair):
    for stages in ({}, {"one": [pair[0], "shield"]}, {"one": [*pair, "shield"]}):
        with pytest.raises(InputError, match="in several ways: {!r} and {!r}".format(*pair)):
            ordered(stages, [*pair, "shield"])
