"""Whether a model has learned enough for its embeddings and networks to mean anything."""

from collections.abc import Container, Mapping
from typing import NamedTuple

STANDARD_ERRORS = 2
LOSES = "The model loses to its simple rival"
LOWER_RATE = "If the loss rose or is nan, lower `training.learning_rate`."
PRETRAINED_ADVICE = (
    "These cells are unlike those that it was trained on: see tables/vocabulary_coverage.tsv, "
    "and remove `pretrained` to train on them."
)


class Rival(NamedTuple):
    metric: str
    name: str


LOW_RANK = Rival("low_rank_baseline_loss", "a low-rank model")
RANK_RULE = Rival("rank_baseline_loss", "the rank rule")


class GateVerdict(NamedTuple):
    passed: bool
    message: str


def rival_in(metrics: Container[str]) -> Rival:
    """Only hidden molecules are scored against a low-rank model, so a table tells its task."""
    return LOW_RANK if LOW_RANK.metric in metrics else RANK_RULE


def rival_warning(quality: Mapping[str, float]) -> str:
    """Empty if the model's held-out loss is below its rival's."""
    rival = rival_in(quality)
    loss, rival_loss = quality["validation_loss"], quality[rival.metric]
    if loss < rival_loss:
        return ""
    return f"{LOSES}, {rival.name} (held-out loss {loss:.3f} against {rival_loss:.3f})."


def beats_frequencies(quality: Mapping[str, float], *, min_gain: float) -> bool:
    """By more than chance: an informed start is level with them before it learns anything."""
    margin = STANDARD_ERRORS * quality["gain_standard_error"]
    return quality["gain_over_frequencies"] - margin > min_gain  # false after divergence to NaN


def advice(rival: Rival, origin: str) -> str:
    if origin == "pretrained":
        return PRETRAINED_ADVICE
    if rival == RANK_RULE:
        start = "set `training.start: informed`, " * (origin == "random")
        return (
            "The paper's task needs very many cells and steps: use `preset: standard`, "
            f"{start}or raise `training.epochs`. {LOWER_RATE}"
        )
    return (
        "The cells may be too few or too alike. Add cells, or raise `training.effort` "
        f"(`training.epochs`, if you set it). {LOWER_RATE}"
    )


def judge(quality: Mapping[str, float], *, min_gain: float | None, origin: str) -> GateVerdict:
    """`origin` is `pretrained`, or the setting `training.start`."""
    rival = rival_in(quality)
    losses = (
        f"Held-out loss is {quality['validation_loss']:.3f}, against "
        f"{quality['frequency_baseline_loss']:.3f} from gene frequencies alone and "
        f"{quality[rival.metric]:.3f} from {rival.name}."
    )
    if min_gain is not None and not beats_frequencies(quality, min_gain=min_gain):
        return GateVerdict(
            False,
            f"The model does not beat plain gene frequencies{f' by {min_gain}' * bool(min_gain)} "
            f"with confidence, so its embeddings and networks would be noise. {losses} "
            f"{advice(rival, origin)} To go on regardless, set `gate.min_gain: null`.",
        )
    if rival_warning(quality):
        doubt = f"{LOSES}, so treat what comes from it with doubt."
        return GateVerdict(True, f"{doubt} {losses} {advice(rival, origin)}")
    return GateVerdict(True, losses)
