"""One class of genes at one stage, with the names behind its numbers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from embryome.maxent.resampling import NoisyCells


@dataclass(frozen=True)
class NamedExpression:
    expression: NoisyCells
    genes: list[str]
    type_names: list[str]
    known: NDArray[np.str_]  # each cell's blastomere and side, which are "" unless the user knows
