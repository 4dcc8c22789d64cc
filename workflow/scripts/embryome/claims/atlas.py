"""The verdict on each claim of the Zebraformer paper."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from embryome.atlas.stages import focus_order
from embryome.claims.atlas_model import model_claims
from embryome.claims.atlas_networks import network_claims
from embryome.claims.atlas_perturbation import perturbation_claims
from embryome.claims.atlas_rows import AtlasTables, with_replicate_caveat
from embryome.claims.atlas_similarity import similarity_claims
from embryome.claims.verdicts import claims_table
from embryome.streams import stream


def atlas_claims(models: Sequence[AtlasTables], settings: Mapping[str, Any]) -> pd.DataFrame:
    """A row for each claim, those about the model first.

    `models` has the run's own tables, and then those of each further training seed. Its own need
    `cells`, `trends`, `quality`, `losses` and `accuracy`. A claim that rests on another table says
    that it was not tested if that one is absent.
    """
    tables, options, focus = models[0], settings["claims"], focus_order(settings)
    margins = options["comparable_within"]
    claims = [
        *model_claims(
            tables,
            margin=margins["loss"],
            is_pretrained=bool(settings["pretrained"]),
            resamples=settings["controls"]["resamples"],
            rng=stream(settings["seed"], "atlas.claims"),
        ),
        *similarity_claims(models, domains=options["domains"], peak_time=options["peak_time"]),
        *network_claims(tables, focus=focus, margin=margins["modularity"]),
        *perturbation_claims(models, focus=focus, margin=margins["perturbation"]),
    ]
    claims.sort(key=lambda claim: claim.claim.startswith("Fig."))
    table = claims_table(with_replicate_caveat(claims, tables["cells"]))
    if "design" in tables:
        stage = f'the stage "{list(settings["stages"])[focus]}"'
        table["claim"] = table["claim"].str.replace("the focus stage", stage, regex=False)
    return table
