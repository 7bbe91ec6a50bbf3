"""The job lists of §1.2.1: which jobs a heuristic takes, and in what order."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from hybrid_sched.flowshop.batch import ShopBatch, narrowest
from hybrid_sched.flowshop.simulator import JobLists

Filter = Callable[[ShopBatch], Tensor]
"""Marks the jobs to list: bool [jobs, shops]."""

Order = Callable[[ShopBatch], Tensor]
"""Gives each job a key, [jobs, shops]. The list runs from the least key; ties keep input order."""


def edd(shops: ShopBatch) -> Tensor:
    """D: earliest due date."""
    return shops.due


def emdd(shops: ShopBatch) -> Tensor:
    """D': earliest modified due date, the time by which a job must leave the first stage."""
    return shops.due - shops.stage2


def every_job(shops: ShopBatch) -> Tensor:
    """N."""
    return shops.real


def moore(shops: ShopBatch) -> Tensor:
    """N': the jobs that Moore's algorithm keeps on the first stage, given modified due dates."""
    order = shops.ranked(emdd)
    times, real = shops.stage1.gather(0, order), shops.real.gather(0, order)
    due = emdd(shops).gather(0, order)
    # A job's key holds its time above its place, so the largest key is the job to drop.
    bits = (len(order) - 1).bit_length()
    keys = (times << bits) + torch.arange(len(order), device=order.device)[:, None]
    keys = keys.to(narrowest(int(keys.max())))
    clock = torch.zeros_like(times[0])
    for place, (time, limit) in enumerate(zip(times, due, strict=True)):
        late = (clock.add_(time) > limit) & real[place]
        largest = keys[: place + 1].amax(0, keepdim=True)
        clock -= (largest[0] >> bits) * late
        keys.scatter_(0, (largest & (2**bits - 1)).long(), torch.where(late, -1, largest))
    return torch.empty_like(real).scatter_(0, order, (keys >= 0) & real)


FILTERS: dict[str, Filter] = {"all": every_job, "moore": moore}
ORDERS: dict[str, Order] = {"edd": edd, "emdd": emdd}


def job_lists(shops: ShopBatch, lists: Sequence[tuple[str, str]]) -> JobLists:
    """Lanes for each (filter, order) in turn, and within it for each shop."""
    horizon = shops.horizon()
    dtype = narrowest(horizon + int(shops.stage1.max()))
    slack = horizon - shops.due.clamp(-1, horizon)  # so that 0 suits a gap in every column
    columns = torch.stack([x.to(dtype) for x in (shops.stage1, shops.stage2, shops.real, slack)])
    listed = {name: columns * (FILTERS[name](shops) & shops.real) for name in dict(lists)}
    ordered = {
        (kept, order): listed[kept].gather(1, shops.ranked(ORDERS[order]).expand(4, -1, -1))
        for kept, order in set(lists)
    }
    lanes = torch.cat([ordered[names] for names in lists], dim=2)
    due = lanes[3].neg_().add_(horizon)
    return JobLists(lanes[:3], due, shops.machines.repeat(len(lists)), horizon)
