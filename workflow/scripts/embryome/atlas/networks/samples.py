"""The cells that the controls draw, and the network of one draw."""

from dataclasses import dataclass
from typing import NamedTuple

from embryome.arrays import Floats, Ints


@dataclass(frozen=True)
class ControlSample:
    balanced: Ints  # this and the next are draws x stages x cells
    permuted: Ints


class DrawnNetwork(NamedTuple):
    control: str
    draw: int
    stage_order: int
    stage_genes: int
    edges_before_pruning: int
    tokens: Ints
    source: Ints  # this and the next index `tokens`
    target: Ints
    weight: Floats
