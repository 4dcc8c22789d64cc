"""One stage's cell types, and the tree that led to them, as tables."""

import logging
from collections.abc import Mapping
from itertools import combinations
from typing import Any

import anndata
import numpy as np
import pandas as pd

from embryome.arrays import Floats, Ints
from embryome.errors import InputError
from embryome.lineage.name_order import in_name_order
from embryome.lineage.types.hierarchy import Node, TypingSettings, find_cell_types
from embryome.lineage.types.known_cells import with_known_cells
from embryome.streams import stream

TREE_COLUMNS = ["node", "parent", "cell_type", "blastomeres", "cells", "outcome", "provisional"]
TEST_COLUMNS = ["p_value", "level", "null", "draws", "gap_spread", "pac"]
GENE_COLUMNS = ["node", "gene", "votes", "importance"]
CELL_COLUMNS = ["cell", "embryo", "cell_type", "confidence", "provisional", "cluster"]
SCATTER_COLUMNS = ["node", "cell", "child", "gene", "expression", "error"]


def node_names(root: Node) -> dict[int, str]:
    """By `id`: the types are C1, C2, ... and the splits N1, N2, ..."""
    splits = [node for node in root.walk() if node.children]
    return {
        id(node): f"{letter}{number}"
        for letter, nodes in (("N", splits), ("C", root.types))
        for number, node in enumerate(nodes, start=1)
    }


def outcome(node: Node) -> str:
    if node.children:
        return "split"
    if node.evidence:
        is_noise = node.evidence.is_significant
        return "split within the error bars" if is_noise else "no evidence of a split"
    return "one blastomere" if node.blastomeres == 1 else "too few embryos to test"


def tree_table(root: Node, names: dict[int, str]) -> pd.DataFrame:
    parents = {id(child): names[id(node)] for node in root.walk() for child in node.children}
    rows, provisional = [], set(map(id, root.provisional))
    for node in root.walk():
        name, test = names[id(node)], node.evidence
        row: list[Any] = [name, parents.get(id(node)), None if node.children else name]
        row += [node.blastomeres, len(node.cells), outcome(node), id(node) in provisional]
        row += (
            [test.p_value, test.level, test.null, test.draws, test.gap_spread]
            if test
            else [None] * 5
        )
        rows.append([*row, node.split.pac if node.split else None])
    return pd.DataFrame(rows, columns=TREE_COLUMNS + TEST_COLUMNS).astype({"draws": "Int64"})


def plotted_genes(node: Node, genes: Ints, mean: Floats) -> Ints:
    """The leading gene, and the one that with it best parts the two closest children."""
    centres = np.array([mean[np.ix_(child.cells, genes)].mean(axis=0) for child in node.children])
    gaps = np.array([np.square(first - second) for first, second in combinations(centres, 2)])
    partners = np.argsort(-(gaps[:, :1] + gaps[:, 1:]).min(axis=0), kind="stable")
    return genes[[0, *(1 + partners[:1])]]


def split_tables(
    root: Node, names: dict[int, str], data: anndata.AnnData
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each split's elected genes, and every cell's posterior for two of them."""
    genes, points = [], []
    mean, error = data.X, data.layers["error"]
    for node in root.walk():
        if (split := node.split) is None:
            continue
        name = names[id(node)]
        elected = zip(data.var_names[split.genes], split.votes, split.importance, strict=True)
        genes += [(name, *gene) for gene in elected]
        points += [
            (name, data.obs_names[c], names[id(child)], data.var_names[g], mean[c, g], error[c, g])
            for g in plotted_genes(node, split.genes, mean)
            for child in node.children
            for c in np.sort(child.cells)
        ]
    return pd.DataFrame(genes, columns=GENE_COLUMNS), pd.DataFrame(points, columns=SCATTER_COLUMNS)


def shared_genes(expression: anndata.AnnData) -> anndata.AnnData:
    """Only a gene that every embryo has read can mark a type."""
    return in_name_order(expression[:, expression.var["in_every_embryo"].to_numpy()].copy())


def grow_tree(
    data: anndata.AnnData,
    *,
    stage: int,
    sides: int,
    copies: int,
    cell_types: Mapping[str, Any],
    rng: np.random.Generator,
) -> Node:
    places = stage * sides // 2
    if places % copies:
        raise InputError(f"stage {stage} is odd, so it cannot be mirrored. Set `symmetric: false`.")
    embryos, settings = (
        pd.factorize(data.obs["embryo"].to_numpy(str))[0],
        TypingSettings.of(cell_types),
    )
    return find_cell_types(
        data.X,
        data.layers["error"],
        embryos,
        places=places,
        copies=copies,
        settings=settings,
        rng=rng,
    )


def type_cells(
    expression: anndata.AnnData,
    *,
    stage: int,
    sides: int,
    copies: int,
    cell_types: Mapping[str, Any],
    seed: int,
) -> dict[str, pd.DataFrame]:
    """Each cell's type (`cell_types`), the `tree` of clusters, its splits' `genes` and `points`,
    and its `agreement` with the blastomeres that are known.
    """
    data, rng = shared_genes(expression), stream(seed, "lineage.cell_types", stage=stage)
    root = grow_tree(data, stage=stage, sides=sides, copies=copies, cell_types=cell_types, rng=rng)
    embryos = data.obs["embryo"].to_numpy(str)
    names, confidence = node_names(root), np.empty(len(embryos))
    for leaf in root.types:
        confidence[leaf.cells] = leaf.confidence
    types = np.array([names[id(leaf)] for leaf in root.types])[root.labels]
    tree = tree_table(root, names)
    tree.insert(0, "stage", stage)
    leaves = tree.dropna(subset="cell_type").set_index("node")
    genes, points = split_tables(root, names, data)
    found = f"{len(root.types)} cell types" if root.children else f"one cell type ({outcome(root)})"
    doubtful = f" Of those types, {leaves.provisional.sum()} are provisional."
    logging.getLogger(__name__).info(
        f"Stage {stage}: {found} in {len(embryos)} cells of {len(set(embryos))} embryos."
        + doubtful * bool(leaves.provisional.any())
    )
    cells = {"cell": data.obs_names, "embryo": embryos, "cluster": types, "confidence": confidence}
    cells["provisional"] = leaves.provisional[types].to_numpy()
    for name in ("blastomere", "side"):
        cells[name] = data.obs[name].to_numpy(str) if name in data.obs else ""
    markers = data.X[:, data.var_names.get_indexer(genes.gene.unique())]
    typed, agreement = with_known_cells(
        pd.DataFrame(cells), leaves.blastomeres, markers, stage=stage, copies=copies
    )
    agreement.insert(0, "stage", stage)
    typed = (
        typed.set_index("cell")
        .loc[list(expression.obs_names)]
        .reset_index()[[*CELL_COLUMNS, "blastomere", "side"]]
    )
    tables = {"cell_types": typed, "tree": tree, "genes": genes, "points": points}
    return tables | {"agreement": agreement}
