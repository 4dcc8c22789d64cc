"""Ascidian embryos, sequenced cell by cell, with known truth.

A gene's log expression is its base level, plus its mother's and embryo's deposits if it is
maternal, or its type's level, the staging time and the hidden programmes if it is zygotic,
plus noise. Reads are Poisson.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import softmax

from embryome.arrays import Floats, Ints
from embryome.errors import InputError
from embryome.lineage.geometry import Geometry
from embryome.simulate import ascidian
from embryome.simulate.ascidian import Interaction
from embryome.simulate.interactions import precision, with_left_right

MARKERS_PER_CLADE = 5
PUBLISHED_PER_CLADE = 2  # of those, how many the marker table gives away
MARKER_FOLD = 5.0  # natural log
SILENT = -9.0  # about 0.1 reads at the default depth
MATERNAL_SPREAD, MOTHER_SPREAD, EMBRYO_SPREAD, DEPTH_SPREAD = 1.3, 0.25, 0.1, 0.35


@dataclass(frozen=True)
class Design:
    """The `simulate` section of a lineage dataset, whose schema describes each field."""

    embryos: Mapping[int, int]
    genes: int
    zygotic_genes: int
    reads_per_gene: float
    mothers: int
    missing: float
    noise: float
    type_strength: float
    staging: float
    coupling: float
    variance_ratio: float
    varying_stages: Sequence[int]
    sides: int
    left_right: float = 0
    left_right_by: str = "side"


@dataclass(frozen=True)
class SimulatedStage:
    counts: Ints  # cells x genes
    cells: pd.DataFrame  # the sheet and the truth, with the hidden programmes as PC1, PC2, ...
    markers: pd.DataFrame
    terms: pd.DataFrame
    loadings: Floats  # programmes x genes


@dataclass(frozen=True)
class Genome:
    names: list[str]
    level: Floats
    zygotic: Ints  # in the order in which they turn on
    deposits: Floats  # mothers x genes

    @property
    def is_maternal(self) -> Floats:
        return np.isin(np.arange(len(self.names)), self.zygotic, invert=True).astype(float)


def draw_genome(design: Design, rng: np.random.Generator) -> Genome:
    if design.zygotic_genes >= design.genes / 2:
        raise InputError("simulate.genes must be more than twice simulate.zygotic_genes.")
    zygotic = rng.choice(design.genes, design.zygotic_genes, replace=False)
    level = rng.normal(0, MATERNAL_SPREAD, design.genes)
    level[zygotic] = rng.normal(0.3, 0.4, len(zygotic))
    names = [f"gene{number:05d}" for number in range(1, design.genes + 1)]
    deposits = rng.normal(0, MOTHER_SPREAD, (design.mothers, design.genes))
    return Genome(names, level, zygotic, deposits)


def draw_programmes(
    n_embryos: int,
    geometry: Geometry,
    terms: Sequence[Interaction],
    variances: Floats,
    rng: np.random.Generator,
) -> Floats:
    """Cells x programmes, embryo by embryo."""
    try:
        root = np.linalg.cholesky(precision(terms, geometry, variances))
    except np.linalg.LinAlgError:
        raise InputError("simulate.coupling is too strong for a stable model: lower it.") from None
    draws = np.linalg.solve(root.T, rng.standard_normal((len(root), n_embryos)))
    return draws.T.reshape(-1, len(variances))


def lay_out_cells(stage: int, blastomeres: Sequence[str], design: Design) -> pd.DataFrame:
    """Every cell of every embryo, in the order of J."""
    levels = [range(design.embryos[stage]), ["right", "left"], blastomeres]
    cells = pd.MultiIndex.from_product(levels, names=["number", "side", "blastomere"]).to_frame(
        False
    )
    types = ascidian.types_of(ascidian.CELL_TYPES[stage])
    type_names = {name: "+".join(names) for names in types for name in names}
    return cells.assign(
        embryo=[f"s{stage}e{number + 1:02d}" for number in cells.number],
        stage=stage,
        mother=[f"mother{number % design.mothers + 1}" for number in cells.number],
        cell_type=cells.blastomere.map(type_names) if design.type_strength else "all",
    )


def sequenced_cells(cells: pd.DataFrame, design: Design, rng: np.random.Generator) -> Ints:
    """The cells that survive, shuffled within each embryo so that order tells nothing."""
    is_kept = rng.random(len(cells)) >= design.missing
    is_kept &= (design.sides == 2) | (cells.side == "right").to_numpy()
    order = np.lexsort([rng.random(len(cells)), cells.number])
    return order[is_kept[order]]


def simulate_stage(
    stage: int,
    design: Design,
    genome: Genome,
    geometry: Geometry | None,
    *,
    rng: np.random.Generator,
    terms: Sequence[Interaction] | None = None,
    variances: Sequence[float] = ascidian.PROGRAMME_VARIANCES,
) -> SimulatedStage:
    """`terms` and `variances` replace the stage's planted model."""
    whole, *clades = ascidian.clades(ascidian.CELL_TYPES[stage])
    cells = lay_out_cells(stage, geometry.blastomeres if geometry else whole, design)
    embryo, (cell_type, type_names) = cells.number.to_numpy(), pd.factorize(cells.cell_type)
    n_embryos, n_types = design.embryos[stage], len(type_names)

    active = genome.zygotic[: round(ascidian.ZYGOTIC_SHARE[stage] * len(genome.zygotic))]
    marking, graded = np.split(active, [MARKERS_PER_CLADE * len(clades)])
    if clades and len(graded) < 2 * len(variances):
        raise InputError(f"simulate.zygotic_genes is too low for the types of stage {stage}.")

    deposits = genome.deposits[np.arange(n_embryos) % design.mothers]
    deposits = deposits + rng.normal(0, EMBRYO_SPREAD, deposits.shape)
    expression = genome.level + (deposits * genome.is_maternal)[embryo]
    expression[:, genome.zygotic[len(active) :]] = SILENT

    markers = []
    for clade, genes in zip(clades, marking.reshape(-1, MARKERS_PER_CLADE), strict=True):
        is_off = ~cells.blastomere.isin(clade).to_numpy()
        expression[np.ix_(is_off, genes)] -= MARKER_FOLD * design.type_strength
        markers += [(genome.names[g], name) for g in genes[:PUBLISHED_PER_CLADE] for name in clade]
    type_levels = rng.normal(0, 0.6 * design.type_strength, (n_types, len(graded)))
    expression[:, graded] += type_levels[cell_type]

    times = rng.standard_normal(n_embryos)
    tangents = 1 + design.type_strength * rng.normal(0, 0.5, (n_types, len(active)))
    expression[:, active] += design.staging * times[embryo, None] * tangents[cell_type]

    # Each type's whole cell-to-cell variation is scaled, its programmes and its noise alike.
    spread = design.variance_ratio ** rng.permutation(np.linspace(-0.25, 0.25, n_types))
    spread = spread[cell_type, None] if n_types > 1 else np.ones((len(cells), 1))
    programmes = np.zeros((len(cells), len(variances)))
    loadings = np.zeros((len(variances), design.genes))
    planted: list[Interaction] = []
    if geometry and stage in design.varying_stages:
        terms = ascidian.INTERACTIONS.get(stage, ()) if terms is None else terms
        planted = [term._replace(strength=design.coupling * term.strength) for term in terms]
        if design.left_right:
            planted = with_left_right(
                planted,
                geometry,
                np.array(variances),
                share=design.left_right,
                by=design.left_right_by,
            )
        programmes = spread * draw_programmes(
            n_embryos, geometry, planted, np.array(variances), rng
        )
        directions = np.linalg.qr(rng.standard_normal((len(graded), len(variances))))[0].T
        loadings[:, graded] = directions * np.sign(directions.sum(axis=1, keepdims=True))
        expression += programmes @ loadings
    noise_scale = np.where(genome.is_maternal, 1.0, spread)
    expression += design.noise * noise_scale * rng.standard_normal(expression.shape)

    kept = sequenced_cells(cells, design, rng)
    depth = design.reads_per_gene * design.genes * rng.lognormal(0, DEPTH_SPREAD, (len(kept), 1))
    counts = rng.poisson(depth * softmax(expression[kept], axis=1)).astype(np.int32)

    cells["staging_time"], cells["spread"] = times[embryo], spread[:, 0]
    cells[[f"PC{number + 1}" for number in range(len(variances))]] = programmes
    cells = cells.iloc[kept].drop(columns="number").reset_index(drop=True)
    numbers = cells.groupby("embryo").cumcount() + 1
    cells.insert(0, "cell", cells.embryo + numbers.map("c{:02d}".format))
    marker_table = pd.DataFrame(markers, columns=["gene", "blastomere"])
    marker_table.insert(0, "stage", stage)
    return SimulatedStage(counts, cells, marker_table, term_table(stage, planted), loadings)


def term_table(stage: int, terms: Sequence[Interaction]) -> pd.DataFrame:
    rows = [
        (stage, term.family, *(*term.cells, None, None)[:2], *term.programmes, term.strength)
        for term in terms
        if term.strength
    ]
    columns = ["stage", "family", "cell_a", "cell_b", "pc_a", "pc_b", "partial_correlation"]
    return pd.DataFrame(rows, columns=columns)


def simulate_embryos(
    design: Design, geometries: Mapping[int, Geometry], *, rng: np.random.Generator
) -> tuple[Genome, dict[int, SimulatedStage]]:
    """`geometries` are of both sides. A stage is the same whichever others are simulated."""
    genome_stream, *streams = rng.spawn(1 + len(ascidian.CELL_TYPES))
    genome = draw_genome(design, genome_stream)
    return genome, {
        stage: simulate_stage(stage, design, genome, geometries.get(stage), rng=stream)
        for stage, stream in zip(ascidian.CELL_TYPES, streams, strict=True)
        if design.embryos.get(stage)
    }
