"""The sparse search in one call, for those that repeat it on many small sets of draws."""

import numpy as np

from embryome.arrays import Floats
from embryome.maxent.covariances import average
from embryome.maxent.model import Model
from embryome.maxent.ranking import Ranking, rank
from embryome.maxent.selection import penalty_path
from embryome.maxent.twins import Twins


def rank_groups(model: Model, draws: Floats, penalties: Floats, twins: Twins) -> Ranking:
    paths = (
        [fit.parameters[model.n_within :] for fit in penalty_path(model, draw, penalties)]
        for draw in np.where(np.isnan(draws), average(draws), draws)
    )
    return rank(np.array([twins.totals(np.array(path)) for path in paths]))
