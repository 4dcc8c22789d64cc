"""Where the model runs, in what precision, and how it shares out the work."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from embryome.errors import InputError

Batch = TypeVar("Batch")
Answer = TypeVar("Answer")


def choose_device(requested: str) -> torch.device:
    if requested == "cuda" and not torch.cuda.is_available():
        raise InputError(
            f"The config says `device: cuda`, but torch {torch.__version__} finds no GPU. Run on "
            "a machine with one and a CUDA build of torch, or set `device: cpu`."
        )
    return torch.device("cuda" if requested != "cpu" and torch.cuda.is_available() else "cpu")


def describe(device: torch.device) -> str:
    if device.type == "cuda":
        return f"cuda ({torch.cuda.get_device_name(device)})"
    return f"cpu ({torch.get_num_threads()} thread(s))"


def has_bfloat16(device: torch.device) -> bool:
    """In hardware, that is. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))


def to_device(array: np.ndarray, device: torch.device) -> Tensor:
    """Indices as a tensor, copied without waiting for the GPU's queued work."""
    tensor = torch.from_numpy(np.ascontiguousarray(array, dtype=np.int64))
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor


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


def cells_per_batch(device: torch.device, *, max_tokens: int) -> int:
    """For inference: enough to fill a GPU, or few enough to stay in a CPU's cache."""
    pairs_of_tokens = 2**25 if device.type == "cuda" else 2**18
    return max(1, pairs_of_tokens // max(max_tokens, 128) ** 2)
