"""Orders of priority for `build`: the classic ones, and small changes to the best."""

from collections.abc import Iterator

import numpy as np

from hybrid_sched.arrays import Integers, log_uniform
from hybrid_sched.compiled.kernels import Ints, Random, below, kernel, shift
from hybrid_sched.search.general.construct import Gaps, Plan, Style, build
from hybrid_sched.search.general.plant import Plant
from hybrid_sched.search.general.rules import SETUP_TIME, is_less
from hybrid_sched.shop.timing import NONE
from hybrid_sched.ticks import NEVER

AVERSIONS = 0.1, 20.0
"""The range of a random style's aversions."""

CLASSIC_AVERSIONS = 1.0, 6.0
"""The first suits like machines, and the second machines that differ widely."""

SETUPS_FIRST = 1e9
"""The aversion where setup time is the first objective."""


def classic_orders(plant: Plant, least: Integers) -> Iterator[Integers]:
    """By due date, by weight for time, by Palmer's slope, and by family.

    `least` [stages, jobs] has the shortest times. A job with a pinned start comes before the
    others, so that it gets there in time.
    """
    total, stages = least.sum(axis=0), len(least)
    slope = (np.arange(stages) - (stages - 1) / 2) @ least
    pinned = np.where(plant.pinned_start == NONE, NEVER, plant.pinned_start).min(axis=0)
    keys = [
        (-total, plant.due),
        (-plant.weight / np.maximum(total, 1),),
        (-total, -slope),
        (total, plant.due, plant.family),
    ]
    for key in keys:
        yield np.lexsort((*key, pinned))


def classic_styles(plant: Plant) -> list[Style]:
    """By priority among the jobs that are there; as they arrive; and strictly in order."""
    setups_first = plant.levels[0] == SETUP_TIME
    return [
        Style(patience, SETUPS_FIRST if setups_first else aversion, aversion)
        for aversion in CLASSIC_AVERSIONS
        for patience in (0, -NEVER, NEVER)
    ]


def random_style(plant: Plant, random: Random) -> Style:
    style = classic_styles(plant)[random.integers(3)]
    to_setups, to_work = (log_uniform(random, *AVERSIONS) for _ in range(2))
    return Style(style.patience, style.setup_aversion * to_setups, to_work)


@kernel
def climb(
    plant: Plant, gaps: Gaps, order: Ints, style: Style, tries: int, plan: Plan, random: Random
) -> None:
    """Move a job in `order` that many times, undoing each move that makes things worse.

    `plan` must be that of `order`, and is so again afterwards.
    """
    best, jobs = plan.values.copy(), len(order)
    for _ in range(tries):
        source = below(random, jobs)
        reach = 1 + int(jobs * random.random() ** 2)  # short moves succeed more often
        target = min(max(source + (reach if random.random() < 0.5 else -reach), 0), jobs - 1)
        shift(order, source, target)
        build(plant, gaps, order, style, plan)
        if is_less(best, plan.values):
            shift(order, target, source)
        else:
            for level in range(len(best)):
                best[level] = plan.values[level]
    build(plant, gaps, order, style, plan)
