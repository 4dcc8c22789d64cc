"""The cells and positions of every perturbation, chosen for all stages at once."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from embryome.arrays import Bools, Ints
from embryome.atlas.perturbation.matching import matched_cells, nearest_in_rank, spread_over_embryos
from embryome.atlas.perturbation.trials import (
    TokenNetwork,
    Trial,
    enriched_tokens,
    hub_trials,
    membership,
    random_trials,
    targeted_trials,
)
from embryome.errors import InputError
from embryome.inputs.gene_names import gene_finder
from embryome.model.tokens import FIRST_GENE, Tokens, Vocabulary, occurrences
from embryome.streams import stream

log = logging.getLogger(__name__)

CANDIDATES_PER_CELL = 2  # leaves room to match the stages in length
TRIAL_COLUMNS = [*Trial._fields, "stage", "stage_order", "degree", "control_degree"]
TARGET_COLUMNS = ["scheme", "size", "stage", "hub", "gene"]


class PerturbationPlan(NamedTuple):
    trials: pd.DataFrame  # `masked`, `control` and `rank_control` are positions in token row `row`
    targets: pd.DataFrame  # the enriched genes, and each hub's neighbourhood


def factor_tokens(names: Iterable[str], vocabulary: Vocabulary, *, where: str) -> list[int]:
    """The tokens of the transcription factors that are listed in `where`."""
    find = gene_finder(vocabulary.genes)
    if not (listed := [FIRST_GENE + at for name in names for at in find(name)]):
        raise InputError(
            f"transcription_factors: no gene of {where} is in the atlas, whose genes have names "
            f"such as {', '.join(vocabulary.genes[:3])}. List them by those names."
        )
    return listed


def token_network(edges: pd.DataFrame, vocabulary: Vocabulary) -> TokenNetwork:
    ends = vocabulary.tokens_of(edges["source"]), vocabulary.tokens_of(edges["target"])
    return TokenNetwork(*ends, edges["weight"].to_numpy(dtype=float), vocabulary.size)


def trial_rows(
    trials: Iterable[Trial], ids: Ints, degrees: Ints, stage: str, order: int
) -> Iterator[tuple[Any, ...]]:
    for trial in trials:
        masked, control = (degrees[ids[trial.row, side]] for side in (trial.masked, trial.control))
        yield *trial, stage, order, masked.mean(), control.mean() if len(control) else np.nan


def rank_controls(trials: pd.DataFrame, ids: Ints, in_panel: Bools, *, seed: int) -> list[Ints]:
    """A second control for each trial that has one: the panel genes at the nearest ranks."""
    rng = stream(seed, "atlas.perturb_by_rank")
    return [
        nearest_in_rank(masked, in_panel[ids[row]], rng=rng) if len(control) else control
        for row, masked, control in trials[["row", "masked", "control"]].itertuples(index=False)
    ]


def in_matched_cells(
    trials: Mapping[str, Iterable[Trial]],
    lengths: Ints,
    embryos: Ints,
    *,
    cells: int,
    rng: np.random.Generator,
) -> dict[str, list[Trial]]:
    """Matches the stages among the cells that have a trial, which in shallow data are few.

    Each stage's `trials` come cell by cell, and are drawn only until there are enough.
    """
    found = {}
    for stage, drawn in trials.items():
        by_cell = islice(groupby(drawn, lambda trial: trial.row), CANDIDATES_PER_CELL * cells)
        found[stage] = {row: list(own) for row, own in by_cell}
    groups = {stage: np.array(list(rows)) for stage, rows in found.items() if rows}
    chosen = matched_cells(groups, lengths, embryos, size=cells, rng=rng) if groups else {}
    return {s: [trial for row in chosen.get(s, []) for trial in found[s][row]] for s in found}


def plan_perturbations(
    tokens: Tokens,
    cell_table: pd.DataFrame,
    stages: Mapping[str, Ints],
    panel: Ints,
    networks: Sequence[pd.DataFrame],
    factors: Sequence[int],
    *,
    focus_stage: str,
    cells: int,
    repeats: int,
    random_sizes: Sequence[int],
    enriched_genes: int,
    hits: Sequence[int],
    hubs: int,
    neighbourhood_sizes: Sequence[int],
    degree_tolerance: float,
    seed: int,
) -> PerturbationPlan:
    """`stages` has each stage's rows of `tokens` and `cell_table`, and `networks` its edges.

    Only tokens of the `panel` are masked. `factors` are those of the transcription factors.
    """
    rng = stream(seed, "atlas.plan_perturbations")
    ids, size, names = tokens.ids, tokens.vocabulary.size, tokens.vocabulary.names
    counts = {stage: occurrences(ids, rows, vocabulary_size=size) for stage, rows in stages.items()}
    pools = {"transcription_factor": panel[np.isin(panel, factors)], "multi_hit": panel}
    enriched = {
        scheme: enriched_tokens(counts, focus_stage, among, top=enriched_genes)
        for scheme, among in pools.items()
    }
    in_panel = membership(panel, vocabulary_size=size)
    is_target = {scheme: membership(enriched[scheme], vocabulary_size=size) for scheme in enriched}

    can_be_hit = is_target["multi_hit"][ids].sum(axis=1) >= max(hits)
    embryos, _ = pd.factorize(cell_table["embryo"])
    matched, eligible = (
        matched_cells(groups, tokens.lengths, embryos, size=cells, rng=rng)
        for groups in (stages, {stage: rows[can_be_hit[rows]] for stage, rows in stages.items()})
    )
    log.log(
        logging.INFO if len(matched[focus_stage]) < cells else logging.DEBUG,
        f"{len(matched[focus_stage]):,} cells per stage can be matched in their number of tokens, "
        f"for perturbations among {len(panel):,} shared genes.",
    )

    planned: list[tuple[Any, ...]] = []
    targets: list[tuple[Any, ...]] = [
        (scheme, "", focus_stage, "", gene) for scheme in pools for gene in names(enriched[scheme])
    ]
    draws: dict[str, Any] = {"repeats": repeats, "rng": rng}
    # A network may hold genes that have counts but no token, and these cannot be masked.
    graphs = {
        stage: token_network(edges, tokens.vocabulary).among(in_panel)
        for stage, edges in zip(stages, networks, strict=True)
    }
    around_hubs = []
    for m in neighbourhood_sizes:
        possible = {}
        for stage, network in graphs.items():
            found = network.neighbourhoods(hubs=hubs, size=m)
            rows = spread_over_embryos(stages[stage], embryos, rng=rng)
            possible[stage] = hub_trials(
                ids, rows, network, found, tolerance=degree_tolerance, **draws
            )
            for genes in map(names, found):
                targets += [("hub", m, stage, genes[0], gene) for gene in genes]
        around_hubs += [in_matched_cells(possible, tokens.lengths, embryos, cells=cells, rng=rng)]

    for order, (stage, network) in enumerate(graphs.items()):
        own = matched[stage]
        drawn = list(random_trials(ids, own, in_panel, sizes=[1, *random_sizes], **draws))
        for scheme, rows, sizes in (
            ("transcription_factor", own, [1]),
            ("multi_hit", eligible[stage], hits),
        ):
            is_hit = is_target[scheme]
            drawn += targeted_trials(scheme, ids, rows, in_panel, is_hit, sizes=sizes, **draws)
        drawn += [trial for by_stage in around_hubs for trial in by_stage[stage]]
        planned += trial_rows(drawn, ids, network.degrees(), stage, order)

    trials = pd.DataFrame(planned, columns=TRIAL_COLUMNS)
    trials["rank_control"] = rank_controls(trials, ids, in_panel, seed=seed)
    trials[["cell", "embryo"]] = cell_table[["cell", "embryo"]].iloc[trials["row"]].to_numpy()
    return PerturbationPlan(trials, pd.DataFrame(targets, columns=TARGET_COLUMNS))
