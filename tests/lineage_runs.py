"""One simulated stage from raw counts to verdicts, by the calls that the workflow's steps make."""

from functools import cached_property

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from embryome.claims.lineage import judge
from embryome.claims.lineage_evidence import Tables
from embryome.claims.verdicts import claims_table
from embryome.inputs.embryo_shape import read_shape
from embryome.lineage.expression import stage_expression
from embryome.lineage.geometry import Geometry, at_stage
from embryome.lineage.modes.draws import covariance_draws, search_penalties
from embryome.lineage.modes.held_out_sparse import held_out_sparse
from embryome.lineage.modes.hypotheses import fit_hypotheses, held_out_hypotheses
from embryome.lineage.modes.mode_tables import describe_modes
from embryome.lineage.modes.placement import stage_layout
from embryome.lineage.modes.sparse import sparse_search
from embryome.lineage.stage_counts import stage_counts
from embryome.lineage.types.differential import differential_genes
from embryome.lineage.types.gene_classes import class_tables
from embryome.lineage.types.pooling import pools_of
from embryome.lineage.types.tree import type_cells
from embryome.lineage.types.type_counts import type_count_range
from embryome.lineage.types.type_names import NameClues, name_types
from embryome.lineage.types.typed_cells import TypedCells
from embryome.lineage.variation.components import find_components
from embryome.lineage.variation.effect_sizes import signal_sizes
from embryome.lineage.variation.signal import judge_signal
from embryome.settings.defaults import dataset_settings
from embryome.simulate.ascidian import PROGRAMME_VARIANCES, Interaction
from embryome.simulate.embryos import Design, draw_genome, simulate_stage
from embryome.simulate.interactions import precision
from embryome.tables import read_table
from planted_models import CONTACTS, SHAPES
from planted_types import PAPER_EMBRYOS

RESOURCES = CONTACTS.parent
PAPER = read_table(RESOURCES / "collective_modes_claims.tsv", text=["paper"])
SHAPE = read_shape(
    contacts=CONTACTS,
    areas=None,
    sisters=None,
    positions=RESOURCES / "ascidian_positions.tsv",
    contact_share=0.05,
    symmetric=True,
    copies=2,
)


def maternal_programmes(truth, genome, rng):
    """The counts, thinned so that the maternal genes follow the hidden programmes too."""
    programmes, genes = truth.cells.filter(regex="^PC").to_numpy(), genome.is_maternal > 0
    directions = np.linalg.qr(rng.standard_normal((genes.sum(), programmes.shape[1])))[0]
    change, counts = programmes @ directions.T, truth.counts.copy()
    counts[:, genes] = rng.binomial(counts[:, genes], np.exp(change - change.max(axis=0)))
    return counts


class Run:
    """With the `small` preset, 600 genes, and few draws for the tests of splits, to save time.

    Each analysis is made when it is first asked for.
    """

    def __init__(self, stage, seed, *, embryos=None, terms=None, in_maternal=False, **simulate):
        counts = {"4": 4, str(stage): embryos or PAPER_EMBRYOS[stage]}
        simulate = {"embryos": counts, "genes": 600} | simulate
        self.settings = dataset_settings(
            "lineage",
            preset="small",
            counts=None,
            simulate=simulate,
            seed=seed,
            cell_types={"permutations": 99},
        )
        simulate = self.settings["simulate"] | {"embryos": {int(s): n for s, n in counts.items()}}
        design, rng = Design(**simulate, sides=2), np.random.default_rng([seed, stage])
        self.stage, self.genome = stage, draw_genome(design, rng)
        egg = simulate_stage(4, design, self.genome, None, rng=rng)
        self.truth = simulate_stage(stage, design, self.genome, SHAPES[stage], rng=rng, terms=terms)
        cells = pd.concat([egg.cells, self.truth.cells]).set_index("cell").rename_axis(None)
        counts = (
            maternal_programmes(self.truth, self.genome, rng) if in_maternal else self.truth.counts
        )
        self.counts = AnnData(
            sparse.csr_matrix(np.vstack([egg.counts, counts])),
            obs=cells[["embryo", "stage", "mother"]],
            var=pd.DataFrame(index=self.genome.names),
        )
        self.relations, self.positions = (
            at_stage(SHAPE[name], stage) for name in ("relations", "positions")
        )

    def options(self, *keys):
        return {key: self.settings[key] for key in keys} | {"stage": self.stage}

    @cached_property
    def expression(self):
        return stage_expression(stage_counts(self.counts, self.stage))

    @cached_property
    def types(self):
        return type_cells(self.expression, **self.options("sides", "copies", "cell_types", "seed"))

    @cached_property
    def typed(self):
        return TypedCells.of(self.expression, self.types["cell_types"])

    @cached_property
    def genes(self):
        level, split_genes = self.settings["gene_classes"]["p_value"], self.types["genes"].gene
        tests = differential_genes(self.typed, split_genes, level=level, **self.options("seed"))
        options = self.options("gene_classes", "reference_stage")
        return class_tables(self.typed, tests, self.counts, **options)

    @cached_property
    def components(self):
        options = self.options("components", "seed")
        return find_components(
            self.typed, self.genes["classes"], pools=pools_of(self.naming["names"]), **options
        )

    @property
    def zygotic(self):
        return self.components[0]["zygotic"]

    @cached_property
    def signal(self):
        classes, tables = self.components
        return judge_signal(classes, tables["summary"], **self.options("shuffles", "seed"))

    @cached_property
    def naming(self):
        blastomeres = list(Geometry.from_table(self.relations, sides=1).blastomeres)
        high_in = self.truth.markers.groupby("gene").blastomere.agg(list).rename("high_in")
        markers = high_in.reset_index().assign(name="", verified=True)
        given = pd.DataFrame(columns=["blastomere", "cell_type", "example_cell"])
        clues = NameClues(blastomeres, markers[["gene", "name", "high_in", "verified"]], given, "")
        return name_types(self.typed, self.types["tree"], clues, stage=self.stage)

    @cached_property
    def named(self):
        """None if the simulator's markers cannot place the types that were found."""
        placement = self.naming["placement"]
        if (placement.cell_type == "").any():
            return None
        return stage_layout(self.zygotic, self.relations, placement, copies=2)

    @cached_property
    def draws(self):
        count = self.settings["covariances"]["draws"]
        return covariance_draws(self.zygotic.expression, draws=count, **self.options("seed"))

    @cached_property
    def hypotheses(self):
        named = self.named or stage_layout(self.zygotic, None, None, copies=2)
        tables = fit_hypotheses(named, self.draws, caveat="")
        options = self.options("seed") | {"folds": self.settings["held_out"]["folds"]}
        return tables | held_out_hypotheses(named, self.zygotic, tables["scores"], **options)

    @cached_property
    def modes(self):
        return describe_modes(
            self.named,
            self.zygotic,
            self.positions,
            count=self.settings["modes"]["count"],
            folds=self.settings["held_out"]["folds"],
            alpha=self.settings["shuffles"]["alpha"],
            caveat="",
            **self.options("sides", "seed"),
        )

    @cached_property
    def search(self):
        return sparse_search(self.named, self.draws, sparse=self.settings["sparse"])

    @cached_property
    def sparse_held_out(self):
        penalties = search_penalties(self.named.layout, self.draws, sparse=self.settings["sparse"])
        return held_out_sparse(
            self.search[0],
            self.named,
            self.zygotic.expression,
            growth=self.search[1]["growth"],
            penalties=pd.DataFrame({"penalty": penalties}),
            positions=self.positions,
            caveat="",
            **self.options("held_out", "sparse", "sides", "seed"),
        )

    def claims(self, *analyses):
        """The stage's claims, of which those that need an analysis not named are `not tested`."""
        classes, components = self.components
        tables = {
            "signal": [self.signal["signal"]],
            "classes": [self.genes["summary"]],
            "components": [components["summary"]],
            "trees": [self.types["tree"]],
            "tests": [self.signal["tests"]],
        } | {name: [] for name in ("estimates", "held_out", "sides", "consistency")}
        found = []
        if "types" in analyses:
            options = self.options("sides", "copies", "cell_types", "held_out", "seed")
            count = self.types["cell_types"].cluster.nunique()
            found.append({"estimates": type_count_range(self.expression, count, **options)})
        if "variation" in analyses:
            options = self.options("held_out", "seed")
            found.append({"estimates": signal_sizes(classes, components["summary"], **options)})
        if "hypotheses" in analyses and len(self.zygotic.expression.components):
            found.append(self.hypotheses)
        if "modes" in analyses and self.named:
            found.append(self.modes)
        if "sparse" in analyses and self.signal["signal"].signal.item() and self.named:
            found.append(self.sparse_held_out)
        for name, parts in tables.items():
            parts += [each[name] for each in found if name in each]
            tables[name] = pd.concat(parts or [pd.DataFrame()]).assign(stage=str(self.stage))
        # The paper claims a left-right mode at 32 cells only, but every stage has its test.
        paper = PAPER.assign(stage=PAPER.stage.mask(PAPER.measure == "left-right", str(self.stage)))
        paper = paper[paper.stage == str(self.stage)]
        claims = claims_table(judge(paper, Tables(**tables), alpha=0.05))
        return claims.assign(measure=list(paper.measure), subject=list(paper.subject))

    @cached_property
    def true_covariance(self):
        """Of the programmes, over places x programmes, with each type's own spread."""
        terms = [
            Interaction(family, tuple(c for c in (a, b) if pd.notna(c)), (i, j), strength)
            for _, family, a, b, i, j, strength in self.truth.terms.itertuples(index=False)
        ]
        covariance = np.linalg.inv(
            precision(terms, SHAPES[self.stage], np.array(PROGRAMME_VARIANCES))
        )
        spread = self.truth.cells.groupby("blastomere").spread.first()
        scale = np.repeat(
            np.tile(spread[list(SHAPES[self.stage].blastomeres)], 2), len(PROGRAMME_VARIANCES)
        )
        return covariance * np.outer(scale, scale)

    @cached_property
    def mixing(self):
        """Programmes x PCs."""
        genes = pd.Index(self.genome.names).get_indexer(self.zygotic.genes)
        return self.truth.loadings[:, genes] @ self.zygotic.expression.components.T

    def first_mode_overlap(self):
        """The cosine, over cells and genes, of the first mode with the planted one."""
        planted = np.linalg.eigh(self.true_covariance)[1][:, -1].reshape(self.stage, -1)
        first = self.modes["patterns"].query("mode == 1").value.to_numpy().reshape(-1, self.stage).T
        return abs((planted @ self.mixing * first).sum()) / max(np.linalg.norm(first), 1e-9)
