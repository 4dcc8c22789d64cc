"""Computes each cell's attention once, however many of the controls' draws hold the cell."""

import hashlib
import shutil
import tempfile
import threading
import weakref
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from embryome.model.encoder import Encoder
from embryome.model.tokens import PAD

MOST_BYTES, SHARE_OF_DISK = 16e9, 0.25


class Shares:
    """Square tables in a temporary file, which stops growing before it crowds the disk."""

    def __init__(self) -> None:
        self.file = tempfile.TemporaryFile(prefix="embryome-")  # noqa: SIM115
        weakref.finalize(self, self.file.close)
        self.room = min(MOST_BYTES, SHARE_OF_DISK * shutil.disk_usage(tempfile.gettempdir()).free)
        self.offsets: dict[bytes, int] = {}
        self.lock = threading.Lock()

    def put(self, key: bytes, table: Tensor) -> None:
        with self.lock:
            if (end := self.file.seek(0, 2)) < self.room:
                self.file.write(table.numpy().tobytes())
                self.offsets[key] = end

    def get(self, key: bytes, size: int) -> Tensor:
        table = np.empty((size, size), dtype=np.float32)
        with self.lock:
            self.file.seek(self.offsets[key])
            self.file.readinto(table.data)
        return torch.from_numpy(table)


@dataclass(frozen=True)
class Remembering(Encoder):
    """For tokens in ascending order, as `attention_sums` gives them, so padding comes first."""

    shares: Shares = field(default_factory=Shares)

    def mean_attention(
        self, ids: Tensor, visible: Tensor | None, ranks: Tensor, levels: Tensor | None = None
    ) -> Tensor:
        starts = (ids == PAD).sum(dim=1).tolist()
        inputs = torch.stack([ids, ranks if levels is None else levels], dim=2).numpy()
        keys = [hashlib.sha1(own[at:]).digest() for own, at in zip(inputs, starts, strict=True)]
        attention = torch.zeros(*ids.shape, ids.shape[1])
        new = [row for row, key in enumerate(keys) if key not in self.shares.offsets]
        if new:
            seen, places = (None if part is None else part[new] for part in (visible, levels))
            attention[new] = super().mean_attention(ids[new], seen, ranks[new], places)
        for row, (key, at) in enumerate(zip(keys, starts, strict=True)):
            if row in new:
                self.shares.put(key, attention[row, at:, at:])
            else:
                attention[row, at:, at:] = self.shares.get(key, ids.shape[1] - at)
        return attention


def remembering(encoder: Encoder) -> Encoder:
    """A GPU computes a cell's attention again sooner than it could be read."""
    return Remembering(**vars(encoder)) if encoder.device.type == "cpu" else encoder
