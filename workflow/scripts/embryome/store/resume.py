"""Files that let a killed job carry on. They are not outputs, which Snakemake would delete."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

import torch

from embryome.model.tokens import Tokens


def resume_file(folder: Path, kind: str, tokens: Tokens, *facts: Any) -> Path:
    """Named after all that shapes the result, so that no run picks up another's progress."""
    digest = hashlib.sha256(json.dumps([tokens.ids.shape, *facts], sort_keys=True).encode())
    for array in (tokens.ids, tokens.kept, tokens.vocabulary.medians):
        digest.update(array.data)
    for extra in (tokens.batches, getattr(tokens.molecules, "data", None)):
        digest.update(b"" if extra is None else extra.data)
    return folder / "resume" / f"{kind}-{digest.hexdigest()[:16]}.pt"


def save_atomically(state: Any, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    with partial.open("wb") as file:
        torch.save(state, file)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)
