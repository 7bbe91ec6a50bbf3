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
    return shops.once(_moore)


def _moore(shops: ShopBatch) -> Tensor:
    return on_one_machine(shops.ranked(emdd), shops.stage1, emdd(shops), shops.real)


def on_one_machine(order: Tensor, times: Tensor, due: Tensor, real: Tensor) -> Tensor:
    """Moore's algorithm: in `order`, whenever a job is late the longest so far is dropped.

    Marks the jobs that stay. All are [jobs, lanes]; `times` is whole, and 0 where not `real`.
    """
    bits, total = (len(order) - 1).bit_length(), int(times.sum(0).max())
    dtype = narrowest(max(total, int(times.max()) + 1 << bits))
    due = torch.where(real, due.clamp(-1, total), total).to(dtype).gather(0, order)
    times = times.to(dtype).gather(0, order)
    # A job's key holds its time above its place, so the largest key is the job to drop.
    keys = (times << bits) + torch.arange(len(order), dtype=dtype, device=order.device)[:, None]
    clock, late = torch.zeros_like(times[:1]), torch.zeros_like(times[:1])
    shift, mask = torch.full_like(late, bits), torch.full_like(late, 2**bits - 1)
    for place, (time, limit) in enumerate(zip(times, due, strict=True), 1):
        torch.gt(clock.add_(time), limit, out=late)
        largest = keys[:place].amax(0, keepdim=True)
        clock.addcmul_(largest >> shift, late, value=-1)
        keys.scatter_(0, (largest & mask).long(), largest.bitwise_or_(late.neg_()))
    return torch.empty_like(real).scatter_(0, order, keys >= 0) & real


FILTERS: dict[str, Filter] = {"all": every_job, "moore": moore}
ORDERS: dict[str, Order] = {"edd": edd, "emdd": emdd}


def job_lists(shops: ShopBatch, lists: Sequence[tuple[str, str]]) -> JobLists:
    """Lanes for each (filter, order) in turn, and within it for each shop."""
    made = {
        (kept, order): ordered(shops, shops.ranked(ORDERS[order]), FILTERS[kept](shops))
        for kept, order in set(lists)
    }
    return as_lanes(shops, torch.cat([made[names] for names in lists], dim=2))


def ordered(shops: ShopBatch, order: Tensor, kept: Tensor | None = None) -> Tensor:
    """The columns for `as_lanes`, with the `kept` jobs [jobs, shops] in that order.

    `order` may hold several copies of the shops side by side: [jobs, copies × shops].
    """
    columns = shops.once(_columns) if kept is None else shops.once(_columns) * kept
    jobs, count = shops.real.shape
    copies = order.view(1, jobs, -1, count).expand(4, -1, -1, -1)
    return columns[:, :, None].expand_as(copies).gather(1, copies).flatten(2)


def as_lanes(shops: ShopBatch, columns: Tensor) -> JobLists:
    machines = shops.machines.repeat(columns.shape[2] // len(shops.machines))
    return JobLists(columns[:3], columns[3].neg_().add_(shops.horizon), machines, shops.horizon)


def _columns(shops: ShopBatch) -> Tensor:
    """stage1, stage2, 1 and the time from due to the horizon, so that 0 suits a gap in each."""
    dtype = narrowest(shops.horizon + int(shops.stage1.max()))
    slack = (shops.horizon - shops.due.clamp(-1, shops.horizon)) * shops.real
    return torch.stack([x.to(dtype) for x in (shops.stage1, shops.stage2, shops.real, slack)])
