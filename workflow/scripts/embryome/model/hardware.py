"""Where the model runs, in what precision, and how it shares out the work."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import TypeVar

import numpy as np
import torch
from threadpoolctl import ThreadpoolController
from torch import Tensor

from embryome.errors import InputError
from embryome.gpus import VISIBLE, count_gpus, gpus_are_withheld
from embryome.model.cards import unusable, working_card

Batch = TypeVar("Batch")
Answer = TypeVar("Answer")

# Shares of a card. The rest is for the weights, CUDA itself and gaps between allocations.
BATCH_SHARE, HELD_SHARE = 0.25, 0.45
CPU_BATCH_BYTES = 2**30


def choose_device(requested: str) -> torch.device:
    device = find_device(requested)
    logging.getLogger(__name__).debug("Device: %s", describe(device))
    return device


def find_device(requested: str) -> torch.device:
    """`auto` takes the CPU only where there is no GPU, so that none is ever left idle unnoticed."""
    if requested == "cpu":
        return torch.device("cpu")
    if not gpus_are_withheld() and (torch.cuda.is_available() or count_gpus()):
        try:
            return working_card()
        # A CPU build raises the second or the third.
        except (RuntimeError, AssertionError, AttributeError) as error:
            raise unusable(error) from error
    if requested == "cuda":
        raise InputError(
            f"The config says `device: cuda`, but torch {torch.__version__} finds no GPU that "
            f"this job may use. Run on a machine with one, check {VISIBLE}, ask SLURM for a GPU, "
            "or set `device: cpu`."
        )
    return torch.device("cpu")


def describe(device: torch.device) -> str:
    if device.type == "cuda":
        return f"{device} ({torch.cuda.get_device_name(device)})"
    return f"cpu ({torch.get_num_threads()} thread(s))"


def has_bfloat16(device: torch.device) -> bool:
    """In hardware, that is. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))


def to_device(array: np.ndarray, device: torch.device) -> Tensor:
    """Indices as a tensor, copied without waiting for the GPU's queued work."""
    return sent(np.ascontiguousarray(array, dtype=np.int64), device)


def floats_to_device(array: np.ndarray | list[float], device: torch.device) -> Tensor:
    return sent(np.ascontiguousarray(array, dtype=np.float32), device)


def sent(array: np.ndarray, device: torch.device) -> Tensor:
    tensor = torch.from_numpy(array)
    return (tensor.pin_memory() if device.type == "cuda" else tensor).to(device, non_blocking=True)


def large_zeros(rows: int, columns: int, device: torch.device) -> Tensor:
    """NumPy asks the system for huge pages, which makes scattered writes to them faster."""
    if device.type == "cpu":
        return torch.from_numpy(np.zeros((rows, columns), dtype=np.float32))
    return torch.zeros(rows, columns, device=device)


def side_by_side(
    work: Callable[[Batch], Answer], batches: Iterable[Batch], device: torch.device
) -> Iterator[Answer]:
    """Each batch's answer, in order and without gradients.

    CPU threads take a batch each, since sharing one makes them wait at every small operation.
    """
    threads, work = torch.get_num_threads(), torch.no_grad()(work)
    if device.type != "cpu" or threads == 1:
        yield from map(work, batches)
        return
    running: deque[Future[Answer]] = deque()
    torch.set_num_threads(1)
    try:
        with ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,)) as pool:
            for batch in batches:
                running.append(pool.submit(work, batch))
                if len(running) > 2 * threads:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
    finally:
        torch.set_num_threads(threads)


@cache
def thread_pools() -> ThreadpoolController:
    """Finding them takes milliseconds. SciPy has a BLAS of its own, which must be among them."""
    import scipy.linalg  # noqa: F401

    return ThreadpoolController()


def one_blas_thread() -> AbstractContextManager[object]:
    """Within it, rounding does not depend on the threads."""
    return thread_pools().limit(limits=1, user_api="blas")


def card_bytes(device: torch.device) -> int:
    """All of its memory, not what is free, so that batches are the same in every run."""
    return torch.cuda.get_device_properties(device).total_memory


def rows_per_batch(device: torch.device, *, row_bytes: int) -> int:
    """How many rows to work on at once, if the work on each takes this much memory."""
    budget = CPU_BATCH_BYTES if device.type == "cpu" else int(BATCH_SHARE * card_bytes(device))
    return max(1, budget // row_bytes)


def rows_held(device: torch.device, *, rows: int, row_bytes: int) -> int:
    """How many of these rows may stay on the device while batches pass through it."""
    fitting = rows if device.type == "cpu" else int(HELD_SHARE * card_bytes(device)) // row_bytes
    return max(1, min(rows, fitting))


def cells_per_batch(device: torch.device, *, max_tokens: int, cell_bytes: int) -> int:
    """For inference: enough to keep a GPU busy, or few enough to stay in a CPU's cache."""
    pairs_of_tokens = 2**18 if device.type == "cpu" else 2**25
    wanted = max(1, pairs_of_tokens // max(max_tokens, 128) ** 2)
    return min(wanted, rows_per_batch(device, row_bytes=cell_bytes))
