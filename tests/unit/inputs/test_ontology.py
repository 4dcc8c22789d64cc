import pytest

from embryome.errors import InputError
from embryome.inputs.ontology import (
    biological_processes,
    genes_of_terms,
    read_ontology,
    transcription_factors,
)

OBO = """\
format-version: 1.2

[Term]
id: GO:1
name: development
namespace: biological_process

[Term]
id: GO:2
name: somite development
namespace: biological_process
is_a: GO:1 ! development

[Term]
id: GO:3
name: somitogenesis
namespace: biological_process
alt_id: GO:33
relationship: part_of GO:2 ! somite development

[Term]
id: GO:4
name: regulation of somitogenesis
namespace: biological_process
intersection_of: part_of GO:1 ! only a definition
relationship: regulates GO:3 ! somitogenesis
relationship: has_part GO:2 ! somite development

[Term]
id: GO:5
name: an activity
namespace: molecular_function
relationship: part_of GO:3 ! somitogenesis

[Term]
id: GO:6
name: old
is_obsolete: true

[Typedef]
id: part_of
name: part of
"""


@pytest.fixture
def terms(tmp_path):
    (tmp_path / "go.obo").write_text(OBO)
    return read_ontology(tmp_path / "go.obo")


def gaf(path, *rows):
    lines = ["\t".join(["DB", "id", *row.split(" "), "", "P"]) for row in rows]
    path.write_text("\n".join(["!gaf-version: 2.2", *lines, ""]))
    return path


def test_genes_pass_up_is_a_and_part_of_within_a_namespace(tmp_path, terms):
    rows = [f"g{number} involved_in GO:{number} r IDA" for number in (1, 2, 3, 33, 4, 5, 6)]
    rows += ["denied NOT|involved_in GO:3 r IDA", "unknown involved_in GO:1 r ND"]
    assert terms["GO:2"].name == "somite development"
    assert genes_of_terms(gaf(tmp_path / "go.gaf", *rows), terms) == {
        "GO:1": {"g1", "g2", "g3", "g33"},
        "GO:2": {"g2", "g3", "g33"},
        "GO:3": {"g3", "g33"},
        "GO:4": {"g4"},
        "GO:5": {"g5"},
    }


def test_an_annotation_that_is_cut_short_is_refused(tmp_path, terms):
    path = gaf(tmp_path / "go.gaf", "a involved_in GO:1 r IDA", "b involved_in")
    with pytest.raises(InputError, match="line 3 has too few columns"):
        genes_of_terms(path, terms)


def test_a_library_holds_only_processes_and_the_factors_one_term(tmp_path, terms):
    files = gaf(tmp_path / "go.gaf", "a x GO:2 r IDA", "b x GO:5 r IDA"), tmp_path / "go.obo"
    assert biological_processes(*files) == {
        "development (GO:1)": ["a"],
        "somite development (GO:2)": ["a"],
    }
    assert transcription_factors(*files, term="GO:5") == ["b"]
    with pytest.raises(InputError, match="has no gene in GO:4"):
        transcription_factors(*files, term="GO:4")
