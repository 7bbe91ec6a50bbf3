"""From simulated job lists to full schedules, a batch at a time."""

from typing import NamedTuple

import torch
from torch import Tensor

from hybrid_sched.flowshop.lists import edd
from hybrid_sched.flowshop.simulator.batch import ShopBatch
from hybrid_sched.flowshop.simulator.dispatch import assign, idle


class Placed(NamedTuple):
    """What the simulator made of a batch."""

    order: Tensor  # [places, shops]: the job at each place of the list
    kept: Tensor  # [places, shops]: whether it is still there
    on_time: Tensor  # [shops]


class Layout(NamedTuple):
    """Full schedules, in ticks."""

    sequence: Tensor  # [jobs, shops]: the jobs in first-stage order
    by_job: Tensor  # [3, jobs, shops]: the second-stage machine, and the start at each stage


def lay_out(batch: ShopBatch, placed: Placed, empty_ones_wait: bool = False) -> Layout:
    """The kept jobs in their order, then the others by due date.

    An operation of length 0 waits for no machine, unless `empty_ones_wait` as in the paper.
    """
    by_due = batch.ranked(edd)
    kept = torch.empty_like(placed.kept).scatter_(0, placed.order, placed.kept)
    wanted = torch.cat([placed.kept, ~kept.gather(0, by_due)])
    places = wanted.cumsum(0).mul_(wanted)  # from 1; the unwanted all go to a row 0
    sequence = by_due.new_empty(len(by_due) + 1, by_due.shape[1])
    sequence = sequence.scatter_(0, places, torch.cat([placed.order, by_due]))[1:]
    stage1, stage2 = batch.stage1.gather(0, sequence), batch.stage2.gather(0, sequence)
    arrival = stage1.cumsum(0)
    needs_machine: Tensor | int = 1
    if not empty_ones_wait:
        arrival, needs_machine = arrival.mul_(stage1.sign()), stage2.sign()
    start = idle(batch.machines, batch.horizon, arrival.dtype)
    machine, free_since = assign(arrival * needs_machine, stage2, start, batch.horizon)
    second_start = torch.maximum(arrival, free_since.mul_(needs_machine))
    listed = torch.stack([machine, arrival - stage1, second_start])
    return Layout(
        sequence, torch.empty_like(listed).scatter_(1, sequence.expand(3, -1, -1), listed)
    )
