"""Whether the model is worth using: against its simple rival, its own start, and PCA."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from embryome.atlas.estimates import (
    Estimate,
    embryo_means,
    embryo_weights,
    from_resamples,
    weighted_means,
)
from embryome.claims.atlas_rows import AtlasTables, above, first_estimate, shown, within
from embryome.claims.verdicts import UNDERPOWERED, Claim, weakest
from embryome.model.gate import LOW_RANK, rival_in, rival_warning
from embryome.replicates import has_embryos

LABELS = {"cell_type": "cell type", "time": "time", "domain": "domain"}
RIVALS = {"untrained": "the untrained model", "PCA": "PCA"}


def held_out_leads(
    cells: pd.DataFrame, *leads: pd.Series, resamples: int, rng: np.random.Generator
) -> list[Estimate]:
    return embryo_means(
        np.column_stack(leads),
        pd.factorize(cells["embryo"])[0],
        sizes=cells["tokens"].to_numpy(),
        resamples=resamples,
        rng=rng,
    )


def low_rank_claim(losses: pd.DataFrame, *, resamples: int, rng: np.random.Generator) -> Claim:
    cells = losses[losses["set"] == "held out"]
    model = cells["validation_loss"]
    leads = cells[LOW_RANK.metric] - model, cells["frequency_baseline_loss"] - model
    lead, gain = held_out_leads(cells, *leads, resamples=resamples, rng=rng)
    return Claim(
        "Model: It predicts hidden molecules better than a low-rank model "
        "(lead in held-out loss, nats)",
        "not measured",
        *lead,
        f"Its lead over gene frequencies alone is {shown(gain)}.",
        above(0, lead),
    )


def shortcut_claim(losses: pd.DataFrame, *, resamples: int, rng: np.random.Generator) -> Claim:
    """The model sees both neighbours in rank and the rule only one, so a lead is not enough.

    Swapping the context for genes of like median must also cost the model more than the rule.
    """
    cells = losses[losses["set"] == "held out"]
    model, rule = cells["validation_loss"], cells["rank_baseline_loss"]
    swap_cost = cells["swapped_context_loss"] - model - (cells["swapped_rank_baseline_loss"] - rule)
    leads = rule - model, swap_cost
    lead, from_context = held_out_leads(cells, *leads, resamples=resamples, rng=rng)
    return Claim(
        "Model: It learned more than the rank shortcut (lead in held-out loss, nats)",
        "not measured",
        *lead,
        "Swapping the context for genes of like median costs the model more than the shortcut by "
        f"{shown(from_context)}.",
        above(0, lead, from_context),
    )


def rival_claim(
    losses: pd.DataFrame, quality: pd.DataFrame, *, resamples: int, rng: np.random.Generator
) -> Claim:
    """The gate asks other questions of the same cells, and this row never contradicts it."""
    claim_of = low_rank_claim if rival_in(losses) == LOW_RANK else shortcut_claim
    claim = claim_of(losses, resamples=resamples, rng=rng)
    if warning := rival_warning(dict(quality.itertuples(index=False))):
        verdict = weakest([claim.verdict, UNDERPOWERED])
        return claim._replace(control=f"{warning} {claim.control}", verdict=verdict)
    return claim


def overfitting_claim(
    losses: pd.DataFrame,
    *,
    margin: float,
    is_pretrained: bool,
    resamples: int,
    rng: np.random.Generator,
) -> Claim:
    claim = Claim(
        "Methods: The model does not overfit (held-out less training loss, nats)",
        "nearly identical losses",
    )
    if is_pretrained:
        return claim._replace(control="Not tested: the model was trained on other cells.")
    sums = losses.assign(loss=losses["validation_loss"] * losses["tokens"])
    sums = (
        sums.groupby(["embryo", "set"], observed=True)[["loss", "tokens"]]
        .sum()
        .unstack("set", fill_value=0)
    )
    loss, tokens = (
        sums[k].reindex(columns=["held out", "training"]).to_numpy(float)
        for k in ("loss", "tokens")
    )
    weights = embryo_weights(len(sums), resamples=resamples, rng=rng)
    held_out, training = weighted_means(weights, loss / tokens.clip(min=1), tokens).T
    gap, limit = from_resamples(held_out - training, embryos=len(sums)), margin * held_out[0]
    control = f"Both as in testing, without dropout. Nearly identical means within {limit:.3g}."
    return Claim(claim.claim, claim.paper, *gap, control, within(limit, gap))


def accuracy_claims(accuracy: pd.DataFrame, *, by_embryo: bool = True) -> Iterator[Claim]:
    held_out = "embryo" if by_embryo else "random fifth"
    needs = "more than one embryo" if by_embryo else "more cells"
    source = "from other embryos" if by_embryo else "of held-out cells, which may share an embryo"
    for label, name in LABELS.items():
        rows = accuracy[(accuracy["label"] == label) & (accuracy["held_out"] == held_out)]
        scores = dict(zip(rows["method"], rows["accuracy"], strict=True))
        for rival, rival_name in RIVALS.items():
            text = (
                f"Model: Its embeddings predict {name} better than {rival_name} (lead in accuracy)"
            )
            claim = Claim(text, "not measured")
            if not scores:
                yield claim._replace(control=f"Not tested: no cell has a `columns.{label}`.")
            elif math.isnan(scores["trained"]):
                why = f"Not tested: it needs more than one {name}, and {needs}."
                yield claim._replace(control=why)
            else:
                lead = first_estimate(
                    rows[rows["method"] == rival], ("trained_lead", "lead_low", "lead_high")
                )
                listed = ", ".join(f"{method} {score:.3f}" for method, score in scores.items())
                control = f"Nearest neighbours {source}: {listed}."
                yield Claim(text, claim.paper, *lead, control, above(0, lead))


def model_claims(
    tables: AtlasTables,
    *,
    margin: float,
    is_pretrained: bool,
    resamples: int,
    rng: np.random.Generator,
) -> Iterator[Claim]:
    losses = tables["losses"].dropna(subset="embryo")
    yield rival_claim(losses, tables["quality"], resamples=resamples, rng=rng)
    yield from accuracy_claims(tables["accuracy"], by_embryo=has_embryos(losses))
    yield overfitting_claim(
        losses, margin=margin, is_pretrained=is_pretrained, resamples=resamples, rng=rng
    )
