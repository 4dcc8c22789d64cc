import pandas as pd
import pytest

from embryome.errors import InputError
from embryome.inputs.checks.lineage import marker_notes, require_stages

RELATIONS = pd.DataFrame({"stage": "4", "cell_a": ["A3"], "cell_b": ["B3"], "relation": "contact"})


def notes(tmp_path, markers, names="4,C1,A3", known="B3"):
    (tmp_path / "markers.csv").write_text(f"stage,gene,blastomere\n{markers}\n")
    (tmp_path / "names.csv").write_text(f"stage,cell_type,blastomere\n{names}\n")
    files = {"markers": tmp_path / "markers.csv", "type_names": tmp_path / "names.csv"}
    cells = pd.DataFrame({"stage": 4, "blastomere": [known, ""]})
    genes = pd.DataFrame(index=["pem", "FoxD"])
    return list(marker_notes([4, 8], RELATIONS, cells, genes, **files))


def test_markers_that_the_counts_lack_are_named(tmp_path):
    assert notes(tmp_path, "4.0,foxd,A3") == []
    (note,) = notes(tmp_path, "4,pem,B3\n4,Tbx6,B3")
    assert "1 of 2 markers" in note
    assert "'Tbx6'" in note


def test_a_wrong_blastomere_is_refused_in_either_table(tmp_path):
    with pytest.raises(InputError, match="no blastomere 'b3'"):
        notes(tmp_path, "4,pem,b3")
    with pytest.raises(InputError, match="A3 is listed twice"):
        notes(tmp_path, "4,pem,B3", names="4,C1,A3\n4,C2,A3")
    with pytest.raises(InputError, match=r"blastomere`: stage 4 has no blastomere 'B5\.2'"):
        notes(tmp_path, "4,pem,B3", known="B5.2")


def test_the_stages_must_fit_the_settings():
    settings = {"reference_stage": 4, "modes": {"stage": None}, "copies": 2}
    assert require_stages([1, 4, 8], settings) == [8]
    with pytest.raises(InputError, match=r"must be one of \[8\]"):
        require_stages([4, 8], settings | {"modes": {"stage": 4}})
    with pytest.raises(InputError, match="Stage 7 is odd"):
        require_stages([7], settings)
