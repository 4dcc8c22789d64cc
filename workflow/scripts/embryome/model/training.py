"""The training loop. Each step is seeded by its number, so a resumed run needs no random state."""

import logging
import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor
from transformers import BertForMaskedLM

from embryome.arrays import Ints
from embryome.errors import InputError
from embryome.model.encoder import BY_LEVEL, Encoder
from embryome.model.hardware import has_bfloat16
from embryome.model.schedule import Schedule

START, ORDER, STEP = range(3)  # random streams
Loss = Callable[[Encoder, Any], Tensor]


@dataclass(frozen=True)
class Recipe:
    """The `training` section of the config, whose schema describes each field."""

    task: str
    epochs: int | None
    effort: float
    batch_size: int
    learning_rate: float
    warmup: float
    weight_decay: float
    clip_norm: float
    held_out: float
    mask_share: float
    start: str
    start_rank: int
    mixed_precision: bool
    compile: bool


class Task(Protocol):
    """What a model learns. `parameters` are the task's own, and are not kept with the model."""

    cells: Ints
    parameters: list[Tensor]
    betas: tuple[float, float]

    def decays(
        self, *, batch_size: int, learning_rate: float, weight_decay: float
    ) -> list[float]: ...
    def batch(
        self, encoder: Encoder, cells: Ints, rng: np.random.Generator, *, is_static: bool
    ) -> Any: ...
    def eager_loss(self, encoder: Encoder, batch: Any, /) -> Tensor: ...
    def static_loss(self, encoder: Encoder, batch: Any, /) -> Tensor: ...
    def held_out_loss(self, encoder: Encoder) -> float: ...


class Progress(NamedTuple):
    epoch: float  # passes over the cells so far
    training_loss: float
    validation_loss: float
    cells_per_second: float


def compiled(
    loss: Loss, *, backend: str = "inductor", mode: str | None = "reduce-overhead"
) -> Loss:
    """As CUDA graphs. Each call overwrites the last one's result and gradients."""
    torch.compiler.reset()  # or a search's many models would exhaust the limit on recompiling
    graph = torch.compile(loss, backend=backend, mode=mode, fullgraph=True, dynamic=False)

    def replay(encoder: Encoder, batch: Any) -> Tensor:
        torch.compiler.cudagraph_mark_step_begin()
        return graph(encoder, batch)

    return replay


class Trainer:
    def __init__(self, model: BertForMaskedLM, task: Task, recipe: Recipe, *, seed: int) -> None:
        """It trains the model's weights that require gradients, and the task's own."""
        self.model, self.task, self.recipe, self.seed = model, task, recipe, seed
        mixed = (
            recipe.mixed_precision
            and has_bfloat16(model.device)
            and not hasattr(model.config, BY_LEVEL)
        )
        self.encoder = Encoder.of(model, mixed_precision=mixed, training=True)
        self.is_compiled = recipe.compile and model.device.type != "cpu"
        self.loss = compiled(task.static_loss) if self.is_compiled else task.eager_loss
        self.batch_size = min(recipe.batch_size, len(task.cells))
        trained = [part for part in model.parameters() if part.requires_grad]
        self.parameters = [*trained, *task.parameters]
        decays = [recipe.weight_decay * (part.ndim > 1) for part in trained] + task.decays(
            batch_size=self.batch_size,
            learning_rate=recipe.learning_rate,
            weight_decay=recipe.weight_decay,
        )
        by_decay = defaultdict(list)
        for part, decay in zip(self.parameters, decays, strict=True):
            by_decay[decay].append(part)
        groups = [{"params": parts, "weight_decay": decay} for decay, parts in by_decay.items()]
        self.optimizer = torch.optim.AdamW(groups, betas=task.betas, fused=True)
        self.steps_per_epoch = math.ceil(len(task.cells) / self.batch_size)
        self.schedule = self.planned_schedule()
        self.step = 0
        self.history: list[Progress] = []
        self.loss_sum = torch.zeros((), device=model.device)

    def planned_schedule(self) -> Schedule:
        recipe, cells = self.recipe, len(self.task.cells)
        if recipe.epochs:
            return Schedule.fixed(
                epochs=recipe.epochs, steps_per_epoch=self.steps_per_epoch, warmup=recipe.warmup
            )
        return Schedule.sized(
            cells=cells, batch_size=recipe.batch_size, effort=recipe.effort, warmup=recipe.warmup
        )

    def backpropagate(self, cells: Ints) -> Tensor:
        rng = np.random.default_rng([self.seed, STEP, self.step])
        # `torch.manual_seed` takes a millisecond to remember the seed for a GPU that is not in use.
        seeded = torch.default_generator if self.model.device.type == "cpu" else torch
        seeded.manual_seed(int(rng.integers(2**63)))
        batch = self.task.batch(self.encoder, cells, rng, is_static=self.is_compiled)
        loss = self.loss(self.encoder, batch)
        loss.backward()
        return loss.detach()

    def backpropagate_or_stop_compiling(self, cells: Ints) -> Tensor:
        """Compiling is lazy, and fails in many ways. A fault of another kind recurs uncompiled."""
        if self.is_compiled:
            try:
                return self.backpropagate(cells)
            except Exception as error:
                reason = f"{type(error).__name__}: {error}".strip().partition("\n")[0]
                logging.getLogger(__name__).info(
                    f"Compiling failed, so training goes on uncompiled, which is slower ({reason})."
                    " Compiling needs a C compiler and Python's headers on this machine."
                )
            self.is_compiled, self.loss = False, self.task.eager_loss
            self.optimizer.zero_grad(set_to_none=True)
            torch.compiler.reset()  # frees the CUDA graphs' memory
        return self.backpropagate(cells)

    def learn_from(self, cells: Ints) -> None:
        try:
            self.loss_sum += self.backpropagate_or_stop_compiling(cells)
        except torch.OutOfMemoryError as error:
            # Unlike those of inference, this batch shapes the result, and is the user's to choose.
            raise InputError(
                f"The GPU has too little free memory to train on {len(cells)} cells at a time. "
                "Lower `training.batch_size` (in a search, `search.space.batch_size`), or use a "
                "larger or an idle GPU."
            ) from error
        torch.nn.utils.clip_grad_norm_(self.parameters, self.recipe.clip_norm)
        for group in self.optimizer.param_groups:
            group["lr"] = self.recipe.learning_rate * self.schedule.rate(self.step)
        self.optimizer.step()
        self.optimizer.zero_grad(set_to_none=True)
        self.step += 1

    def batches(self) -> Iterator[Ints]:
        while True:
            epoch, done = divmod(self.step, self.steps_per_epoch)
            order = np.random.default_rng([self.seed, ORDER, epoch]).permutation(self.task.cells)
            # The last batch is filled up from the first, so that every batch has one shape.
            yield from np.resize(order, (self.steps_per_epoch, self.batch_size))[done:]

    def check(self, cells_per_second: float) -> Progress:
        steps = (self.step - 1) % self.schedule.check_every + 1
        judge = Encoder.of(self.model, mixed_precision=self.encoder.mixed_precision)
        losses = self.loss_sum.item() / steps, self.task.held_out_loss(judge)
        self.loss_sum.zero_()
        epoch = self.step / self.steps_per_epoch
        epoch = int(epoch) if self.recipe.epochs else round(epoch, 2)
        self.history.append(Progress(epoch, *losses, cells_per_second))
        self.schedule.stop_if_stalled(self.step, [past.validation_loss for past in self.history])
        return self.history[-1]

    def steps(self) -> Iterator[Progress | None]:
        """Trains to the end, and yields after each step: a `Progress` if it scored the model."""
        batches, started, first = self.batches(), time.perf_counter(), self.step
        while self.step < self.schedule.steps:
            self.learn_from(next(batches))
            if not self.schedule.is_check(self.step):
                yield None
                continue
            yield self.check(
                (self.step - first) * self.batch_size / (time.perf_counter() - started)
            )
            started, first = time.perf_counter(), self.step

    def state(self) -> dict[str, Any]:
        return {
            "model": self.model.state_dict(),
            "task": self.task.parameters,
            "optimizer": self.optimizer.state_dict(),
            "schedule": asdict(self.schedule),
            "step": self.step,
            "loss_sum": self.loss_sum,
            "history": [tuple(progress) for progress in self.history],
        }

    @torch.no_grad()
    def restore(self, state: dict[str, Any]) -> None:
        self.model.load_state_dict(state["model"])
        for part, saved in zip(self.task.parameters, state["task"], strict=True):
            part.copy_(saved)
        self.optimizer.load_state_dict(state["optimizer"])
        self.schedule, self.step = Schedule(**state["schedule"]), state["step"]
        self.loss_sum.copy_(state["loss_sum"])
        self.history = [Progress(*progress) for progress in state["history"]]
