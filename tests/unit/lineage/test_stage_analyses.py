"""From expression to modes, on the kinds of embryo that the example lacks."""

import importlib

import anndata
import numpy as np
import pandas as pd
import pytest

from embryome.errors import InputError
from embryome.figures.hypotheses import leader
from embryome.lineage.modes.draws import covariance_draws, fit_draws, search_penalties
from embryome.lineage.modes.held_out_sparse import held_out_sparse
from embryome.lineage.modes.hypotheses import fit_hypotheses, held_out_hypotheses
from embryome.lineage.modes.mode_tables import describe_modes
from embryome.lineage.modes.placement import stage_layout
from embryome.lineage.modes.power import Truth, power_tables
from embryome.lineage.modes.sparse import sparse_search
from embryome.lineage.types.typed_cells import TypedCells
from embryome.lineage.variation.components import find_components
from embryome.lineage.variation.effect_sizes import signal_sizes
from embryome.lineage.variation.signal import judge_signal
from embryome.maxent.model import Model
from embryome.store.stage_tables import write_named
from embryome.tables import read_table

RUN = {"stage": 8, "seed": 0}
COMPONENTS = {"permutations": 20, "most": 2, "count": None, "remove_common_shift": True}
SHUFFLES = {"count": 19, "replicates": 39, "alpha": 0.05}
SPARSE = {"penalties": 3, "terms_at_weakest": 6, "twin_cosine": 0.99, "largest_model": 3}
HELD_OUT = {"folds": 4, "draws": 2}
# A chain of four cells, with names that a careless reader would take for numbers or gaps.
PLACEMENT = pd.DataFrame(
    {"blastomere": ["001", "NA", "x", "y"], "cell_type": ["C1", "C2", "C3", "C3"]}
)
CHAIN = pd.DataFrame(
    {"cell_a": ["001", "NA", "x"], "cell_b": ["NA", "x", "y"], "relation": "contact"}
)
POSITIONS = pd.DataFrame(columns=["blastomere", "side", "x", "y", "z"])


@pytest.mark.parametrize("is_removed", [True, False])
def test_maternal_genes_that_only_give_way_to_others_have_no_component(is_removed):
    rng, genes = np.random.default_rng(0), [f"g{number}" for number in range(30)]
    mean = rng.normal(0, 0.3, (48, 30)) + rng.normal(0, 0.3, (48, 1))
    cells = pd.DataFrame({"cell": [f"c{number}" for number in range(48)]}).assign(
        embryo=np.repeat(np.arange(12), 4), cell_type="C1"
    )
    expression = anndata.AnnData(mean, layers={"error": np.full_like(mean, 0.05)})
    expression.obs_names, expression.var_names = cells.cell.tolist(), genes
    classes = {"gene": genes, "analysed": False, "maternal": True, "exploratory": False}
    settings = COMPONENTS | {"remove_common_shift": is_removed}
    _, tables = find_components(
        TypedCells.of(expression, cells),
        pd.DataFrame(classes),
        pools={},
        components=settings,
        **RUN,
    )
    assert tables["summary"].above_null.tolist() == [0, not is_removed]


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
        expression = anndata.AnnData(mean, layers={"error": np.full_like(mean, 0.05)})
        expression.obs_names = cells.cell.tolist()
        expression.var_names = genes = [f"g{number}" for number in range(12)]
        classes = {"gene": genes, "analysed": True, "maternal": False, "exploratory": False}
        self.folder, self.shape = folder, (CHAIN, PLACEMENT) if placed else (None, None)

        typed = TypedCells.of(expression, cells[::-1])
        self.classes, tables = find_components(
            typed, pd.DataFrame(classes), pools={}, components=COMPONENTS, **RUN
        )
        tables |= judge_signal(self.classes, tables["summary"], shuffles=SHUFFLES, **RUN)
        self.caveat, self.expression = (
            tables["signal"].caveat.item(),
            self.classes["zygotic"].expression,
        )
        self.save(tables | {"positions": POSITIONS})

    def save(self, tables):
        """Figures are drawn from saved tables, so the tests read them back too."""
        write_named(tables, {name: self.folder / f"{name}.tsv" for name in tables}, stage=8)
        return self

    def __getitem__(self, name):
        return read_table(self.folder / f"{name}.tsv", text=["caveat"])

    def fitted(self, draws=6):
        self.draws = covariance_draws(self.expression, draws=draws, **RUN)
        self.named = stage_layout(self.classes["zygotic"], *self.shape, copies=1)
        return self.save(fit_hypotheses(self.named, self.draws, caveat=self.caveat))

    def searched(self, eta=0.9):
        self.sparse = SPARSE | {"eta": eta}
        self.model, tables = sparse_search(
            self.named, self.draws, sparse=self.sparse, caveat=self.caveat
        )
        return self.save(tables)

    def with_modes(self):
        settings = {"count": 2, "folds": 4, "alpha": 0.05, "sides": 1, "caveat": self.caveat}
        zygotic = self.classes["zygotic"]
        return self.save(describe_modes(self.named, zygotic, POSITIONS, **settings, **RUN))

    def penalties(self):
        return search_penalties(self.named.layout, self.draws, sparse=SPARSE)

    def held_out_hypotheses(self):
        found = self.named, self.classes["zygotic"], self["scores"]
        tables = held_out_hypotheses(*found, folds=HELD_OUT["folds"], **RUN)
        return self.save(tables | {"gains": tables["estimates"]})

    def held_out_sparse(self):
        tables = {"growth": self["growth"], "positions": POSITIONS}
        tables["penalties"] = pd.DataFrame({"penalty": self.penalties()})
        settings = {"held_out": HELD_OUT, "sparse": self.sparse, "sides": 1}
        found = self.model, self.named, self.expression
        return self.save(held_out_sparse(*found, **tables, **settings, caveat=self.caveat, **RUN))

    def figure_text(self, module, tables):
        draw = importlib.import_module(f"embryome.figures.{module}").draw
        figure = draw(**{name: self[name] for name in tables.split()})
        texts = figure.findobj(lambda artist: hasattr(artist, "get_text"))
        return " ".join(" ".join(text.get_text() for text in texts).split())


MODE_TABLES = "summary ranking growth edges shares patterns genes overlaps sides positions"
HYPOTHESIS_TABLES = "scores covariances likelihoods gains"


def test_a_planted_contact_is_found_and_named_in_half_embryos(tmp_path):
    # The mean of a few draws is noisy enough to let a second, false term into the model.
    stage = Stage(tmp_path, embryos=400, coupled=True).fitted(draws=100).searched(eta=0.99)
    stage.with_modes()
    assert stage["signal"].signal.item()
    assert stage["signal"].caveat.isna().item()
    assert stage["scores"].hypothesis.tolist() == ["none", "embryo-wide", "neighbour"]
    assert "001 PC1 with NA PC1" in stage["ranking"].query("in_model").term.tolist()
    first = stage["patterns"].query("mode == 1 and pc == 1").set_index("blastomere").value
    np.testing.assert_allclose(first[["001", "NA"]], 0.5**0.5, atol=0.06)
    assert set(stage["genes"].query("mode == 1").gene[:6]) == {f"g{n}" for n in range(6)}
    share = stage["shares"].iloc[0]
    assert stage["estimates"].chance.iloc[0] < share.low < share.share < share.high
    assert share.stands_out
    assert "The smallest model with η > 0.99" in stage.figure_text("modes", MODE_TABLES)


def test_batches_of_any_size_give_the_same_fits(tmp_path):
    stage = Stage(tmp_path, embryos=12, coupled=True).fitted()
    problem = Model.with_candidates(stage.named.layout), stage.draws, stage.penalties()
    batches = [fit_draws(*problem, batch=slice(first, first + 4)).values for first in (0, 4)]
    np.testing.assert_array_equal(np.concatenate(batches), fit_draws(*problem).values)


@pytest.mark.parametrize(
    ("eta", "statement"),
    [(0.5, "No interaction is needed"), (0.99999, "No model of up to 3 terms")],
)
def test_fits_to_a_stage_with_no_signal_say_that_they_are_not_findings(tmp_path, eta, statement):
    stage = Stage(tmp_path, embryos=20, coupled=False).fitted().searched(eta=eta).with_modes()
    assert not stage["signal"].signal.item()
    for table in ("scores", "ranking", "summary", "shares"):
        assert stage[table].caveat.str.contains("not findings").all()
    text = stage.figure_text("modes", MODE_TABLES)
    assert "not findings" in text
    assert statement in text


def test_without_positions_the_embryo_wide_model_is_still_fitted(tmp_path):
    stage = Stage(tmp_path, embryos=30, coupled=True, placed=False).fitted()
    etas = stage["scores"].set_index("hypothesis").eta
    assert etas.index.tolist() == ["none", "embryo-wide"]
    assert etas["embryo-wide"] > etas["none"]
    stage.held_out_hypotheses()
    assert "No neighbour model" in stage.figure_text("hypotheses", HYPOTHESIS_TABLES)
    assert "The embryo-wide model" in stage.figure_text(
        "model_structure", "scores covariances matrices"
    )


def test_too_few_embryos_is_a_result(tmp_path):
    stage = Stage(tmp_path, embryos=2, coupled=True)
    assert stage["signal"].pcs.item() == 0
    assert "too few embryos" in stage.figure_text("variation", "summary spectra tests nulls signal")
    with pytest.raises(InputError, match="no variation to model"):
        stage.fitted()


def test_a_planted_contact_explains_held_out_embryos(tmp_path):
    stage = Stage(tmp_path, embryos=150, coupled=True).fitted().searched(eta=0.99)
    stage.held_out_hypotheses()
    etas = stage["held_out"].set_index("model").eta_held_out
    assert etas["neighbour"] > etas["none"]
    assert stage["likelihoods"].groupby("model").gain.mean().idxmax() == "neighbour"
    stage.held_out_sparse()
    assert stage["held_out"].eta_held_out.iloc[0] == pytest.approx(etas["none"])
    assert stage["held_out"].eta_between_held_out.iloc[-1] > 0.7


@pytest.mark.parametrize(
    ("lows", "words"),
    [
        ([-1, 1, 1], "The sister model predicts held-out embryos best."),
        ([1, 1, -1], "not clearly ahead of the neighbour model"),
        ([-1, -1, 1], "No model clearly beats"),
    ],
)
def test_figure_6_names_a_winner_only_as_far_as_the_intervals_allow(lows, words):
    subjects = ["neighbour over none", "sister over none", "sister over neighbour"]
    gains = pd.DataFrame({"observed": [2, 5, 3], "low": lows}, index=subjects)
    assert words in leader(gains, ["sister", "neighbour"])


@pytest.mark.parametrize("embryos", [3, 4])
def test_the_fewest_embryos_get_intervals_or_blanks(tmp_path, embryos):
    stage = Stage(tmp_path, embryos=embryos, coupled=True)
    sizes = signal_sizes(stage.classes, stage["summary"], held_out=HELD_OUT, **RUN)
    assert sizes.low.notna().any() == (embryos == 4)
    stage.fitted().searched().held_out_sparse()
    stage.held_out_hypotheses()
    assert stage["estimates"].low.notna().all() == (embryos == 4)
    assert ("Too few embryos" in stage.figure_text("held_out", "held_out")) == (embryos == 3)
    text = stage.figure_text("hypotheses", HYPOTHESIS_TABLES)
    assert ("Too few embryos" in text) == (embryos == 3)
    assert stage.with_modes()["patterns"].low.notna().all() == (embryos == 4)
    assert "Mode 2" in stage.figure_text("modes", MODE_TABLES)


@pytest.mark.parametrize(("eta", "text"), [(0.99, "recall"), (0.1, "no interactions to find")])
def test_power_is_drawn_for_a_model_with_or_without_terms(tmp_path, eta, text):
    stage = Stage(tmp_path, embryos=150, coupled=True).fitted().searched(eta=eta)
    truth = Truth(stage.model.model, stage.model.parameters, stage.model.members)
    settings = {"power": {"datasets": 3, "searches": 1, "draws": 2}, "sparse": SPARSE}
    settings["shuffles"] = SHUFFLES | {"replicates": 99}
    stage.save(power_tables(truth, stage.expression.cells, embryos=100, **settings, **RUN))
    across = stage["tests"].query("reference == 'calibrated' and test == 'across embryos'")
    assert (across.set_index("truth").rejected["model"] == 3) == (eta == 0.99)
    assert text in stage.figure_text("power", "tests recalls")
