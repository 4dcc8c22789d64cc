"""The batches of penalised fits behind a sparse model."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from embryome.maxent.search import PenalisedFits


def write_fits(fits: PenalisedFits, path: Path) -> None:
    np.savez_compressed(path, values=fits.values, converged=fits.converged)


def read_fits(paths: Iterable[Path]) -> PenalisedFits:
    """Joined in the order given."""
    batches = [dict(np.load(path)) for path in paths]
    return PenalisedFits(
        *(np.concatenate([b[key] for b in batches]) for key in PenalisedFits._fields)
    )
