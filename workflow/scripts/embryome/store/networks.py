"""A stage's network before it is pruned, as in `attention/<stage>.npz`, and its resamples."""

from pathlib import Path

import numpy as np

from embryome.atlas.networks.edges import CandidateNetwork, Resamples, StrongestEdges

PANEL, OWN, RESAMPLES = "panel.npz", "own.npz", "resamples.npz"  # in each stage's folder
PER_GENE = ("targets", "weights", "sent", "received", "occurrences")


def write_candidates(network: CandidateNetwork, path: Path) -> None:
    arrays = vars(network) | vars(network.edges)
    del arrays["edges"]
    np.savez(path, **arrays)


def read_candidates(path: Path) -> CandidateNetwork:
    with np.load(path) as stored:
        return CandidateNetwork(
            genes=stored["genes"].tolist(),
            tokens=stored["tokens"],
            n_cells=int(stored["n_cells"]),
            n_stage_genes=int(stored["n_stage_genes"]),
            edges=StrongestEdges(
                **{name: stored[name] for name in PER_GENE}, n_edges=int(stored["n_edges"])
            ),
        )


def write_resamples(resamples: Resamples, path: Path) -> None:
    np.savez(path, **vars(resamples))


def read_resamples(path: Path) -> Resamples:
    with np.load(path) as stored:
        return Resamples(stored["targets"], stored["weights"], str(stored["over"]))
