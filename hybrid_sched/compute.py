"""How torch work runs: the device, the CPU's threads, and a Module's mode."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import torch

from hybrid_sched.errors import InputError

Device = str | torch.device
Task = TypeVar("Task")
Outcome = TypeVar("Outcome")


def resolve_device(device: Device) -> torch.device:
    """The CPU or CUDA device of that name, if this machine has it."""
    try:
        resolved = torch.device(device)
    except (RuntimeError, TypeError):
        resolved = None
    if resolved is None or resolved.type not in ("cpu", "cuda"):
        raise InputError(f"device must be cpu, cuda or cuda:N, not {device!r}.")
    if resolved.type == "cuda" and (resolved.index or 0) >= (found := torch.cuda.device_count()):
        raise InputError(f"device={device} needs a GPU, but torch finds {found}. Use device=cpu.")
    return resolved


@contextmanager
def one_thread() -> Iterator[int]:
    """Run torch on one thread, and yield the caller's number of threads.

    Threads inside a small operation wait for each other, which on a busy machine costs many
    times the operation itself.
    """
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield threads
    finally:
        torch.set_num_threads(threads)


@contextmanager
def evaluating(module: torch.nn.Module) -> Iterator[None]:
    """Put a Module in evaluation mode, then each of its parts back as it was."""
    modes = [(part, part.training) for part in module.modules()]
    module.eval()
    try:
        yield
    finally:
        for part, training in modes:
            part.training = training


def map_on_cores(
    work: Callable[[Task], Outcome], tasks: Sequence[Task], device: torch.device
) -> list[Outcome]:
    """Apply `work` to each task, with as many at once as the caller gave torch threads.

    Tasks for a GPU run one after another.
    """
    with one_thread() as threads:
        if min(threads, len(tasks)) <= 1 or device.type != "cpu":
            return [work(task) for task in tasks]
        with ThreadPoolExecutor(threads) as pool:
            return list(pool.map(work, tasks))
