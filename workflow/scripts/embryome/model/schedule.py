"""How long training goes on, and at what rate."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

FEWEST_STEPS = 300
CHECKS, PATIENCE, CHECKS_TO_COOL = 20, 5, 2


@dataclass
class Schedule:
    """The rate rises for `warmup` steps, and falls in a line to zero at `steps`."""

    warmup: int
    steps: int
    check_every: int
    span: float  # the steps that it would take to fall from the peak, at the present slope
    may_stop: bool = False

    @classmethod
    def fixed(cls, *, epochs: int, steps_per_epoch: int, warmup: float) -> Self:
        steps = epochs * steps_per_epoch
        rising = math.ceil(warmup * steps)
        return cls(rising, steps, steps_per_epoch, steps - rising)

    @classmethod
    def sized(cls, *, cells: int, batch_size: int, effort: float, warmup: float) -> Self:
        """The most cells to see grows with the root of their number. `stop_if_stalled` cuts it."""
        steps = max(FEWEST_STEPS, math.ceil(effort * math.sqrt(cells) / batch_size))
        rising = math.ceil(warmup * steps)
        return cls(rising, steps, math.ceil(steps / CHECKS), steps - rising, may_stop=True)

    def rate(self, step: int) -> float:
        """As a share of the peak."""
        return (step + 1) / self.warmup if step < self.warmup else (self.steps - step) / self.span

    def is_check(self, steps_done: int) -> bool:
        return steps_done % self.check_every == 0 or steps_done == self.steps

    def stop_if_stalled(self, steps_done: int, losses: list[float]) -> None:
        """Cools quickly once the last few held-out losses have brought no new best."""
        end = steps_done + CHECKS_TO_COOL * self.check_every
        is_stalled = len(losses) - np.argmin(losses) > PATIENCE
        if self.may_stop and is_stalled and self.warmup <= steps_done and end < self.steps:
            self.span, self.steps = (end - steps_done) / self.rate(steps_done), end
            self.may_stop = False
