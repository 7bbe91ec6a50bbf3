"""What removing each accepted job would do to the newcomer, for all the jobs at once."""

import torch
from torch import Tensor
from torch.nn.functional import pad

from hybrid_sched.flowshop.dispatch import advance, history, idle
from hybrid_sched.flowshop.simulator import Conflict

_BLOCK = 6
"""Steps between two trims of the removals that have reached the end of their list. Even."""


def removals(conflict: Conflict) -> tuple[Tensor, Tensor]:
    """The newcomer's end, and the makespan, without each earlier row: both [places - 1, lanes]."""
    machines, shift = conflict.machines, conflict.stage1[:-1]
    arrival, work = conflict.arrival[:-1], conflict.stage2[:-1]
    free = history(idle(machines, conflict.horizon, work.dtype), arrival, work)
    # Removing a job brings every later arrival forward by its first-stage time. Setting the
    # machines back by that time instead lets all the removals share one table of arrivals.
    _run_to_end(free.add_(shift), arrival, work)
    end = torch.maximum(free[0], conflict.arrival[-1]).add_(conflict.stage2[-1])
    last = free.gather(0, (machines - 1).expand(1, *work.shape))[0]
    return end - shift, torch.maximum(end, last).sub_(shift)


def _run_to_end(free: Tensor, arrival: Tensor, work: Tensor) -> None:
    """Advance `free[:, k]` through the jobs after row k, in place, for every k at once.

    At step t, removal k takes job k + t, so a step reads one contiguous slice of the jobs.
    """
    _, count, lanes = free.shape
    arrival, work = (pad(jobs, (0, 0, 0, _BLOCK)) for jobs in (arrival, work))  # with gaps
    for done in range(1, count, _BLOCK):
        active = count - done
        shape, strides = (_BLOCK, active, lanes), (lanes, lanes, 1)
        windows = [jobs[done:].as_strided(shape, strides) for jobs in (arrival, work)]
        advance(free[:, :active], *windows)
