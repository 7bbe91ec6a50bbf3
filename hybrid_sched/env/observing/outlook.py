"""Where each stage's load belongs, by the prices of Cui and Shin's Hopfield network.

At the network's equilibrium, each job is shared among the machines on which its time is cheapest,
and all machines are equally loaded. A policy that keeps to those shares wastes no capacity.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from hybrid_sched.assignment.prices import stage_prices, worth_pricing
from hybrid_sched.env.routes import Routes
from hybrid_sched.env.tables import ShopTables
from hybrid_sched.shop.result import Problem

LEVELS = range(1, 5)
"""A job's shares go by its priced times to the power of −2^4: soft enough to split a near tie."""

PRICE_RANGE = 0.1, 10
"""A machine that hardly any job can use would otherwise get a price of next to 0."""

FIRM_SHARE = 0.8
"""A job with more than this share on one machine has no good second choice."""

FAR = 1e6
"""In mean operation times, it stands for a time that is not allowed or a date that is not set."""

BY_DUE_DATES = ("tardy_jobs", "tardiness", "max_tardiness")
BY_WEIGHTS = ("tardy_jobs", "tardiness", "flow_time")


class Outlook(NamedTuple):
    """Times are in mean operation times, unless they are said to be ticks.

    Due dates and weights are left out where the objective has no use for them.

    Attributes:
        objective: What is to be minimised.
        price: Each machine's, 1 on average at a stage: [shops, stages, machines].
        work: [shops, stages, machines, jobs].
        share: Each job's share of each machine: [shops, stages, machines, jobs].
        planned: Four tables to sum over jobs: the share's time, that time if it is firm, the share,
            and the share of the tail: [shops, stages, jobs, 4 × machines].
        least: As in `Routes`: [shops, stages, jobs].
        tail: Likewise.
        setup_into: The mean setup before a job: [shops, stages, jobs].
        setup_from: The mean setup after it.
        kin: A number below `jobs` for each job's family: [shops, jobs].
        due: In ticks: float64 [shops, jobs].
        by_due: The jobs in the order of those dates: [shops, jobs].
        weight: Each job's, over the shop's mean: [shops, jobs].
    """

    objective: str
    price: Tensor
    work: Tensor
    share: Tensor
    planned: Tensor
    least: Tensor
    tail: Tensor
    setup_into: Tensor
    setup_from: Tensor
    kin: Tensor
    due: Tensor
    by_due: Tensor
    weight: Tensor

    @classmethod
    def of(
        cls, shops: Sequence[Problem], tables: ShopTables, routes: Routes, objective: str
    ) -> Self:
        unit, allowed = routes.unit[:, None, None], tables.work < tables.never
        work = torch.where(allowed, tables.work / unit[..., None], FAR)
        price = _prices(torch.where(allowed, work, torch.inf), tables.has_machine)
        priced = (work * price[..., None]).clamp(min=1 / FAR).masked_fill(~allowed, FAR**2)
        share = (-(2 ** LEVELS[-1]) * priced.log()).softmax(dim=2) * allowed
        share = share * (share > 1 / FAR)  # far below that come subnormal floats, which are slow
        tail = routes.tail / unit
        planned = share * work, (share > FIRM_SHARE) * work, share, share * tail[:, :, None]
        setup_into, setup_from = mean_setups(shops, routes) / unit

        real = routes.visits.any(dim=1)
        due = tables.due if objective in BY_DUE_DATES else torch.full_like(tables.due, torch.inf)
        weight = tables.weight if objective in BY_WEIGHTS else real.double()
        mean_weight = weight.sum(dim=1, keepdim=True) / real.sum(dim=1, keepdim=True)
        return cls(
            objective=objective,
            price=price * tables.has_machine,
            work=work,
            share=share,
            planned=torch.cat(planned, dim=2).mT.contiguous(),
            least=routes.least / unit,
            tail=tail,
            setup_into=setup_into,
            setup_from=setup_from,
            kin=torch.searchsorted(tables.family.sort().values, tables.family),
            due=due,
            by_due=due.argsort(dim=1, stable=True),
            weight=(weight / mean_weight).nan_to_num(0).float(),
        )


def _prices(work: Tensor, has_machine: Tensor) -> Tensor:
    """Newton's method finds them one stage at a time, on the CPU."""
    times, counts = work.mT.cpu().numpy(), has_machine.sum(dim=2).cpu().numpy()
    price = np.ones(has_machine.shape, np.float32)
    for stage in zip(*np.nonzero(counts > 1), strict=True):
        own = times[stage][:, : counts[stage]]
        if (own != own[:, :1]).any():
            for found in stage_prices(worth_pricing(own), LEVELS):
                price[stage][: len(found)] = found
    return torch.from_numpy(price.clip(*PRICE_RANGE)).to(work.device)


def mean_setups(shops: Sequence[Problem], routes: Routes) -> Tensor:
    """Into and from each job's family, in ticks: [2, shops, stages, jobs]."""
    means = np.zeros((2, *routes.least.shape), np.float32)
    for number, problem in enumerate(shops):
        shop = problem.as_shop().ticks
        for place, stage in enumerate(shop.stages):
            if stage.setup is not None:
                jobs, table = np.flatnonzero(stage.visits), stage.setup.mean(axis=0)
                by_family = np.stack([table.mean(axis=0), table.mean(axis=1)])
                means[:, number, place, jobs] = by_family[:, shop.families[jobs]]
    return torch.from_numpy(means).to(routes.least.device)
