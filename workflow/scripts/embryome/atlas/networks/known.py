"""The network that edges are scored against: the user's, or else the planted one."""

import logging
from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import sparse

from embryome.arrays import Ints
from embryome.errors import InputError
from embryome.inputs.gene_names import gene_finder
from embryome.inputs.text import tidy
from embryome.model.tokens import FIRST_GENE, PAD, Vocabulary

ENDS = ["source", "target"]
log = logging.getLogger(__name__)


def listed_edges(edges: pd.DataFrame, vocabulary: Vocabulary, *, where: object) -> Ints:
    """The tokens at both ends of each edge. A name that could be either of two genes is neither."""
    find = gene_finder(vocabulary.genes)

    def token(name: str) -> int:
        found = find(tidy(name))
        return FIRST_GENE + found[0] if len(found) == 1 else PAD

    ends = np.array([[token(name) for name in edges[end]] for end in ENDS], dtype=np.int32)
    is_usable = (ends != PAD).all(axis=0) & (ends[0] != ends[1])
    if not is_usable.any():
        raise InputError(
            f"known_network: no edge of {where} joins two genes of the atlas, whose genes have "
            f"names such as {', '.join(vocabulary.genes[:3])}. List them by those names."
        )
    log.info(f"{is_usable.sum():,} of the {len(edges):,} known edges join two genes of the atlas.")
    return ends[:, is_usable]


def planted_edges(true_genes: pd.DataFrame, vocabulary: Vocabulary) -> Ints:
    """The tokens of every two genes of one simulated program."""
    genes = true_genes.dropna(subset="program")
    genes = genes.assign(token=vocabulary.tokens_of(genes["gene"]))
    members = genes.loc[genes["token"] != PAD, ["role", "program", "token"]]
    return members.merge(members, on=["role", "program"])[["token_x", "token_y"]].to_numpy().T


def known_pairs(first: Ints, second: Ints, *, size: int) -> sparse.csr_array:
    """Which genes are linked, in either direction. A gene is not linked to itself."""
    ends = np.stack([first, second])[:, first != second]
    linked = np.ones(2 * ends.shape[1], dtype=bool)
    return sparse.csr_array((linked, tuple(np.hstack([ends, ends[::-1]]))), shape=(size, size))


def known_share(source: Ints, target: Ints, known: sparse.csr_array) -> dict[str, float]:
    """The share of edges that are known, and the share that random targets would get.

    Only genes with a known partner count as sources: of the others, nothing is known.
    """
    partners = known.sum(axis=1)
    is_scored = partners[source] > 0
    if not is_scored.any():
        return {"precision": np.nan, "chance": np.nan}
    source, target = source[is_scored], target[is_scored]
    return {
        "precision": known[source, target].mean(),
        "chance": partners[source].mean() / (len(partners) - 1),
    }


def known_edges(
    networks: Mapping[str, pd.DataFrame], known: sparse.csr_array, vocabulary: Vocabulary
) -> pd.DataFrame:
    """The `precision` and `chance` of each stage's table of edges."""
    rows = []
    for stage, edges in networks.items():
        ends = np.stack([vocabulary.tokens_of(edges[end]) for end in ENDS])
        genes, (source, target) = np.unique(ends, return_inverse=True)
        rows.append({"stage": stage} | known_share(source, target, known[genes][:, genes]))
    return pd.DataFrame(rows)
