"""Bringing tardy jobs forward, as far as the slack of the jobs that are on time allows.

Annealing would have to move them one by one, past thousands of others.
"""

from collections.abc import Callable, Iterator

import numpy as np

from hybrid_sched.arrays import Integers
from hybrid_sched.search.general.orders.priorities import delays
from hybrid_sched.search.general.plan import Plan
from hybrid_sched.search.general.plant import Plant, visitors
from hybrid_sched.ticks import NEVER

Builder = Callable[[Integers], Plan]

FILLINGS, RETREAT = 12, 1.5
"""The attempts to fill the slack. Each allows this much more for lateness than the one before."""


def fill_slack(plant: Plant, least: Integers, plan: Plan, build: Builder) -> Iterator[None]:
    """Build plans in which that plan's tardy jobs come sooner. It pauses after each.

    The other jobs leave most slack if they go by due date. Where that makes one late, the first of
    them keep their present order.
    """
    is_tardy = plan.end > plant.due
    if is_tardy.all() or not is_tardy.any():
        return
    entry = np.where(visitors(plant), plan.start, NEVER).min(axis=0)
    on_time, tardy = np.flatnonzero(~is_tardy), np.flatnonzero(is_tardy)
    by_due, unchanged = on_time[np.lexsort((entry[on_time], plant.due[on_time]))], 0
    while True:
        first, rest = np.split(by_due, [unchanged])
        order = np.append(first[entry[first].argsort(kind="stable")], rest)
        end = build(np.append(order, tardy)).end
        yield
        late = np.flatnonzero(end[order] > plant.due[order])
        if not len(late):
            yield from _fill(plant, least, order, tardy, end, build)
        if not (len(late) and len(rest)):
            return
        unchanged = 2 * max(unchanged, int(late[-1]) + 1)  # well past the last that is late


def _fill(
    plant: Plant, least: Integers, order: Integers, tardy: Integers, end: Integers, build: Builder
) -> Iterator[None]:
    """Put the tardy jobs into the order, and move them back for as long as another job is late.

    Each job of the order has `room` for so much delay from the tardy jobs that go before it.
    """
    delay = delays(plant, least, np.arange(len(end)), end)
    tardy = tardy[np.argsort(-plant.weight[tardy] / (1 + delay[tardy]), kind="stable")]
    delay_of_first = np.append(0, delay[tardy].cumsum())  # by the number of tardy jobs
    place_at_release = np.searchsorted(np.maximum.accumulate(end[order]), plant.release[tardy])
    room = (plant.due - end)[order]
    for attempt in range(FILLINGS):
        room = np.minimum.accumulate(room[::-1])[::-1]  # a delay is passed on to all later jobs
        place = np.maximum(np.searchsorted(room, delay_of_first[1:]), place_at_release)
        late_by = (build(np.insert(order, place, tardy)).end - plant.due)[order]
        yield
        if late_by.max() <= 0:
            return
        tardy_before = np.searchsorted(np.sort(place), np.arange(len(order)), side="right")
        less_room = delay_of_first[tardy_before] - late_by * RETREAT**attempt
        room = np.where(late_by > 0, less_room, room)
