"""The network that attention is scored against: the user's, or else the planted one."""

from pathlib import Path

import numpy as np
from scipy import sparse

from embryome.arrays import Ints
from embryome.atlas.networks.measures import known_pairs
from embryome.errors import InputError
from embryome.inputs.gene_names import gene_finder
from embryome.inputs.sheets import read_sheet, require_filled
from embryome.inputs.text import tidy
from embryome.model.tokens import FIRST_GENE, PAD, Vocabulary
from embryome.steps.job import Job
from embryome.store.tokens import read_vocabulary
from embryome.tables import read_table

ENDS = ["source", "target"]


def listed_edges(path: Path, vocabulary: Vocabulary, job: Job) -> Ints:
    """A name that could be either of two genes is neither."""
    sheet = read_sheet(path, required=ENDS)
    require_filled(sheet, path, ENDS)
    find = gene_finder(vocabulary.genes)

    def token(name: str) -> int:
        found = find(tidy(name))
        return FIRST_GENE + found[0] if len(found) == 1 else PAD

    ends = np.array([[token(name) for name in sheet[end]] for end in ENDS], dtype=np.int32)
    is_usable = (ends != PAD).all(axis=0) & (ends[0] != ends[1])
    if not is_usable.any():
        raise InputError(
            f"known_network: no edge of {path} joins two genes of the atlas, whose genes have "
            f"names such as {', '.join(vocabulary.genes[:3])}. List them by those names."
        )
    job.tell(f"{is_usable.sum():,} of the {len(sheet):,} known edges join two genes of the atlas.")
    return ends[:, is_usable]


def planted_edges(path: Path, vocabulary: Vocabulary) -> Ints:
    """Every two genes of one program."""
    genes = read_table(path).dropna(subset="program")
    genes["token"] = vocabulary.tokens_of(genes["gene"])
    members = genes.loc[genes["token"] != PAD, ["role", "program", "token"]]
    return members.merge(members, on=["role", "program"])[["token_x", "token_y"]].to_numpy().T


def run(job: Job) -> None:
    vocabulary = read_vocabulary(job.input["tokens"])
    if listed := job.input.get("listed"):
        first, second = listed_edges(listed, vocabulary, job)
    else:
        first, second = planted_edges(job.input["planted"], vocabulary)
    sparse.save_npz(job.output["known"], known_pairs(first, second, size=vocabulary.size))
