"""A stored model is read as it was written, or refused with a plain message."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from embryome.errors import InputError
from embryome.model.architecture import new_model
from embryome.model.tokens import Vocabulary
from embryome.store import pretrained
from embryome.store.pretrained import pretrained_vocabulary
from embryome.store.tokens import write_encoding
from model_settings import architecture

VOCABULARY = Vocabulary(["NA", "001", 'a"b', *"defghijkl"], np.linspace(0.01, 0.5, 12))


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    shape = architecture(width=8, layers=3, heads=2, feed_forward=12)
    new_model(shape, vocabulary_size=14, max_tokens=6, seed=0).save_pretrained(folder)
    write_encoding(folder, VOCABULARY, max_tokens=6)
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "model")


def test_rows_in_any_order_keep_their_tokens_as_a_spreadsheet_saves_them(folder):
    path = folder / "vocabulary.tsv"
    header, *rows = path.read_text().splitlines()
    path.write_text("\r\n".join([header, *sorted(rows), "", ""]), encoding="utf-8-sig")
    found = pretrained_vocabulary(folder)
    assert found.genes == VOCABULARY.genes
    np.testing.assert_array_equal(found.medians, VOCABULARY.medians)


@pytest.mark.parametrize(
    ("line", "new", "message"),
    [
        (4, "", "token 5 has no row"),
        (12, "", "has 11 genes, and the model 12"),
        (13, "14\tz\t0.1", "has 13 genes, and the model 12"),
        (13, "5\td\t0.1", "token 5 has more than one row"),
        (4, "5\te\t0.1", "the gene e has more than one token"),
        (4, "5\t\t0.1", "token 5 has no gene"),
        (4, "5\td", "is not a token, a gene and its numbers"),
        (4, "5\td\t0,1", "is not a token, a gene and its numbers"),
        *((4, f"5\td\t{bad}", "the median of d") for bad in ("0", "-0.1", "nan", "inf", "7")),
        (0, "token,gene,median", "no tab-separated column `token`"),
    ],
)
def test_a_changed_vocabulary_is_refused(folder, line, new, message):
    path = folder / "vocabulary.tsv"
    lines = path.read_text().split("\n")
    lines[line] = new
    path.write_text("\n".join(lines))
    with pytest.raises(InputError, match=rf"vocabulary\.tsv.*{message}"):
        pretrained_vocabulary(folder)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("config.json", {"vocab_size": 15}, r"should be \[15, 8\], not \[14, 8\]"),
        ("config.json", {"num_hidden_layers": 2}, "layer.2.* should be absent"),
        ("config.json", {"num_hidden_layers": 4}, "layer.3.* not absent"),
        ("config.json", {"num_attention_heads": 3}, "not a multiple"),
        ("config.json", {"hidden_size": None}, "`hidden_size` is not"),
        ("config.json", {"hidden_act": "relu"}, "`hidden_act` is relu"),
        ("config.json", {"position_ids_are_count_levels": True}, "format_version does not fit"),
        ("embryome.json", {"format_version": 2}, "no tab-separated column `weight`"),
        ("embryome.json", {"max_tokens": 9}, "max_tokens is 9, and the model has 6"),
        ("embryome.json", {"max_tokens": "six"}, "not a whole number"),
    ],
)
def test_a_description_that_does_not_fit_the_weights_is_refused(folder, name, change, message):
    (folder / name).write_text(json.dumps(json.loads((folder / name).read_text()) | change))
    with pytest.raises(InputError, match=message):
        pretrained_vocabulary(folder)


@pytest.mark.parametrize(
    "name", ["config.json", "embryome.json", "model.safetensors", "vocabulary.tsv"]
)
def test_a_file_that_is_cut_short_overwritten_or_missing_is_named(folder, name):
    whole = (folder / name).read_bytes()
    for content in (whole[: len(whole) * 3 // 4], whole[:20], b"", b"[1]", b"\xff" * 99, None):
        (folder / name).unlink()
        if content is not None:
            (folder / name).write_bytes(content)
        with pytest.raises(InputError, match=name):
            pretrained_vocabulary(folder)


@pytest.mark.parametrize("weight", [0, -0.1, np.nan, np.inf, 7])
def test_an_impossible_weight_is_refused(folder, weight):
    write_encoding(folder, replace(VOCABULARY, weights=np.full(12, weight)), max_tokens=6)
    with pytest.raises(InputError, match=r"vocabulary\.tsv.*the weight of NA"):
        pretrained_vocabulary(folder)


def test_the_check_loads_no_model_library():
    code = f"import sys, {pretrained.__name__}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "transformers", "safetensors"} & {*loaded}
