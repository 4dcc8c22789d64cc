"""How long training goes on, and at what rate."""

import math
from dataclasses import dataclass
from typing import Self

FEWEST_STEPS = 300
CHECKS, PATIENCE = 24, 3
COOLING_SHARE = 0.4


@dataclass
class Schedule:
    """The rate rises, holds until `cooling_from`, and falls in a line to zero at `steps`."""

    warmup: int
    cooling_from: int
    steps: int
    check_every: int

    @classmethod
    def fixed(cls, *, epochs: int, steps_per_epoch: int, warmup: float) -> Self:
        rising = math.ceil(warmup * epochs * steps_per_epoch)
        return cls(rising, rising, epochs * steps_per_epoch, steps_per_epoch)

    @classmethod
    def sized(cls, *, cells: int, batch_size: int, effort: float, warmup: float) -> Self:
        """The most cells to see grows with the root of their number. `stop_if_stalled` cuts it."""
        steps = max(FEWEST_STEPS, math.ceil(effort * math.sqrt(cells) / batch_size))
        rising = math.ceil(warmup * steps)
        cooling_from = max(rising, round((1 - COOLING_SHARE) * steps))
        return cls(rising, cooling_from, steps, max(25, steps // CHECKS))

    def rate(self, step: int) -> float:
        """As a share of the peak."""
        if step < self.warmup:
            return (step + 1) / self.warmup
        return min(1, (self.steps - step) / (self.steps - self.cooling_from))

    def is_check(self, steps_done: int) -> bool:
        return steps_done % self.check_every == 0 or steps_done == self.steps

    def stop_if_stalled(self, steps_done: int, losses: list[float]) -> None:
        """Starts to cool once the last few held-out losses have failed to beat the best."""
        earlier, latest = losses[:-PATIENCE], losses[-PATIENCE:]
        is_holding = self.warmup <= steps_done < self.cooling_from
        if is_holding and earlier and not min(latest) < min(earlier):
            self.cooling_from, self.steps = steps_done, math.ceil(steps_done / (1 - COOLING_SHARE))
