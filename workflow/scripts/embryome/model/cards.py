"""Takes one of the GPUs, and proves that torch can run there."""

import fcntl
import functools
import itertools
import os
import tempfile
from pathlib import Path

import torch

from embryome.errors import InputError
from embryome.gpus import VISIBLE

BUILDS = "https://download.pytorch.org/whl"


def takes_lock(name: str) -> bool:
    path = Path(tempfile.gettempdir(), f"embryome-{os.getuid()}-{name}.lock")
    lock = os.open(path, os.O_CREAT | os.O_WRONLY, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(lock)
        return False
    return True


@functools.cache
def claim_card() -> int:
    """The card that the fewest of this user's jobs hold. The claim ends with the process."""
    if (cards := torch.cuda.device_count()) < 2:
        return 0
    names = [torch.cuda.get_device_properties(card).uuid for card in range(cards)]
    places = itertools.count()
    return next(card for n in places for card in range(cards) if takes_lock(f"{names[card]}-{n}"))


def working_card() -> torch.device:
    """torch calls a card available even if it has no kernels for it, so one is run."""
    device = torch.device("cuda", claim_card())
    torch.cuda.set_device(device)
    torch.ones(1, device=device).add(1).item()
    return device


def unusable(error: Exception) -> InputError:
    reason = str(error).strip().partition("\n")[0] if torch.version.cuda else "it is a CPU build"
    found = f"There is a GPU, but torch {torch.__version__} cannot use it ({reason})."
    if any(sign in reason for sign in ("out of memory", "busy or unavailable")):
        return InputError(
            f"{found} Another program holds it. Wait, name a free card in {VISIBLE}, or set "
            "`device: cpu`."
        )
    version = torch.__version__.partition("+")[0]
    return InputError(
        f"{found} For a V100, a P100 or a driver for CUDA 12, install the CUDA 12.6 build: "
        f"`pip install torch=={version}+cu126 --index-url {BUILDS}/cu126`. For a newer card with "
        "a driver for CUDA 13, put cu130 for both cu126. `nvidia-smi` shows the card and the "
        f"driver's CUDA version. Or name another card in {VISIBLE}, or set `device: cpu`."
    )
