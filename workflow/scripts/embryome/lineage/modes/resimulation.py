"""Simulates a stage's data from its own sparse model."""

from dataclasses import replace

import numpy as np

from embryome.lineage.modes.sparse import SparseModel
from embryome.lineage.variation.named_expression import NamedExpression
from embryome.maxent.model import join_halves
from embryome.maxent.resampling import resimulate
from embryome.streams import stream


def resimulate_stage(
    zygotic: NamedExpression, fitted: SparseModel, *, stage: int, seed: int
) -> NamedExpression:
    covariance = join_halves(fitted.model.inverses(fitted.parameters))
    types = np.tile(fitted.layout.types, fitted.layout.copies)
    rng = stream(seed, "lineage.resimulate", stage=stage)
    return replace(zygotic, expression=resimulate(zygotic.expression, covariance, types, rng=rng))
