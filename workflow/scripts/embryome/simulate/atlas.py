"""An atlas shaped like Zebrahub, with known gene programs, domain trends and hourglass.

Counts are Poisson, around log rates that add up a gene's level, its programs, smooth differences
between domains and times, a batch effect of the fish, and noise of each cell's own.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from embryome.arrays import Bools, Floats, Ints
from embryome.simulate.atlas_genes import assign_programs, planted_gene_sets

WAIST = ("16hpf", "19hpf")
SHALLOW = ("2dpf", "5dpf", "10dpf")  # sequenced with another kit
SHALLOW_DEPTH = 0.15
# The sign of the trend in similarity: a domain rises when its cells grow more alike.
TRENDS = {"hematopoietic_system": 1, "periderm": 1, "lateral_mesoderm": -1, "neural_crest": -1}
# The mean and SD of the log level of a gene whose programs are off.
LEVELS = {"mitochondrial": (1.5, 0.3), "housekeeping": (1.5, 0.7), "background": (-1.5, 1.3)}
PROGRAM_LEVEL = (-1.2, 0.4)
# The levels of a larger genome spread more widely, so that a cell detects a minority of its genes.
SMALL_GENOME, LEVEL_SPREAD = 1200, 0.7
CELL_NOISE = 0.5
CONTEXT_SD = 0.5
WAVE_WIDTH = 0.7  # in time points
AGE_SD = 0.35
BLOCK_ENTRIES = 4_000_000
OBS_NAMES = {"time": "timepoint", "embryo": "fish", "domain": "domain", "cell_type": "cell_type"}


@dataclass(frozen=True, kw_only=True)
class AtlasSettings:
    """The `simulate` section of the config, whose schema describes each field."""

    cells: int
    genes: int
    cell_types: int
    depth: float
    cell_imbalance: float
    depth_imbalance: float
    program_strength: float
    cross_talk: float
    hourglass: float
    domain_trend: float
    batch_effect: float
    damaged_cells: float


@dataclass(frozen=True)
class SimulatedAtlas:
    settings: AtlasSettings
    cells: pd.DataFrame
    genes: pd.DataFrame
    gene_sets: pd.DataFrame
    trends: pd.DataFrame
    level: Floats  # genes
    by_domain: Floats  # domains x genes
    by_time: Floats  # time points x genes
    by_embryo: Floats  # embryos x genes
    seed: int

    @property
    def obs(self) -> pd.DataFrame:
        """What an experiment would know of the cells, under Zebrahub's names."""
        return self.cells.set_index("cell")[list(OBS_NAMES)].rename(columns=OBS_NAMES)

    @property
    def var(self) -> pd.DataFrame:
        return pd.DataFrame({"mt": self.genes.set_index("gene")["role"] == "mitochondrial"})

    def blocks(self) -> Iterator[sparse.csr_matrix]:
        """The counts, a block of cells at a time. Every call gives the same counts."""
        size = max(1, BLOCK_ENTRIES // len(self.genes))
        for start in range(0, len(self.cells), size):
            rng = np.random.default_rng([self.seed, start])
            cells = self.cells.iloc[start : start + size]
            rates = np.exp(self.log_rates(cells, rng))
            rates *= (cells["depth"].to_numpy() / rates.sum(axis=1))[:, None]
            yield sparse.csr_matrix(rng.poisson(rates), dtype=np.float32)

    def log_rates(self, cells: pd.DataFrame, rng: np.random.Generator) -> Floats:
        code = {
            column: cells[column].cat.codes.to_numpy()
            for column in ("time", "embryo", "domain", "cell_type")
        }
        rates = rng.standard_normal((len(cells), len(self.genes)), dtype=np.float32)
        rates *= cells["noise"].to_numpy(np.float32)[:, None]
        rates += self.level
        rates += self.by_domain[code["domain"]]
        rates += self.by_time[code["time"]]
        rates += self.by_embryo[code["embryo"]]

        activity: Bools | Floats
        for role in ("domain", "cell_type", "wave", "module"):
            members, program = self.members(role)
            if role == "module":
                activity = self.module_activity(cells, program, rng)
            elif role == "wave":
                delay = cells["age"].to_numpy(np.float32)[:, None] - program.astype(np.float32)
                activity = np.exp(-0.5 * (delay / WAVE_WIDTH) ** 2)
            else:
                activity = code[role][:, None] == program
            rates[:, members] += np.float32(self.settings.program_strength) * activity
        rates[cells["damaged"].to_numpy(), self.members("mitochondrial")[0]] += 3
        return rates

    def members(self, role: str) -> tuple[slice, Ints]:
        """The genes of a role, which lie side by side, and the program of each."""
        (columns,) = np.nonzero((self.genes["role"] == role).to_numpy())
        return slice(columns[0], columns[-1] + 1), self.genes["program_index"].to_numpy()[columns]

    def module_activity(self, cells: pd.DataFrame, module: Ints, rng: np.random.Generator) -> Bools:
        """A gene follows its own module, or through cross-talk a second one.

        The hourglass changes only this wiring, and leaves each gene's mean as it is.
        """
        n_modules = module.max() + 1
        chance = np.minimum(0.6 / np.sqrt(n_modules) * cells["variety"].to_numpy(), 0.5)
        is_on = rng.random((len(cells), n_modules)) < chance[:, None]
        second = (module + 1 + np.arange(len(module)) % (n_modules - 1)) % n_modules
        strays = rng.random((len(cells), len(module))) < cells["cross_talk"].to_numpy()[:, None]
        return np.where(strays, is_on[:, second], is_on[:, module])


def apportion(weights: Floats, total: int) -> Ints:
    """Whole numbers in proportion to the weights, by largest remainder."""
    exact = weights * total / weights.sum()
    counts = np.floor(exact).astype(int)
    counts[np.argsort(counts - exact, kind="stable")[: total - counts.sum()]] += 1
    return counts


def draw_cells(
    design: pd.DataFrame, settings: AtlasSettings, rng: np.random.Generator
) -> pd.DataFrame:
    sizes = design.set_index(["time", "embryo"]).rename_axis(columns="domain").stack()
    counts = apportion(sizes.to_numpy(float) ** settings.cell_imbalance, settings.cells)
    groups = sizes.index.to_frame(index=False)
    cells = groups.iloc[np.repeat(np.arange(len(groups)), counts)].reset_index(drop=True)
    trend = cells["domain"].map(TRENDS).fillna(0).to_numpy(float)
    for column in groups:
        cells[column] = pd.Categorical(cells[column], groups[column].unique().tolist())
    domains = cells["domain"].cat.categories
    progress = cells["time"].cat.codes.to_numpy() / (len(cells["time"].cat.categories) - 1)

    # A domain's types follow one another in time, with some overlap.
    per_domain = apportion(np.ones(len(domains)), settings.cell_types)
    domain = cells["domain"].cat.codes.to_numpy()
    maturity = np.clip(progress + rng.normal(0, 0.08, len(cells)), 0, 1 - 1e-9)
    first_type = np.cumsum(per_domain) - per_domain
    cells["cell_type"] = pd.Categorical.from_codes(
        first_type[domain] + (maturity * per_domain[domain]).astype(int),
        [f"{name}_{k + 1}" for name, n in zip(domains, per_domain, strict=True) for k in range(n)],
    )

    cells["age"] = rng.normal(cells["time"].cat.codes, AGE_SD)
    cells["damaged"] = rng.random(len(cells)) < settings.damaged_cells
    kit = np.where(cells["time"].isin(SHALLOW), SHALLOW_DEPTH**settings.depth_imbalance, 1)
    depth = settings.depth * kit * rng.lognormal(0, 0.4, len(cells))
    cells["depth"] = np.where(cells["damaged"], depth / 15, depth)
    # Cells differ by their own noise, which a model may learn to ignore, and by their modules.
    cells["variety"] = np.exp(-settings.domain_trend * trend * (2 * progress - 1))
    cells["noise"] = CELL_NOISE * cells["variety"]
    cells["cross_talk"] = settings.cross_talk * (1 - settings.hourglass * cells["time"].isin(WAIST))
    cells.insert(0, "cell", [f"cell{index + 1}" for index in range(len(cells))])
    return cells


def simulate_atlas(
    design: pd.DataFrame, settings: AtlasSettings, *, rng: np.random.Generator
) -> SimulatedAtlas:
    """`design` has a row for each embryo: its `time`, its name, and its cells in each domain."""
    cells = draw_cells(design, settings, rng)
    times, embryos, domains, cell_types = (
        cells[column].cat.categories.tolist()
        for column in ("time", "embryo", "domain", "cell_type")
    )
    genes = assign_programs(settings.genes, domains=domains, cell_types=cell_types, times=times)

    def effects(rows: int, sd: float) -> Floats:
        return sd * rng.standard_normal((rows, len(genes)), dtype=np.float32)

    mean, sd = np.array([LEVELS.get(role, PROGRAM_LEVEL) for role in genes["role"]]).T
    sd = np.hypot(sd, LEVEL_SPREAD * np.log(max(1, len(genes) / SMALL_GENOME)))
    angle = np.linspace(0, np.pi, len(times), dtype=np.float32)
    smooth = np.column_stack([np.cos(angle), np.sin(angle)])
    varies = ~genes["role"].isin(["housekeeping", "mitochondrial", "module"]).to_numpy()
    directions = [TRENDS.get(domain, 0) * (settings.domain_trend > 0) for domain in domains]
    return SimulatedAtlas(
        settings=settings,
        cells=cells,
        genes=genes,
        gene_sets=planted_gene_sets(genes, rng=rng),
        trends=pd.DataFrame({"domain": domains, "direction": directions}),
        level=rng.normal(mean, sd, len(genes)).astype(np.float32),
        by_domain=effects(len(domains), CONTEXT_SD) * varies,
        by_time=smooth @ effects(2, CONTEXT_SD) * varies,
        by_embryo=effects(len(embryos), settings.batch_effect),
        seed=int(rng.integers(2**63)),
    )
