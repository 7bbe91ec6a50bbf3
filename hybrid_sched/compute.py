"""How torch work runs: the device, the CPU's threads, and a Module's mode."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import torch
from torch import Tensor

from hybrid_sched.errors import InputError
from hybrid_sched.threads import in_threads

Device = str | torch.device

if hasattr(os, "register_at_fork"):
    # A forked process inherits torch's record of its threads but not the threads, and would wait
    # for them for ever. On one thread it never asks for them.
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


def resolve_device(device: Device) -> torch.device:
    """The CPU or CUDA device of that name, if this machine has it."""
    try:
        resolved = torch.device(device)
    except RuntimeError, TypeError:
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


def map_on_cores[Task, Outcome](
    work: Callable[[Task], Outcome], tasks: Sequence[Task], device: torch.device
) -> list[Outcome]:
    """Apply `work` to each task, with as many at once as the caller gave torch threads.

    Tasks for a GPU run one after another.
    """
    with one_thread() as threads:
        if min(threads, len(tasks)) <= 1 or device.type != "cpu":
            return [work(task) for task in tasks]
        return in_threads(work, tasks, threads)


def numbered(device: torch.device) -> torch.device:
    """The device with its number, for other threads, each of which has a default GPU of its own."""
    return torch.empty(0, device=device).device


def add_at(totals: Tensor, rows: Tensor, values: Tensor) -> Tensor:
    """Add each of `values` to its row of `totals`, in place and in the same order on every run.

    `index_add_` keeps its order only on a CPU, and `index_put_` only on a GPU.
    """
    if totals.is_cpu:
        return totals.index_add_(0, rows, values)
    return totals.index_put_((rows,), values, accumulate=True)


@contextmanager
def repeatable(device: torch.device) -> Iterator[None]:
    """On a GPU, have torch choose the kernels that give the same result on every run."""
    if device.type != "cuda" or torch.are_deterministic_algorithms_enabled():
        yield
        return
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")  # as torch's notes prescribe
    torch.use_deterministic_algorithms(True, warn_only=True)
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(False)
