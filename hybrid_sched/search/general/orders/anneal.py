"""Simulated annealing on the order of priority. Each trial builds its whole plan."""

from typing import NamedTuple

import numpy as np

from hybrid_sched.arrays import Floats, Integers
from hybrid_sched.compiled.kernels import (
    Ints,
    Random,
    Reals,
    below,
    copy_to,
    helper,
    lean_kernel,
    shift,
)
from hybrid_sched.search.general.energy import Aim, energy
from hybrid_sched.search.general.gaps import Gaps
from hybrid_sched.search.general.orders.construct import Floor, Style, build
from hybrid_sched.search.general.plan import Plan
from hybrid_sched.search.general.plant import Plant
from hybrid_sched.search.general.rules import is_less
from hybrid_sched.search.general.thermostat import Heat, judge
from hybrid_sched.shop.timing import NONE

SWAPS, BATCHES, LONGEST_BATCH = 0.3, 0.3, 5
"""The shares of the moves that swap two jobs, and that move several in a row."""

AT_FAULT = 0.2
"""While a rule is missed, this share of the moves is of the job that misses it by most."""


class Walk(NamedTuple):
    """The present order, a trial, and the best that has been met."""

    order: Ints
    trial: Ints
    best: Ints
    best_values: Reals

    @classmethod
    def at(cls, order: Integers, values: Floats) -> "Walk":
        return cls(order.copy(), order.copy(), order.copy(), values)


@helper
def _place_of(order: Ints, job: int) -> int:
    for place, each in enumerate(order):
        if each == job:
            return place
    return 0


@helper
def _reorder(order: Ints, source: int, random: Random) -> None:
    jobs, dice = len(order), random.random()
    reach = 1 + int(jobs * random.random() ** 3)  # short moves succeed more often
    target = min(max(source + (reach if random.random() < 0.5 else -reach), 0), jobs - 1)
    if dice < SWAPS:
        order[source], order[target] = order[target], order[source]
        return
    length = 2 + below(random, LONGEST_BATCH - 1) if dice < SWAPS + BATCHES else 1
    if target < source:  # the last of them goes first, which keeps their order
        source = min(source + length - 1, jobs - 1)
    for _ in range(length):
        shift(order, source, target)


@lean_kernel
def step(
    plant: Plant,
    gaps: Gaps,
    style: Style,
    floor: Floor,
    plan: Plan,
    walk: Walk,
    aim: Aim,
    heat: Heat,
    tries: int,
    random: Random,
) -> None:
    now, faulty = np.inf, NONE
    for attempt in range(tries + 1):
        if attempt:  # the first only finds the energy that it starts from
            source = below(random, len(walk.order))
            if faulty != NONE and random.random() < AT_FAULT:
                source = _place_of(walk.order, faulty)
            _reorder(walk.trial, source, random)
        build(plant, gaps, walk.trial, style, floor, plan)
        if is_less(plan.values, walk.best_values):
            copy_to(walk.best_values, plan.values)
            copy_to(walk.best, walk.trial)
        trial = energy(plant, aim, plan.values, plan.end, floor.setups[0])
        if judge(trial - now, heat, random):
            now, faulty = trial, plan.fault[1] if plan.values[0] else NONE
            copy_to(walk.order, walk.trial)
        else:
            copy_to(walk.trial, walk.order)
