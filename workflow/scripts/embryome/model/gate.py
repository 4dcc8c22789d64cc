"""Whether a model has learned enough for its embeddings and networks to mean anything."""

from collections.abc import Mapping
from typing import NamedTuple

STANDARD_ERRORS = 2
ADVICE = {
    "informed": "Raise `training.epochs`; if the loss rose or is nan, lower "
    "`training.learning_rate`.",
    "random": "Set `training.start: informed`, or raise `training.epochs`.",
    "pretrained": "These cells are unlike those that it was trained on: see "
    "tables/vocabulary_coverage.tsv, and remove `pretrained` to train on them.",
}


class GateVerdict(NamedTuple):
    passed: bool
    message: str


def beats_frequencies(quality: Mapping[str, float], *, min_gain: float) -> bool:
    """By more than chance: an informed start is level with them before it learns anything."""
    margin = STANDARD_ERRORS * quality["gain_standard_error"]
    return quality["gain_over_frequencies"] - margin > min_gain  # false after divergence to NaN


def judge(quality: Mapping[str, float], *, min_gain: float | None, origin: str) -> GateVerdict:
    """`origin` is `pretrained`, or the setting `training.start`."""
    losses = (
        f"Held-out loss is {quality['validation_loss']:.3f}, against "
        f"{quality['frequency_baseline_loss']:.3f} from gene frequencies alone and "
        f"{quality['rank_baseline_loss']:.3f} from rank alone."
    )
    if min_gain is None or beats_frequencies(quality, min_gain=min_gain):
        return GateVerdict(True, losses)
    return GateVerdict(
        False,
        f"The model does not beat plain gene frequencies{f' by {min_gain}' * bool(min_gain)} "
        f"with confidence, so its embeddings and networks would be noise. {losses} "
        f"{ADVICE[origin]} To go on regardless, set `gate.min_gain: null`.",
    )
