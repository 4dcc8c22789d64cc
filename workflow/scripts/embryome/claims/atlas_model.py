"""Whether the model is worth using: against its simple rival, its own start, and PCA.

These rows are about the one model that the run keeps, so training is no source of doubt.
"""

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
from embryome.claims.atlas_rows import (
    AtlasTables,
    Basis,
    Condition,
    embryos_in,
    first_estimate,
    judged,
    shown,
    within,
)
from embryome.claims.verdicts import SUPPORTED, UNDERPOWERED, Claim, not_tested
from embryome.model.gate import LOW_RANK, rival_in, rival_warning
from embryome.replicates import has_embryos

LABELS = {"cell_type": "cell type", "time": "time", "domain": "domain"}
RIVALS = {"untrained": "the untrained model", "PCA": "PCA"}
LEAD = "The value is its lead in held-out loss, in nats."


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


def basis_of(cells: pd.DataFrame) -> Basis:
    return Basis(len(cells), embryos_in(cells))


def low_rank_claim(losses: pd.DataFrame, *, resamples: int, rng: np.random.Generator) -> Claim:
    cells = losses[losses["set"] == "held out"]
    model = cells["validation_loss"]
    leads = cells[LOW_RANK.metric] - model, cells["frequency_baseline_loss"] - model
    lead, gain = held_out_leads(cells, *leads, resamples=resamples, rng=rng)
    text = "Model: It predicts hidden molecules better than a low-rank model."
    control = f"Its lead over gene frequencies alone is {shown(gain)}."
    claim = Claim(text, "not measured", control=LEAD)
    return judged(claim, lead, control, [Condition([lead])], basis_of(cells))


def shortcut_claim(losses: pd.DataFrame, *, resamples: int, rng: np.random.Generator) -> Claim:
    """The model sees both neighbours in rank and the rule only one, so a lead is not enough.

    Swapping the context for genes of like median must also cost the model more than the rule.
    """
    cells = losses[losses["set"] == "held out"]
    model, rule = cells["validation_loss"], cells["rank_baseline_loss"]
    swap_cost = cells["swapped_context_loss"] - model - (cells["swapped_rank_baseline_loss"] - rule)
    leads = rule - model, swap_cost
    lead, from_context = held_out_leads(cells, *leads, resamples=resamples, rng=rng)
    claim = Claim("Model: It learned more than the rank shortcut.", "not measured", control=LEAD)
    control = (
        "Swapping the context for genes of like median costs the model more than the shortcut by "
        f"{shown(from_context)}."
    )
    conditions = [Condition([lead]), Condition([from_context])]
    return judged(claim, lead, control, conditions, basis_of(cells))


def rival_claim(
    losses: pd.DataFrame, quality: pd.DataFrame, *, resamples: int, rng: np.random.Generator
) -> Claim:
    """The gate asks other questions of the same cells, and this row never contradicts it."""
    claim_of = low_rank_claim if rival_in(losses) == LOW_RANK else shortcut_claim
    claim = claim_of(losses, resamples=resamples, rng=rng)
    if warning := rival_warning(dict(quality.itertuples(index=False))):
        claim = claim._replace(control=f"{warning} {claim.control}")
        if claim.verdict == SUPPORTED:
            return claim._replace(verdict=UNDERPOWERED, to_settle="A better-trained model.")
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
        "Model: It does not overfit.",
        "nearly identical losses",
        control="The value is the held-out loss less the training loss, in nats.",
    )
    if is_pretrained:
        return not_tested(claim, "the model was trained on other cells")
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
    return judged(claim, gap, control, within(limit, [gap]), basis_of(losses))


def accuracy_claims(accuracy: pd.DataFrame, *, by_embryo: bool = True) -> Iterator[Claim]:
    held_out = "embryo" if by_embryo else "random fifth"
    needs = "each of them in more than one embryo" if by_embryo else "more cells"
    source = "from other embryos" if by_embryo else "of held-out cells, which may share an embryo"
    for label, name in LABELS.items():
        rows = accuracy[(accuracy["label"] == label) & (accuracy["held_out"] == held_out)]
        scores = dict(zip(rows["method"], rows["accuracy"], strict=True))
        for rival, rival_name in RIVALS.items():
            text = f"Model: Its embeddings predict {name} better than {rival_name}."
            claim = Claim(text, "not measured", control="The value is its lead in accuracy.")
            if not scores:
                yield not_tested(claim, f"no cell has a `columns.{label}`")
            elif math.isnan(scores["trained"]):
                yield not_tested(claim, f"it needs more than one {name}, and {needs}")
            else:
                own = rows[rows["method"] == rival]
                lead = first_estimate(own, ("trained_lead", "lead_low", "lead_high"))
                listed = ", ".join(f"{method} {score:.3f}" for method, score in scores.items())
                control = f"Nearest neighbours {source}: {listed}."
                basis = Basis(own["cells"].iloc[0], own["embryos"].iloc[0] * by_embryo)
                yield judged(claim, lead, control, [Condition([lead])], basis)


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
    yield from accuracy_claims(tables["accuracy"], by_embryo=has_embryos(tables["cells"]))
    yield overfitting_claim(
        losses, margin=margin, is_pretrained=is_pretrained, resamples=resamples, rng=rng
    )
