"""Whether a model has learned enough for its embeddings and networks to mean anything."""

from collections.abc import Mapping

STANDARD_ERRORS = 2


def beats_frequencies(quality: Mapping[str, float], *, min_gain: float) -> bool:
    """By more than chance: an informed start is level with them before it learns anything."""
    margin = STANDARD_ERRORS * quality["gain_standard_error"]
    return quality["gain_over_frequencies"] - margin > min_gain  # false after divergence to NaN
