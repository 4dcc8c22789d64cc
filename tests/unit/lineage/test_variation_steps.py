"""The steps from expression to modes, on the kinds of embryo that the example lacks."""

import importlib
import io

import anndata
import numpy as np
import pandas as pd
import pytest

from embryome.errors import InputError
from embryome.steps.job import Files, Job
from embryome.tables import read_table, write_table

SETTINGS = {
    "seed": 0,
    "copies": 1,
    "sides": 1,
    "components": {"permutations": 20, "most": 2, "count": None},
    "shuffles": {"count": 19, "replicates": 39, "alpha": 0.05},
    "covariances": {"draws": 6},
    "sparse": {
        "penalties": 3,
        "terms_at_weakest": 6,
        "draws_per_batch": 6,
        "twin_cosine": 0.99,
        "eta": 0.9,
        "largest_model": 3,
    },
    "modes": {"count": 2},
    "held_out": {"folds": 4, "draws": 2},
    "power": {"datasets": 3, "searches": 1, "draws": 2, "variances": None},
}
# A chain of four cells, with names that a careless reader would take for numbers or gaps.
PLACEMENT = pd.DataFrame(
    {"blastomere": ["001", "NA", "x", "y"], "cell_type": ["C1", "C2", "C3", "C3"]}
)
CHAIN = pd.DataFrame(
    {"cell_a": ["001", "NA", "x"], "cell_b": ["NA", "x", "y"], "relation": "contact"}
)
ARRAYS = {"zygotic": "npz", "maternal": "npz", "fits": "npz", "model": "npz", "draws": "npy"}


class Stage:
    """Half embryos in which the first two cells share the first of two programmes, if `coupled`."""

    def __init__(self, folder, *, embryos, coupled, placed=True):
        rng = np.random.default_rng(1)
        programmes = rng.normal(size=(embryos, 4, 2)) * [3, 2]
        programmes[:, 1, 0] += coupled * (0.9 * programmes[:, 0, 0] - 0.6 * programmes[:, 1, 0])
        mean = np.repeat(programmes, 6, axis=2) / 6**0.5 + rng.normal(0, 0.3, (embryos, 4, 12))
        mean += rng.normal(0, 6, (embryos, 1, 1)) * np.resize([1, -1], 12)  # staging time
        mean = mean.reshape(-1, 12)
        cells = pd.DataFrame({"cell": [f"c{number}" for number in range(len(mean))]}).assign(
            embryo=np.repeat(np.arange(embryos), 4), cell_type=np.tile(PLACEMENT.cell_type, embryos)
        )
        genes = [f"g{number}" for number in range(12)]
        self.wildcards = {}
        self.folder, self.files = folder, {"expression": str(folder / "expression.h5ad")}
        anndata.AnnData(
            mean,
            obs=pd.DataFrame(index=pd.Index(cells.cell.tolist(), dtype=object)),
            var=pd.DataFrame(index=pd.Index(genes, dtype=object)),
            layers={"error": np.full_like(mean, 0.05)},
        ).write_h5ad(self.files["expression"])
        classes = {"gene": genes, "analysed": True, "maternal": False, "exploratory": False}
        tables = {"cell_types": cells[::-1], "gene_classes": pd.DataFrame(classes)}
        tables["positions"] = pd.DataFrame(columns=["blastomere", "side", "x", "y", "z"])
        if placed:
            tables |= {"geometry": CHAIN, "placement": PLACEMENT}
        for name, table in tables.items():
            self.files[name] = str(folder / f"{name}.tsv")
            write_table(table, self.files[name])

    def run(self, step, outputs, *, batch=0, **sections):
        paths = {
            n: str(self.folder / f"{step}_{batch}_{n}.{ARRAYS.get(n, 'tsv')}")
            for n in outputs.split()
        }
        settings = SETTINGS | {key: SETTINGS[key] | value for key, value in sections.items()}
        wildcards = {"stage": "8", "origin": "", "batch": str(batch)} | self.wildcards
        job = Job(step, Files(self.files), Files(paths), wildcards, settings, console=io.StringIO())
        importlib.import_module(f"embryome.steps.lineage.{step}").run(job)
        self.files = self.files | paths
        return self

    def tested(self):
        self.run("components", "zygotic maternal summary spectra loadings times")
        return self.run("shuffle_tests", "tests nulls signal")

    def fitted(self):
        self.run("covariance_draws", "draws")
        return self.run("hypotheses", "scores covariances matrices")

    def searched(self, **sparse):
        self.run("penalty_grid", "penalties").run("penalised_fits", "fits")
        self.run("sparse_model", "model summary ranking growth", sparse=sparse)
        return self.run("collective_modes", "edges shares patterns genes overlaps")

    def __getitem__(self, name):
        return read_table(self.files[name], text=["caveat"])

    def figure_text(self, module, tables):
        draw = importlib.import_module(f"embryome.figures.{module}").draw
        figure = draw(**{name: self[name] for name in tables.split()})
        texts = figure.findobj(lambda artist: hasattr(artist, "get_text"))
        return " ".join(" ".join(text.get_text() for text in texts).split())


MODE_TABLES = "summary ranking growth edges shares patterns genes overlaps positions"


def test_a_planted_contact_is_found_and_named_in_half_embryos(tmp_path):
    stage = Stage(tmp_path, embryos=150, coupled=True).tested().fitted().searched(eta=0.99)
    assert stage["signal"].signal.item()
    assert stage["signal"].caveat.isna().item()
    assert stage["scores"].hypothesis.tolist() == ["none", "embryo-wide", "neighbour"]
    assert "001 PC1 with NA PC1" in stage["ranking"].query("in_model").term.tolist()
    first = stage["patterns"].query("mode == 1 and pc == 1").set_index("blastomere").value
    np.testing.assert_allclose(first[["001", "NA"]], 0.5**0.5, atol=0.06)
    assert set(stage["genes"].query("mode == 1").gene[:6]) == {f"g{n}" for n in range(6)}
    assert "The smallest model with η > 0.99" in stage.figure_text("modes", MODE_TABLES)


def test_batches_of_any_size_give_the_same_fits(tmp_path):
    stage = (
        Stage(tmp_path, embryos=12, coupled=True).tested().fitted().run("penalty_grid", "penalties")
    )

    def fits(size, batch):
        stage.run("penalised_fits", "fits", batch=batch, sparse={"draws_per_batch": size})
        with np.load(stage.files["fits"]) as saved:
            return saved["values"]

    np.testing.assert_array_equal(np.concatenate([fits(4, 0), fits(4, 1)]), fits(6, 0))


@pytest.mark.parametrize(
    ("eta", "statement"),
    [(0.5, "No interaction is needed"), (0.99999, "No model of up to 3 terms")],
)
def test_fits_to_a_stage_with_no_signal_say_that_they_are_not_findings(tmp_path, eta, statement):
    stage = Stage(tmp_path, embryos=20, coupled=False).tested().fitted().searched(eta=eta)
    assert not stage["signal"].signal.item()
    for table in ("scores", "ranking", "summary", "shares"):
        assert stage[table].caveat.str.contains("not findings").all()
    text = stage.figure_text("modes", MODE_TABLES)
    assert "not findings" in text
    assert statement in text


def test_without_positions_the_embryo_wide_model_is_still_fitted(tmp_path):
    stage = Stage(tmp_path, embryos=30, coupled=True, placed=False).tested().fitted()
    etas = stage["scores"].set_index("hypothesis").eta
    assert etas.index.tolist() == ["none", "embryo-wide"]
    assert etas["embryo-wide"] > etas["none"]
    assert "No neighbour model" in stage.figure_text("hypotheses", "scores covariances")
    assert "The embryo-wide model" in stage.figure_text(
        "model_structure", "scores covariances matrices"
    )


def test_too_few_embryos_is_a_result(tmp_path):
    stage = Stage(tmp_path, embryos=2, coupled=True).tested()
    assert stage["signal"].pcs.item() == 0
    assert "too few embryos" in stage.figure_text("variation", "summary spectra tests nulls signal")
    with pytest.raises(InputError, match="no variation to model"):
        stage.fitted()


def test_a_planted_contact_explains_held_out_embryos(tmp_path):
    stage = Stage(tmp_path, embryos=150, coupled=True).tested().fitted().searched(eta=0.99)
    stage.run("held_out_hypotheses", "held_out estimates")
    etas = stage["held_out"].set_index("model").eta_held_out
    assert etas["neighbour"] > etas["none"]
    stage.run("held_out_sparse", "held_out estimates", sparse={"eta": 0.99})
    assert stage["held_out"].eta_held_out.iloc[0] == pytest.approx(etas["none"])
    assert stage["held_out"].eta_between_held_out.iloc[-1] > 0.7
    share = stage["estimates"].set_index("subject").loc["first 1"]
    assert share.chance < share.low < stage["shares"].share.iloc[0] < share.high


@pytest.mark.parametrize("embryos", [3, 4])
def test_the_fewest_embryos_get_intervals_or_blanks(tmp_path, embryos):
    stage = Stage(tmp_path, embryos=embryos, coupled=True).tested()
    assert stage.run("signal_sizes", "estimates")["estimates"].low.notna().any() == (embryos == 4)
    stage.fitted().searched().run("held_out_sparse", "held_out estimates")
    stage.run("held_out_hypotheses", "held_out estimates")
    assert stage["estimates"].low.notna().all() == (embryos == 4)
    assert ("Too few embryos" in stage.figure_text("held_out", "held_out")) == (embryos == 3)


@pytest.mark.parametrize(("eta", "text"), [(0.99, "recall"), (0.1, "no interactions to find")])
def test_power_is_drawn_for_a_model_with_or_without_terms(tmp_path, eta, text):
    stage = Stage(tmp_path, embryos=150, coupled=True).tested().fitted().searched(eta=eta)
    stage.wildcards = {"embryos": "100"}
    stage.run("power", "tests recalls", shuffles={"replicates": 99})
    across = stage["tests"].query("reference == 'calibrated' and test == 'across embryos'")
    assert (across.set_index("truth").rejected["model"] == 3) == (eta == 0.99)
    assert text in stage.figure_text("power", "tests recalls")
