"""First-free dispatch to the second stage, for many job lists at once.

A *lane* is one job list; the lane axis is last. A lane's machines are held as the sorted times
at which they fall free, `free` [machines + 1, lanes]. Machines that a lane lacks, and the last
row, are never free. A job with zero times is a *gap* in the list, and delays nothing.
"""

from collections.abc import Iterable
from typing import NamedTuple, Self

import torch
from torch import Tensor

from hybrid_sched.flowshop.simulator.batch import narrowest


class Machines(NamedTuple):
    """Views of `free`. Making a view costs as much as a small step, so loops make them once."""

    first: Tensor
    lower: Tensor
    upper: Tensor

    @classmethod
    def of(cls, free: Tensor) -> Self:
        return cls(free[0], free[:-1], free[1:])


def idle(machines: Tensor, horizon: int, dtype: torch.dtype) -> Tensor:
    """`free` before any job, for `machines` [lanes]."""
    rows = torch.arange(int(machines.max()) + 1, device=machines.device)
    return (rows[:, None] >= machines).to(dtype) * horizon


def step(before: Machines, arrival: Tensor, work: Tensor, end: Tensor, after: Tensor) -> None:
    """Give one job a lane to its first free machine, writing `end` and the new `free[:-1]`."""
    insert(before, torch.maximum(arrival, before.first, out=end).add_(work), after)


def insert(before: Machines, end: Tensor, after: Tensor) -> None:
    """Put `end` in place of the earliest free time. Clamping it between neighbours sorts it in."""
    torch.clamp(end, before.lower, before.upper, out=after)


def advance(free: Tensor, arrival: Iterable[Tensor], work: Iterable[Tensor]) -> Tensor:
    """`free` after a run of jobs, given a row at a time.

    The argument is overwritten: after an even number of jobs, it is the result.
    """
    spare, end = free.clone(), torch.empty_like(free[0])
    before, after = Machines.of(free), Machines.of(spare)
    for ready, time in zip(arrival, work, strict=True):
        step(before, ready, time, end, after.lower)
        before, after, free, spare = after, before, spare, free
    return free


def assign(arrival: Tensor, work: Tensor, start: Tensor, horizon: int) -> tuple[Tensor, Tensor]:
    """Each job's machine, and when that machine fell free: both [jobs, lanes].

    `start` is from `idle`, and gaps must have an arrival of 0. A machine's number rides in the low
    bits of its free time, which sends ties to the lowest number.
    """
    bits = (len(start) - 2).bit_length()
    mask, dtype = 2**bits - 1, narrowest((horizon + 1) << bits)
    free = start.to(dtype) << bits
    free[:-1].add_(torch.arange(len(free) - 1, dtype=dtype, device=free.device)[:, None])
    before, after = Machines.of(free), Machines.of(free.clone())
    tags, end = torch.full_like(free[0], mask), torch.empty_like(free[0])
    ready = arrival.to(dtype) * 2**bits
    waits = torch.empty_like(ready)  # each job's machine's free time less its arrival, tagged
    for own, at_once, wait in zip(ready, ready + work.to(dtype) * 2**bits, waits, strict=True):
        torch.sub(before.first, own, out=wait)
        # A machine that was idle gives a negative wait, of which only the number is kept.
        torch.maximum(wait, torch.bitwise_and(wait, tags, out=end), out=end).add_(at_once)
        insert(before, end, after.lower)
        before, after = after, before
    return (waits & mask).to(work.dtype), (waits >> bits).to(work.dtype).add_(arrival)
