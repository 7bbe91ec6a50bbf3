"""The job lists of §1.2.1: which jobs a heuristic takes, and in what order."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from hybrid_sched.flowshop.simulator.batch import ShopBatch, narrowest
from hybrid_sched.flowshop.simulator.conflict import JobLists
from hybrid_sched.flowshop.simulator.moore import on_one_machine

Filter = Callable[[ShopBatch], Tensor]
"""Marks the jobs to list: bool [jobs, shops]."""

Order = Callable[[ShopBatch], Tensor]
"""Gives each job a key, [jobs, shops]. The list runs from the least key; ties keep input order."""


def edd(shops: ShopBatch) -> Tensor:
    """The order by earliest due date; the paper's D."""
    return shops.due


def emdd(shops: ShopBatch) -> Tensor:
    """The order by when a job must leave the first stage: its modified due date, the paper's D'."""
    return shops.due - shops.stage2


def every_job(shops: ShopBatch) -> Tensor:
    """The filter that keeps them all; the paper's N."""
    return shops.real


def moore(shops: ShopBatch) -> Tensor:
    """The filter for the most jobs that can leave the first stage in time; the paper's N'."""
    return shops.once(_moore)


def _moore(shops: ShopBatch) -> Tensor:
    return on_one_machine(shops.ranked(emdd), shops.stage1, emdd(shops), shops.real)


FILTERS: dict[str, Filter] = {"all": every_job, "moore": moore}
"""The filters by name. An entry of your own combines with every order and rule."""

ORDERS: dict[str, Order] = {"edd": edd, "emdd": emdd}
"""The orders by name, likewise."""


def job_lists(shops: ShopBatch, lists: Sequence[tuple[str, str]]) -> JobLists:
    """Lanes for each (filter, order) in turn, and within it for each shop."""
    made = {names: shops.once(_listed, *names) for names in set(lists)}
    return as_lanes(shops, torch.cat([made[names] for names in lists], dim=2))


def _listed(shops: ShopBatch, kept: str, order: str) -> Tensor:
    columns, ranked = shops.once(_in_order, order), shops.ranked(ORDERS[order])
    if FILTERS[kept] is every_job:
        return columns
    return columns * FILTERS[kept](shops).to(columns.dtype).gather(0, ranked)


def _in_order(shops: ShopBatch, order: str) -> Tensor:
    return ordered(shops, shops.ranked(ORDERS[order]))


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
