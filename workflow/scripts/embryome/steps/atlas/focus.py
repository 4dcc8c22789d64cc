"""The stage at which the paper's hourglass has its waist."""

from typing import Any


def focus_order(settings: dict[str, Any]) -> int:
    stages, named = list(settings["stages"]), settings["perturbation"]["focus_stage"]
    return stages.index(named) if named else (len(stages) - 1) // 2
