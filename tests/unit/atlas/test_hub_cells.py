"""Hub trials where few cells hold a neighbourhood's genes, as in shallow data."""

import numpy as np
import pandas as pd

from embryome.atlas.perturbation.design import plan_perturbations
from embryome.model.tokens import FIRST_GENE, Tokens, Vocabulary
from embryome.replicates import NOT_RECORDED
from embryome.settings.defaults import dataset_settings


def test_hub_trials_use_the_rare_cells_and_the_hubs_that_can_be_masked():
    genes = np.array([f"g{number}" for number in range(60)])
    # Stars around g0 and g10, and a larger one around g20, which is never a token.
    targets = np.repeat([0, 10, 20], [5, 5, 20])
    sources = [*range(1, 6), *range(11, 16), *range(21, 41)]
    edges = pd.DataFrame({"source": genes[sources], "target": genes[targets], "weight": 1.0})
    ids = FIRST_GENE + np.tile([50, 51, 52, 53], (1000, 1))
    ids[::100] = FIRST_GENE + np.array([0, 1, 10, 11])
    tokens = Tokens(ids, np.ones(1000, dtype=bool), Vocabulary(list(genes), np.ones(60)))
    cells = pd.DataFrame({"cell": range(1000), "embryo": NOT_RECORDED})
    stages = {"a": np.arange(500), "b": np.arange(500, 1000)}
    panel = np.setdiff1d(FIRST_GENE + np.arange(60), FIRST_GENE + 20)
    options = dataset_settings("atlas")["perturbation"] | {"focus_stage": "b", "seed": 0}
    options |= {"cells": 4, "hubs": 1, "neighbourhood_sizes": [3]}
    trials, targets = plan_perturbations(tokens, cells, stages, panel, [edges] * 2, [], **options)
    hubs = trials.query("scheme == 'hub'")
    assert hubs.groupby("stage")["cell"].nunique().tolist() == [4, 4]
    assert (hubs["row"] % 100 == 0).all()
    assert set(targets.query("scheme == 'hub'")["hub"]) == {"g0"}
