"""What removing each accepted job would do to the newcomer, for all the jobs at once."""

import torch
from torch import Tensor

from hybrid_sched.flowshop.simulator.algorithm import Conflict
from hybrid_sched.flowshop.simulator.dispatch import Machines, idle, step

_BLOCK = 6
"""Jobs between two widenings of the removals that are being followed."""


def removals(conflict: Conflict) -> tuple[Tensor, Tensor]:
    """The newcomer's end, and the makespan, without each earlier row: both [places - 1, lanes]."""
    machines, shift = conflict.machines, conflict.stage1[:-1]
    free = _free_without(conflict)
    end = torch.maximum(free[0], conflict.arrival[-1]).add_(conflict.stage2[-1])
    last = free.gather(0, (machines - 1).expand(1, *shift.shape))[0]
    return end - shift, torch.maximum(end, last).sub_(shift)


def _free_without(conflict: Conflict) -> Tensor:
    """`free` as the newcomer finds it without each row: [machines + 1, places - 1, lanes].

    Column 0 follows the whole list, and column k + 1 branches off it at job k. Removing a job
    brings every later arrival forward by its first-stage time. Setting that column's machines back
    by that time instead lets all the columns share one arrival.
    """
    count, dtype = conflict.newcomer, conflict.stage1.dtype
    start = idle(conflict.machines, conflict.horizon, dtype)
    start[-1] = torch.iinfo(dtype).max
    buffers = start[:, None].repeat(2, 1, count + 1, 1).unbind()
    ends, columns = torch.empty_like(buffers[0][0]), [each[:-1].unbind(1) for each in buffers]
    jobs = zip(range(count), conflict.arrival, conflict.stage2, conflict.stage1, strict=False)
    for job, arrival, work, shift in jobs:
        if not job % _BLOCK:
            views, end = (
                [Machines.of(each[:, : job + _BLOCK]) for each in buffers],
                ends[: job + _BLOCK],
            )
        old, new = job % 2, 1 - job % 2
        step(views[old], arrival, work, end, views[new].lower)
        torch.add(columns[old][0], shift, out=columns[new][job + 1])
    return buffers[count % 2][:, 1:]
