"""Chooses the cells and positions of every perturbation, for all stages at once."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from embryome.arrays import Bools, Ints
from embryome.atlas.perturbation import trials as schemes
from embryome.atlas.perturbation.matching import matched_cells
from embryome.atlas.stages import cells_and_panel, focus_order
from embryome.errors import InputError
from embryome.inputs.gene_names import gene_finder
from embryome.inputs.gene_sets import read_gene_list
from embryome.model.tokens import FIRST_GENE, Tokens, occurrences
from embryome.steps.job import Job
from embryome.store.tokens import read_tokens
from embryome.tables import read_table, write_table

TRIAL_COLUMNS = [*schemes.Trial._fields, "stage", "stage_order", "degree", "control_degree"]
TARGET_COLUMNS = ["scheme", "size", "stage", "hub", "gene"]


@dataclass(frozen=True)
class StagePlan:
    cells: Ints
    eligible: Ints  # the cells of the multi-hit scheme
    network: schemes.Network
    neighbourhoods: dict[int, list[Ints]]


def read_network(path: Path, tokens: Tokens) -> schemes.Network:
    edges, vocabulary = read_table(path), tokens.vocabulary
    ends = vocabulary.tokens_of(edges["source"]), vocabulary.tokens_of(edges["target"])
    return schemes.Network(*ends, edges["weight"].to_numpy(dtype=float), vocabulary.size)


def factors_in_panel(job: Job, tokens: Tokens, panel: Ints) -> Ints:
    if not (path := job.input.get("transcription_factors")):
        return panel[:0]
    find = gene_finder(tokens.vocabulary.genes)
    if not (listed := [FIRST_GENE + at for name in read_gene_list(path) for at in find(name)]):
        raise InputError(
            f"transcription_factors: no gene of {path} is in the atlas, whose genes have names "
            f"such as {', '.join(tokens.vocabulary.genes[:3])}. List them by those names."
        )
    return panel[np.isin(panel, listed)]


def stage_trials(
    ids: Ints,
    plan: StagePlan,
    is_in: dict[str, Bools],
    settings: dict[str, Any],
    rng: np.random.Generator,
) -> Iterator[schemes.Trial]:
    repeats, panel = settings["repeats"], is_in["panel"]
    sizes = [1, *settings["random_sizes"]]
    yield from schemes.random_trials(ids, plan.cells, panel, sizes=sizes, repeats=repeats, rng=rng)
    for scheme, cells, sizes in (
        ("transcription_factor", plan.cells, [1]),
        ("multi_hit", plan.eligible, settings["hits"]),
    ):
        yield from schemes.targeted_trials(
            scheme, ids, cells, panel, is_in[scheme], sizes=sizes, repeats=repeats, rng=rng
        )
    tolerance = settings["degree_tolerance"]
    for found in plan.neighbourhoods.values():
        yield from schemes.hub_trials(
            ids, plan.cells, plan.network, found, repeats=repeats, tolerance=tolerance, rng=rng
        )


def trial_rows(
    trials: Iterator[schemes.Trial], ids: Ints, degrees: Ints, stage: str, order: int
) -> Iterator[tuple[Any, ...]]:
    for trial in trials:
        masked, control = (degrees[ids[trial.cell, side]] for side in (trial.masked, trial.control))
        yield *trial, stage, order, masked.mean(), control.mean() if len(control) else np.nan


def run(job: Job) -> None:
    settings, rng = job.settings["perturbation"], job.rng()
    tokens, sheet = read_tokens(job.input["tokens"]), read_table(job.input["cells"])
    ids, size, names = tokens.ids, tokens.vocabulary.size, tokens.vocabulary.names
    stages, panel = cells_and_panel(tokens, sheet["stage"].to_numpy(dtype=str), job.settings)
    focus = list(stages)[focus_order(job.settings)]
    counts = {name: occurrences(ids, cells, vocabulary_size=size) for name, cells in stages.items()}
    pools = {"transcription_factor": factors_in_panel(job, tokens, panel), "multi_hit": panel}
    enriched = {
        scheme: schemes.enriched_tokens(counts, focus, among, top=settings["enriched_genes"])
        for scheme, among in pools.items()
    }
    is_in = {
        name: schemes.membership(members, vocabulary_size=size)
        for name, members in (enriched | {"panel": panel}).items()
    }
    can_be_hit = is_in["multi_hit"][ids].sum(axis=1) >= max(settings["hits"])
    embryos, _ = pd.factorize(sheet["embryo"])
    matched, eligible = (
        matched_cells(groups, tokens.lengths, embryos, size=settings["cells"], rng=rng)
        for groups in (stages, {name: cells[can_be_hit[cells]] for name, cells in stages.items()})
    )
    (job.tell if len(matched[focus]) < settings["cells"] else print)(
        f"{len(matched[focus]):,} cells per stage can be matched in their number of tokens, for "
        f"perturbations among {len(panel):,} shared genes."
    )

    rows: list[tuple[Any, ...]] = []
    targets: list[tuple[Any, ...]] = [
        (scheme, "", focus, "", gene) for scheme in enriched for gene in names(enriched[scheme])
    ]
    for order, (stage, path) in enumerate(zip(stages, job.input.all("networks"), strict=True)):
        network = read_network(path, tokens)
        neighbourhoods = {
            m: network.neighbourhoods(hubs=settings["hubs"], size=m)
            for m in settings["neighbourhood_sizes"]
        }
        plan = StagePlan(matched[stage], eligible[stage], network, neighbourhoods)
        trials = stage_trials(ids, plan, is_in, settings, rng)
        rows += trial_rows(trials, ids, network.degrees(), stage, order)
        for m, found in neighbourhoods.items():
            targets += [
                ("hub", m, stage, genes[0], g) for genes in map(names, found) for g in genes
            ]

    table = pd.DataFrame(rows, columns=TRIAL_COLUMNS).rename(columns={"cell": "row"})
    table[["cell", "embryo"]] = sheet[["cell", "embryo"]].iloc[table["row"]].to_numpy()
    table.to_parquet(job.output["trials"], index=False)
    write_table(pd.DataFrame(targets, columns=TARGET_COLUMNS), job.output["targets"])
