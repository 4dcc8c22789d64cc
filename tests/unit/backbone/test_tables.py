import pandas as pd
from hypothesis import example, given
from hypothesis import strategies as st

from embryome.tables import read_table, read_tables, write_table

NAMES = st.text('NAn01.e-$"\t ,é', min_size=1)


@given(st.lists(st.tuples(NAMES, st.floats(allow_nan=False)), min_size=1))
@example([("NA", 0.1), ("001", 1e-300), ("1e3", 2.0), ("True", 3.0)])
def test_names_and_numbers_come_back_exactly(tmp_path_factory, rows):
    path = tmp_path_factory.mktemp("table") / "table.tsv"
    write_table(pd.DataFrame(rows, columns=["gene", "value"]), path)
    assert list(read_table(path).itertuples(index=False, name=None)) == rows


def test_an_empty_table_leaves_the_others_numeric(tmp_path):
    write_table(pd.DataFrame({"value": []}), tmp_path / "a.tsv")
    write_table(pd.DataFrame({"value": [1.5]}), tmp_path / "b.tsv")
    assert read_tables(sorted(tmp_path.iterdir())).value.dtype == float
