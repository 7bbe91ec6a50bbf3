"""From the machines and starts of flow shops' jobs to checked results, many shops at once."""

from collections.abc import Sequence

import numpy as np

from hybrid_sched.arrays import Integers, least_positive
from hybrid_sched.flowshop.problem import FlowShopProblem
from hybrid_sched.shop.checker import Timetable
from hybrid_sched.shop.result import Claims, Result, checked_results
from hybrid_sched.shop.timing import NONE, ShopTicks, StageTicks
from hybrid_sched.ticks import Scale


def flow_shop_results(
    shops: Sequence[FlowShopProblem],
    methods: Sequence[str],
    machine: Integers,
    start: Integers,
    bounds: Sequence[float],
) -> list[Result]:
    """The shops are checked as one large shop, in which each has machines of its own.

    Args:
        machine: The second-stage machine of each job of each shop in turn: [jobs].
        start: Their starts at both stages, in ticks: [2, jobs].
    """
    stage1, stage2, due = np.concatenate([shop.ticks for shop in shops], axis=1)
    sizes = np.array([len(shop.jobs) for shop in shops])
    widths = np.minimum([shop.machines for shop in shops], sizes)
    stages = StageTicks(len(shops), stage1[:, None]), StageTicks(widths.sum(), stage2[:, None])
    weight = None
    if any(shop.weight is not None for shop in shops):
        weight = np.concatenate([np.ones(len(s)) if s.weight is None else s.weight for s in shops])
    joined = ShopTicks(stages, Scale(1), due=due, weight=weight)
    lightest = [1 if shop.weight is None else least_positive(shop.weight) for shop in shops]
    claims = Claims(shops, methods, bounds, [shop.scale for shop in shops], lightest)
    own = np.zeros(start.shape, np.int64)
    own[1] = machine
    numbered = own
    if len(shops) > 1:
        first_machines = np.array([np.arange(len(shops)), widths.cumsum() - widths])
        numbered = own + first_machines.repeat(sizes, axis=1)
        numbered[1, (machine < 0) | (machine >= widths.repeat(sizes))] = NONE
    return checked_results(claims, ("tardy_jobs",), joined, Timetable(numbered, start), own)
