"""Cell types by hierarchical clustering under the constraints of an invariant lineage."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from embryome.arrays import Floats, Ints
from embryome.lineage.types.consensus import Resampling, find_consensus, shap_importance
from embryome.lineage.types.constrained import EmbryoPlaces
from embryome.lineage.types.gene_votes import elect_genes, most_variable, noise_scale
from embryome.lineage.types.split_evidence import SplitTest, weigh_split

# Above this, a split lies within the error bars. Genes with a read or none can pass the test so.
MOST_PAC = 0.5
CANDIDATES = 300  # only so many of a group's most variable genes can receive votes


@dataclass(frozen=True)
class TypingSettings:
    trials: int
    genes: int
    level: float
    permutations: int
    resampling: Resampling

    @classmethod
    def of(cls, section: Mapping[str, Any]) -> Self:
        """From the config's `cell_types`."""
        return cls(**{**section, "resampling": Resampling(**section["resampling"])})


@dataclass(frozen=True)
class SplitGenes:
    """The elected genes, the most important first. A dropped gene has no importance."""

    genes: Ints
    votes: Floats
    importance: Floats
    pac: float


@dataclass(frozen=True)
class Node:
    """A group of cells. A node with no children is a cell type."""

    cells: Ints
    blastomeres: int
    confidence: Floats  # for each cell, that every split above placed it rightly
    evidence: SplitTest | None = None  # None where there was nothing to test
    split: SplitGenes | None = None
    children: tuple["Node", ...] = ()

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def types(self) -> list["Node"]:
        return [node for node in self.walk() if not node.children]

    @property
    def provisional(self) -> list["Node"]:
        """From the root: each provisional split, and all that lies below one."""
        if self.children and self.evidence and self.evidence.is_provisional:
            return list(self.walk())
        return [node for child in self.children for node in child.provisional]

    @property
    def labels(self) -> Ints:
        """From the root: each cell's index in `types`."""
        labels = np.empty(len(self.cells), np.int64)
        for label, leaf in enumerate(self.types):
            labels[leaf.cells] = label
        return labels


def find_cell_types(
    mean: Floats,
    error: Floats,
    embryos: Ints,
    *,
    places: int,
    copies: int,
    settings: TypingSettings,
    rng: np.random.Generator,
) -> Node:
    """The tree of types, from a posterior of cells x genes.

    A complete embryo has `places` cells, and `copies` of each blastomere. Each group is tested at
    its share of `settings.level`, so that level bounds the chance of any false split in the whole
    tree (Meinshausen 2008).
    """

    def grow(cells: Ints, room: int, confidence: Floats, rng: np.random.Generator) -> Node:
        leaf = Node(cells, room // copies, confidence)
        if leaf.blastomeres < 2 or mean.shape[1] == 0:
            return leaf
        layout = EmbryoPlaces.of(embryos[cells], places=room, copies=copies)
        if (layout.sizes > 1).sum() < 2:
            return leaf
        scale = noise_scale(mean[cells], error[cells], layout)
        centred = layout.centre(mean[cells] / scale)
        candidates = most_variable(centred, CANDIDATES)
        centred = centred[:, candidates]
        evidence = weigh_split(
            mean[np.ix_(cells, candidates)] / scale[candidates],
            layout,
            genes=settings.genes,
            level=settings.level * room / places,
            permutations=settings.permutations,
            rng=rng,
        )
        if not evidence.is_significant:
            return Node(cells, leaf.blastomeres, confidence, evidence)

        elected, votes = elect_genes(
            centred, layout, trials=settings.trials, count=settings.genes, rng=rng
        )
        # Genes that say least about the split that passed the test are dropped first.
        order = np.argsort(-np.abs(evidence.halves @ centred[:, elected]), kind="stable")
        genes, votes = candidates[elected[order]], votes[order]
        values, errors = (part[np.ix_(cells, genes)] / scale[genes] for part in (mean, error))
        found = find_consensus(values, errors, layout, settings=settings.resampling, rng=rng)
        if found.pac > MOST_PAC:
            return Node(cells, leaf.blastomeres, confidence, evidence)
        importance = np.full(len(genes), np.nan)
        importance[found.genes] = shap_importance(values[:, found.genes], found.labels)
        order = np.argsort(-importance, kind="stable")
        split = SplitGenes(genes[order], votes[order], importance[order], found.pac)

        members = [found.labels == label for label in range(len(found.rooms))]
        levels = [-values[member, order[0]].sum() / max(member.sum(), 1) for member in members]
        confidences = confidence * found.confidence
        children = tuple(
            grow(
                cells[members[label]], int(found.rooms[label]), confidences[members[label]], stream
            )
            for label, stream in zip(np.argsort(levels), rng.spawn(len(members)), strict=True)
        )
        return Node(cells, leaf.blastomeres, confidence, evidence, split, children)

    # The order of the input can betray the cells' identities, so none of it is kept.
    cells = np.lexsort([rng.random(len(embryos)), embryos])
    return grow(cells, places, np.ones(len(cells)), rng)
