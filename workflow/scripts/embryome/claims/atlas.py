"""The verdict on each claim of the Zebraformer paper."""

from collections.abc import Mapping

import pandas as pd

from embryome.claims.atlas_model import model_claims
from embryome.claims.atlas_networks import network_claims
from embryome.claims.atlas_perturbation import perturbation_claims
from embryome.claims.atlas_rows import AtlasTables, with_replicate_caveat
from embryome.claims.atlas_similarity import similarity_claims
from embryome.claims.verdicts import claims_table
from embryome.streams import stream


def atlas_claims(
    tables: AtlasTables,
    *,
    domains: Mapping[str, str],
    comparable_within: Mapping[str, float],
    focus: int,
    is_pretrained: bool,
    resamples: int,
    seed: int,
) -> pd.DataFrame:
    """A row for each claim, the model's first. `focus` is the focus stage's place among stages.

    `tables` needs `cells`, `trends`, `quality`, `losses` and `accuracy`. A claim that rests on
    another table says that it was not tested if that one is absent.
    """
    claims = [
        *model_claims(
            tables,
            margin=comparable_within["loss"],
            is_pretrained=is_pretrained,
            resamples=resamples,
            rng=stream(seed, "atlas.claims"),
        ),
        *similarity_claims(tables, domains=domains),
        *network_claims(tables, focus=focus, margin=comparable_within["modularity"]),
        *perturbation_claims(tables, focus=focus, margin=comparable_within["perturbation"]),
    ]
    return claims_table(with_replicate_caveat(claims, tables["cells"]))
