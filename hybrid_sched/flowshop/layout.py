"""From simulated job lists to full schedules, a batch at a time."""

from typing import NamedTuple

import torch
from torch import Tensor

from hybrid_sched.flowshop.batch import ShopBatch
from hybrid_sched.flowshop.dispatch import assign
from hybrid_sched.flowshop.lists import edd


class Placed(NamedTuple):
    """What the simulator made of a batch."""

    order: Tensor  # [places, shops]: the job at each place of the list
    kept: Tensor  # [places, shops]: whether it is still there
    on_time: Tensor  # [shops]


class Layout(NamedTuple):
    """Full schedules, in ticks."""

    sequence: Tensor  # [jobs, shops]: the jobs in first-stage order
    by_job: Tensor  # [3, jobs, shops]: the second-stage machine, and the start at each stage


def lay_out(batch: ShopBatch, placed: Placed) -> Layout:
    """The kept jobs in their order, then the others by due date."""
    by_due = batch.ranked(edd)
    kept = torch.empty_like(placed.kept).scatter_(0, placed.order, placed.kept)
    wanted = torch.cat([placed.kept, ~kept.gather(0, by_due)])
    places = wanted.cumsum(0).mul_(wanted)  # from 1; the unwanted all go to a row 0
    sequence = by_due.new_empty(len(by_due) + 1, by_due.shape[1])
    sequence = sequence.scatter_(0, places, torch.cat([placed.order, by_due]))[1:]
    stage1, stage2 = batch.stage1.gather(0, sequence), batch.stage2.gather(0, sequence)
    arrival = stage1.cumsum(0)
    machine, free_since = assign(arrival, stage2, batch.machines, batch.horizon)
    listed = torch.stack([machine, arrival - stage1, torch.maximum(arrival, free_since)])
    return Layout(
        sequence, torch.empty_like(listed).scatter_(1, sequence.expand(3, -1, -1), listed)
    )
