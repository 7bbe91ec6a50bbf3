"""What removing each accepted job would do to the newcomer, for all the jobs at once."""

from typing import NamedTuple

import torch
from torch import Tensor

from hybrid_sched.flowshop.dispatch import advance, history, idle
from hybrid_sched.flowshop.simulator import Conflict

_BLOCK = 8
"""Steps between two trims of the removals that have reached the end of their list. Even."""


class Removals(NamedTuple):
    """Row k is the removal of a lane's k-th accepted job; rows past its last mean nothing."""

    end: Tensor  # [removals, lanes]: the newcomer's end
    makespan: Tensor  # [removals, lanes]
    rank: Tensor  # [places - 1, lanes]: accepted jobs up to and including each place


def removals(conflict: Conflict) -> Removals:
    """Dispatch each lane again, once for each of its accepted jobs."""
    present, machines = conflict.present[:-1], conflict.machines
    rank = present.cumsum(0, dtype=present.dtype)
    rows, target = max(int(rank[-1].max()), 1), (rank * present).long()

    def without_gaps(values: Tensor) -> Tensor:
        space = values.new_zeros(1 + rows + _BLOCK, len(machines))
        return space.scatter_(0, target, values[:-1])[1:]

    arrival, work = without_gaps(conflict.arrival), without_gaps(conflict.stage2)
    free = history(idle(machines, conflict.horizon, work.dtype), arrival[:rows], work[:rows])
    # Removing a job brings every later arrival forward by its first-stage time. Setting the
    # machines back by that time instead lets all the removals share one table of arrivals.
    shift = arrival[:rows].diff(dim=0, prepend=torch.zeros_like(arrival[:1])).clamp_(min=0)
    _run_to_end(free.add_(shift), arrival, work)
    end = torch.maximum(free[0], conflict.arrival[-1]).add_(conflict.stage2[-1])
    last = free.gather(0, (machines - 1).expand(1, rows, -1))[0]
    return Removals(end - shift, torch.maximum(end, last).sub_(shift), rank)


def _run_to_end(free: Tensor, arrival: Tensor, work: Tensor) -> None:
    """Advance `free[:, k]` through the jobs after row k, in place, for every k at once.

    At step t, removal k takes job k + t, so a step reads one contiguous slice of the jobs.
    """
    _, count, lanes = free.shape
    for done in range(1, count, _BLOCK):
        active = count - done
        shape, strides = (_BLOCK, active, lanes), (lanes, lanes, 1)
        windows = [jobs[done:].as_strided(shape, strides) for jobs in (arrival, work)]
        advance(free[:, :active], *windows)
