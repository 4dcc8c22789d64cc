"""From a model's embeddings to the similarity tables, against every pair taken one by one."""

from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
import torch
from transformers import BertForMaskedLM

from embryome.atlas.similarity.cosines import LEVELS
from embryome.atlas.similarity.gene_cosines import gene_cosines
from embryome.atlas.similarity.gene_similarity import filters_for, gene_similarity
from embryome.model.architecture import Architecture, new_model
from embryome.model.encoder import Encoder
from embryome.model.levels import token_levels
from embryome.model.tokens import FIRST_GENE, Tokens, Vocabulary
from embryome.settings.defaults import dataset_settings
from embryome.store.cosines import read_cosines, write_cosines
from tiny_atlas import tiny_atlas, tiny_model

GENES = ["NA", "001", *(f"g{index}" for index in range(18))]
FILTERS = {"min_embryos": 2, "more_cells_than": 2, "max_pooled_sd": 1, "min_genes": 1}


@pytest.fixture(scope="module")
def atlas():
    rng = np.random.default_rng(0)
    ids = np.array([rng.permutation(20)[:12] + FIRST_GENE for _ in range(240)], np.int32)
    ids[np.arange(12) >= rng.integers(4, 13, (240, 1))] = 0
    order = rng.integers(2, size=240)
    cells = pd.DataFrame(
        {
            "time": np.array(["010", "> 650"])[order],
            "time_order": order,
            "embryo": rng.choice(["NA", "01", "1"], 240),
            "domain": rng.choice(["skin", "NA", None], 240),
            "cell_type": rng.choice(["a", "b"], 240),
        }
    )
    tokens = Tokens(ids, rng.random(240) < 0.9, Vocabulary(GENES, np.ones(20)))
    shape = {"width": 8, "layers": 2, "heads": 2, "feed_forward": 16}
    architecture = Architecture(**dataset_settings("atlas", model=shape)["model"])
    model = new_model(architecture, vocabulary_size=22, max_tokens=12, seed=0)
    return cells, tokens, model.eval()


def cosines_of(atlas, *, memory_gb=1, jobs=1, part=0):
    cells, tokens, model = atlas
    return gene_cosines(Encoder.of(model), tokens, cells, memory_gb=memory_gb, jobs=jobs, part=part)


def through_files(atlas, folder):
    """In more jobs than there are time points, and with too little memory for an embryo."""
    paths = [folder / f"{part}.parquet" for part in range(3)]
    for part, path in enumerate(paths):
        write_cosines(cosines_of(atlas, memory_gb=2e-6, jobs=3, part=part), path)
    return read_cosines(paths, atlas[0])


@pytest.fixture(scope="module")
def brute_force(atlas):
    cells, tokens, model = atlas
    groups = defaultdict(lambda: defaultdict(list))
    for cell in cells[tokens.kept].itertuples():
        ids = tokens.ids[cell.Index, : tokens.lengths[cell.Index]]
        with torch.no_grad():
            layers = model(torch.tensor(ids[None]).long(), output_hidden_states=True).hidden_states
        for gene, vector in zip(tokens.vocabulary.names(ids), layers[-2][0].double(), strict=True):
            for level in LEVELS:
                if pd.notna(name := getattr(cell, level)):
                    groups[level, name, cell.time, gene][cell.embryo].append(vector / vector.norm())

    expected = {}
    for key, embryos in groups.items():
        units = [torch.stack(rows).numpy() for rows in embryos.values() if len(rows) > 1]
        sizes = [len(rows) for rows in units]
        if len(units) >= 2 and np.mean(sizes) > 2:
            pairs = [(rows @ rows.T)[np.triu_indices(len(rows), 1)] for rows in units]
            mean = np.average([cosines.mean() for cosines in pairs], weights=sizes)
            squares = [np.mean((cosines - mean) ** 2) for cosines in pairs]
            expected[key] = [mean, np.sqrt(np.average(squares, weights=sizes))]
    return expected


@pytest.mark.parametrize("in_memory", [True, False])
def test_streamed_similarity_equals_brute_force(atlas, brute_force, tmp_path, caplog, in_memory):
    caplog.set_level("INFO", "embryome")
    cosines = cosines_of(atlas) if in_memory else through_files(atlas, tmp_path)
    tables = gene_similarity(cosines, atlas[0], **FILTERS)._asdict()
    whole = tables["by_time"].assign(level="time", name=tables["by_time"]["time"])
    found = pd.concat([whole[whole["status"] == "kept"], tables["by_group"]])
    found = found.set_index(["level", "name", "time", "gene"])[["similarity", "pooled_sd"]]
    assert sorted(found.index) == sorted(brute_force)
    np.testing.assert_allclose(found.loc[list(brute_force)], list(brute_force.values()), atol=1e-6)

    medians = tables["summary"].set_index(["level", "name", "time"])["median"].sort_index()
    assert medians.tolist() == pytest.approx(found.groupby(level=[0, 1, 2])["similarity"].median())
    assert not caplog.text


def test_filters_that_remove_every_gene_are_reported(atlas, caplog):
    caplog.set_level("INFO", "embryome")
    found = gene_similarity(cosines_of(atlas), atlas[0], **FILTERS | {"max_pooled_sd": 1e-9})
    assert found.summary["median"].isna().all()
    assert "max_pooled_sd 40" in caplog.text


@pytest.mark.parametrize("preset", ["small", "paper"])
def test_the_limit_on_the_sd_follows_the_models_task_unless_it_is_set(preset):
    ranks, molecules = Vocabulary(GENES, np.ones(20)), Vocabulary(GENES, np.ones(20), np.ones(20))
    for given, limits in {None: [0.05, np.inf], 0.3: [0.3, 0.3]}.items():
        options = dataset_settings("atlas", preset=preset, similarity={"max_pooled_sd": given})
        found = [filters_for(options["similarity"], each) for each in (ranks, molecules)]
        assert [filters["max_pooled_sd"] for filters in found] == limits


def test_a_gene_beyond_the_tokens_reads_its_cell_and_does_not_change_it(tmp_path):
    model, cells = tiny_model(), pd.DataFrame({"time": ["t"] * 2, "time_order": 0, "embryo": "e"})
    tokens = model.tokenize(tiny_atlas()[:2])
    (found,) = gene_cosines(model.encoder(), tokens, cells, memory_gb=1, jobs=1)
    model.save(tmp_path / "model")
    stock, units = BertForMaskedLM.from_pretrained(tmp_path / "model").bert, []
    for counts, leading in zip(tokens.counts, tokens.ids, strict=True):
        ids = torch.tensor(counts.indices[None]).long()
        inputs = {
            "attention_mask": torch.tensor(np.isin(counts.indices, leading)[None]),
            "position_ids": torch.tensor(token_levels(counts.data, len(leading))[None]).long(),
            "token_type_ids": 0 * ids,
        }
        hidden = stock(ids, **inputs, output_hidden_states=True).hidden_states[-2][0].detach()
        names = tokens.vocabulary.names(counts.indices)
        units.append(pd.DataFrame(hidden / hidden.norm(dim=1, keepdim=True), names))
    expected = (units[0] * units[1]).dropna().sum(axis=1)
    assert len(expected) > 2 * tokens.ids.shape[1]
    found = found.set_index("gene")["similarity"].dropna()
    assert found.to_dict() == pytest.approx(expected.to_dict(), abs=1e-4)
