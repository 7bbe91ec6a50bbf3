"""Orders of priority for `build`: the classic ones, and small changes to the best."""

from collections.abc import Iterator

import numpy as np

from hybrid_sched.arrays import MAX_TIME, Integers, log_uniform
from hybrid_sched.compiled.kernels import Ints, Random, below, helper, kernel, shift
from hybrid_sched.search.general.construct import Gaps, Plan, Style, build
from hybrid_sched.search.general.plant import Plant
from hybrid_sched.search.general.rules import SETUP_TIME, is_less
from hybrid_sched.shop.timing import NONE
from hybrid_sched.ticks import NEVER

AVERSIONS = 0.1, 20.0
"""The range of a random style's aversions."""

CLASSIC_AVERSIONS = 1.0, 6.0
"""The first suits like machines, and the second machines that differ widely."""

SHAKES = 0.3, 5.0
"""The range of the deviation, in places, by which a stalled order is shaken."""

AT_FAULT = 0.2
"""While a rule is missed, this share of the moves is of the job that misses it by most."""

SETUPS_FIRST = 1e9
"""The aversion where setup time is the first objective."""


def classic_orders(plant: Plant, gaps: Gaps, least: Integers) -> Iterator[Integers]:
    """By due date, by weight for time, by Palmer's slope, and by family.

    `least` [stages, jobs] has the shortest times. A job that has a pin to get to comes before the
    others, and the sooner it must leave, the earlier.
    """
    total, stages = least.sum(axis=0), len(least)
    slope = (np.arange(stages) - (stages - 1) / 2) @ least
    on_the_way = (plant.pinned_start == NONE) & (least > 0) & (gaps.deadline <= MAX_TIME)
    leaving = np.where(on_the_way, gaps.deadline - least, NEVER).min(axis=0)
    keys = [
        (-total, plant.due),
        (-plant.weight / np.maximum(total, 1),),
        (-total, -slope),
        (total, plant.due, plant.family),
    ]
    if leaving.min() < NEVER:  # a pin that is far off can wait for an earlier due date
        yield np.lexsort((-total, np.minimum(leaving, plant.due - total)))
    for key in keys:
        yield np.lexsort((*key, leaving))


def classic_styles(plant: Plant, gaps: Gaps) -> list[Style]:
    """By priority among the jobs that are there; as they arrive; and strictly in order."""
    setups_first = plant.levels[0] == SETUP_TIME
    return [
        Style(patience, SETUPS_FIRST if setups_first else aversion, aversion, by_deadline)
        for by_deadline in ([False, True] if gaps.deadline.min() <= MAX_TIME else [False])
        for aversion in CLASSIC_AVERSIONS
        for patience in (0, -NEVER, NEVER)
    ]


def random_style(plant: Plant, gaps: Gaps, random: Random) -> Style:
    styles = classic_styles(plant, gaps)
    style = styles[random.integers(len(styles))]
    to_setups, to_work = (log_uniform(random, *AVERSIONS) for _ in range(2))
    if style.setup_aversion == SETUPS_FIRST:
        to_setups = SETUPS_FIRST
    return style._replace(setup_aversion=to_setups, work_aversion=to_work)


def shaken(order: Integers, random: Random) -> Integers:
    """The order with each job moved by a few places, more in some calls than in others."""
    blur = log_uniform(random, *SHAKES)
    return order[np.argsort(np.arange(len(order)) + random.normal(0, blur, len(order)))]


@helper
def _place_of(order: Ints, job: int) -> int:
    for place, each in enumerate(order):
        if each == job:
            return place
    return 0


@kernel
def climb(
    plant: Plant, gaps: Gaps, order: Ints, style: Style, tries: int, plan: Plan, random: Random
) -> None:
    """Move a job in `order` that many times, undoing each move that makes things worse.

    `plan` must be that of `order`, and is so again afterwards.
    """
    best, jobs, faulty = plan.values.copy(), len(order), plan.fault[1]
    for _ in range(tries):
        source = below(random, jobs)
        if best[0] and random.random() < AT_FAULT:
            source = _place_of(order, faulty)
        reach = 1 + int(jobs * random.random() ** 2)  # short moves succeed more often
        target = min(max(source + (reach if random.random() < 0.5 else -reach), 0), jobs - 1)
        shift(order, source, target)
        build(plant, gaps, order, style, plan)
        if is_less(best, plan.values):
            shift(order, target, source)
        else:
            faulty = plan.fault[1]
            for level in range(len(best)):
                best[level] = plan.values[level]
    build(plant, gaps, order, style, plan)
