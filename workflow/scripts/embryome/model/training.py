"""The training loop. Each step is seeded by its number, so a resumed run needs no random state."""

import logging
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers import BertForMaskedLM

from embryome.arrays import Ints
from embryome.errors import InputError
from embryome.model.architecture import Architecture, new_model
from embryome.model.encoder import Encoder
from embryome.model.hardware import has_bfloat16
from embryome.model.informed_start import inform
from embryome.model.loss import compiled_losses, eager_losses, masked_batch, token_losses
from embryome.model.masking import CellSplit
from embryome.model.tokens import Tokens, trimmed

START, ORDER, STEP = range(3)  # random streams
# Anchored from its first step, a model loses the gene modules in its attention.
SHARE_BEFORE_ANCHOR = 0.75


@dataclass(frozen=True)
class Recipe:
    """The `training` section of the config, whose schema describes each field."""

    epochs: int
    batch_size: int
    learning_rate: float
    warmup: float
    weight_decay: float
    clip_norm: float
    held_out: float
    mask_share: float
    start: str
    start_rank: int
    anchor: float
    mixed_precision: bool
    compile: bool


class Epoch(NamedTuple):
    epoch: int
    training_loss: float
    validation_loss: float
    cells_per_second: float


class Start(NamedTuple):
    model: BertForMaskedLM
    anchor: torch.Tensor | None = None  # tokens x width

    def to(self, device: torch.device) -> "Start":
        return Start(self.model.to(device), None if self.anchor is None else self.anchor.to(device))


def starting_point(
    architecture: Architecture, recipe: Recipe, tokens: Tokens, cells: Ints, *, seed: int
) -> Start:
    """What training on these cells starts from."""
    size, max_tokens = tokens.vocabulary.size, tokens.ids.shape[1]
    model = new_model(architecture, vocabulary_size=size, max_tokens=max_tokens, seed=seed)
    if recipe.start != "informed":
        return Start(model)
    rng = np.random.default_rng([seed, START])
    anchor = inform(model, tokens.ids, cells, rank=recipe.start_rank, rng=rng)
    return Start(model, anchor if recipe.anchor else None)


class Trainer:
    def __init__(
        self, start: Start, ids: Ints, split: CellSplit, recipe: Recipe, *, seed: int
    ) -> None:
        model, self.anchor = start
        self.model, self.ids, self.split, self.recipe, self.seed = model, ids, split, recipe, seed
        mixed = recipe.mixed_precision and has_bfloat16(model.device)
        self.encoder = Encoder.of(model, mixed_precision=mixed, training=True)
        self.is_compiled = recipe.compile and model.device.type != "cpu"
        self.losses = compiled_losses() if self.is_compiled else eager_losses
        self.parameters = list(model.parameters())
        groups: list[dict[str, Any]] = [
            {"params": [p for p in self.parameters if p.ndim > 1]},
            {"params": [p for p in self.parameters if p.ndim == 1], "weight_decay": 0.0},
        ]
        self.optimizer = torch.optim.AdamW(groups, weight_decay=recipe.weight_decay, fused=True)
        self.batch_size = min(recipe.batch_size, len(split.training))
        self.steps_per_epoch = math.ceil(len(split.training) / self.batch_size)
        self.total_steps = recipe.epochs * self.steps_per_epoch
        self.step = 0
        self.history: list[Epoch] = []
        self.loss_sum = torch.zeros((), device=model.device)

    def learning_rate(self) -> float:
        warmup_steps = math.ceil(self.recipe.warmup * self.total_steps)
        if self.step < warmup_steps:
            return self.recipe.learning_rate * (self.step + 1) / warmup_steps
        steps_left = self.total_steps - self.step
        return self.recipe.learning_rate * steps_left / (self.total_steps - warmup_steps)

    def anchor_weight(self) -> float:
        return self.recipe.anchor if self.step >= SHARE_BEFORE_ANCHOR * self.total_steps else 0.0

    def backpropagate(self, cells: Ints) -> torch.Tensor:
        """Returns the masked-token loss."""
        rng = np.random.default_rng([self.seed, STEP, self.step])
        torch.manual_seed(int(rng.integers(2**63)))
        ids = self.ids[cells] if self.is_compiled else trimmed(self.ids[cells])
        batch = masked_batch(self.encoder, ids, self.anchor, share=self.recipe.mask_share, rng=rng)
        loss, drift = self.losses(self.encoder, batch)
        (loss + self.anchor_weight() * drift).backward()
        return loss.detach()

    def backpropagate_or_stop_compiling(self, cells: Ints) -> torch.Tensor:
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
            self.is_compiled, self.losses = False, eager_losses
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
            group["lr"] = self.learning_rate()
        self.optimizer.step()
        self.optimizer.zero_grad(set_to_none=True)
        self.step += 1

    def steps(self) -> Iterator[Epoch | None]:
        """Trains to the end, and yields after each step: an `Epoch` if the step ended one."""
        while self.step < self.total_steps:
            epoch, done = divmod(self.step, self.steps_per_epoch)
            order = np.random.default_rng([self.seed, ORDER, epoch]).permutation(
                self.split.training
            )
            # The last batch is filled up from the first, so that every batch has one shape.
            *batches, last = np.resize(order, (self.steps_per_epoch, self.batch_size))[done:]
            started = time.perf_counter()
            for cells in batches:
                self.learn_from(cells)
                yield None
            self.learn_from(last)
            training_loss = self.loss_sum.item() / self.steps_per_epoch
            speed = (len(batches) + 1) * self.batch_size / (time.perf_counter() - started)
            self.loss_sum.zero_()
            judge = Encoder.of(self.model, mixed_precision=self.encoder.mixed_precision)
            validation_loss = float(token_losses(judge, self.split.questions).mean())
            self.history.append(Epoch(epoch + 1, training_loss, validation_loss, speed))
            yield self.history[-1]

    def state(self) -> dict[str, Any]:
        return {
            "model": self.model.state_dict(),
            "optimizer": self.optimizer.state_dict(),
            "step": self.step,
            "loss_sum": self.loss_sum,
            "history": [tuple(epoch) for epoch in self.history],
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.model.load_state_dict(state["model"])
        self.optimizer.load_state_dict(state["optimizer"])
        self.step = state["step"]
        self.loss_sum.copy_(state["loss_sum"])
        self.history = [Epoch(*epoch) for epoch in state["history"]]
