"""The ways to link genes. Each is one file in `methods/`, which defines `RECIPE`."""

import importlib
import math
import pkgutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from embryome.arrays import Ints
from embryome.atlas.networks import methods
from embryome.atlas.networks.edges import Method
from embryome.errors import InputError
from embryome.model.encoder import Encoder
from embryome.model.tokens import CELLS_PER_BLOCK, Tokens, occurrences, paired_tokens


@dataclass(frozen=True)
class MethodRecipe:
    build: Callable[[Encoder, Tokens], Method]  # does once what every set of cells can share
    reads_counts: bool  # or else only the genes that have a token
    uses_model: bool

    def cells_with(self, tokens: Tokens, cells: Ints) -> Ints:
        """In how many of these cells the method sees each token."""
        if self.reads_counts:
            blocks = np.split(cells, range(CELLS_PER_BLOCK, len(cells), CELLS_PER_BLOCK))
            return np.sum([tokens.counts[block].getnnz(axis=0) for block in blocks], axis=0)
        ids = paired_tokens(tokens.ids, tokens.levels)
        return occurrences(ids, cells, vocabulary_size=tokens.vocabulary.size)

    def own_genes(
        self, tokens: Tokens, cells: Ints, *, min_cells: int, min_occurrences: int
    ) -> Ints:
        """The tokens with enough data. Among very few cells, half of them are enough."""
        least = max(min(min_cells, math.ceil(len(cells) / 2)), min_occurrences)
        return np.flatnonzero(self.cells_with(tokens, cells) >= least)

    def shared_genes(
        self, tokens: Tokens, stages: Iterable[Ints], *, min_cells: int, min_occurrences: int
    ) -> Ints:
        """The panel on which stages are compared. That of tokens has the paper's looser rule."""
        least = min_cells if self.reads_counts else 1
        own = [
            self.own_genes(tokens, cells, min_cells=least, min_occurrences=min_occurrences)
            for cells in stages
        ]
        return np.flatnonzero(np.bincount(np.concatenate(own)) == len(own))


def recipe_of(name: str) -> MethodRecipe:
    known = [module.name for module in pkgutil.iter_modules(methods.__path__)]
    if name not in known:
        raise InputError(f"network.method: there is no {name!r}. Choose from: {', '.join(known)}.")
    return importlib.import_module(f"{methods.__name__}.{name}").RECIPE
