"""Building a schedule from an order of priority, a stage at a time.

Each job in turn goes to the machine on which it ends soonest, with a lean to those on which it
takes little time at their price. There it takes the first gap between pins that it fits.
"""

from typing import NamedTuple

import numpy as np

from hybrid_sched.arrays import MAX_TIME
from hybrid_sched.compiled.heap import pop, push
from hybrid_sched.compiled.kernels import Ints, IntTable, copy_to, helper, lean_kernel
from hybrid_sched.search.general.gaps import Gaps
from hybrid_sched.search.general.plan import Plan
from hybrid_sched.search.general.plant import BUSY_UNTIL, DOWN_FIRST, SET_UP_FOR, Plant
from hybrid_sched.search.general.rules import (
    evaluate,
    place,
    set_up_by,
    setup_for,
    visits,
    work_on,
)
from hybrid_sched.shop.timing import NONE
from hybrid_sched.ticks import NEVER

_PINS_FIRST = 1e12
"""What a tick past a deadline counts for in choosing a machine: more than any aversion."""


class Style(NamedTuple):
    """How the priorities are applied."""

    # The next job is the most urgent of those that arrive within this many ticks of a machine's
    # falling free. With −`NEVER` they are taken as they arrive, and with `NEVER` strictly in order.
    patience: int
    # A machine counts as this many ticks later for each tick of setup, and of work, that the job
    # needs on it. That time is taken from the jobs that follow.
    setup_aversion: float
    work_aversion: float
    # Whether, after the first stage, the jobs with the earliest deadline for a pin come first.
    by_deadline: bool


class Floor(NamedTuple):
    """The state while a plan is built. Meanwhile its `end` is when each job can go on."""

    free: Ints  # [gaps]
    family: Ints  # [gaps]
    setups: Ints  # [1]: their total so far
    coming: IntTable  # a heap of the jobs' ranks in the order, by arrival
    waiting: IntTable  # and one of those that are there, by any deadline

    @classmethod
    def empty(cls, plant: Plant, gaps: Gaps) -> "Floor":
        free, family = np.zeros((2, len(gaps.closing_job)), np.int64)
        coming, waiting = np.zeros((2, len(plant.release), 2), np.int64)
        return cls(free, family, np.zeros(1, np.int64), coming, waiting)


@helper
def _fail(plan: Plan, machine: int, job: int, ticks: int) -> None:
    if plan.values[0] == 0 or ticks > plan.fault[2]:
        plan.fault[0], plan.fault[1], plan.fault[2] = machine, job, ticks
    plan.values[0] += ticks


@helper
def _place_pinned(plant: Plant, stage: int, job: int, plan: Plan) -> None:
    machine, start = plant.pinned_machine[stage, job], plant.pinned_start[stage, job]
    if plan.end[job] > start:
        _fail(plan, machine, job, plan.end[job] - start)
    plan.machine[stage, job], plan.start[stage, job] = machine, start
    plan.end[job] = place(plant, machine, job, 0, 0, 0)[1] + plant.wait[stage, job]


@helper
def _open_gaps(plant: Plant, gaps: Gaps, machine: int, floor: Floor) -> None:
    free, family = plant.machines[machine, BUSY_UNTIL], plant.machines[machine, SET_UP_FOR]
    for gap in range(gaps.first[machine], gaps.first[machine + 1]):
        floor.free[gap], floor.family[gap], job = free, family, gaps.closing_job[gap]
        if job != NONE:
            free, family = place(plant, machine, job, 0, 0, 0)[1], plant.family[job]


@helper
def _overrun(plant: Plant, stage: int, machine: int, free: int, family: int, job: int) -> int:
    """By how much a machine in that state would be set up too late for the pinned job."""
    setup = setup_for(plant, machine, family, job)
    done = set_up_by(plant, machine, free, setup, plant.machines[machine, DOWN_FIRST])
    return int(max(min(done, 2 * MAX_TIME) - plant.pinned_start[stage, job], 0))


@helper
def _place_soonest(
    plant: Plant, gaps: Gaps, stage: int, job: int, style: Style, floor: Floor, plan: Plan
) -> int:
    """Put the job where it ends soonest. Returns when one of its machines is next free."""
    least, chosen, chosen_gap, start, end, setup = np.inf, NONE, NONE, 0, 0, 0
    allowed, first_gap, first_free, second_free = NONE, NONE, NEVER, NEVER
    for machine in range(plant.first_machine[stage], plant.first_machine[stage + 1]):
        work = work_on(plant, machine, job)
        if work < 0:
            continue
        allowed, aversion = machine, style.work_aversion * plant.price[machine] * work
        for gap in range(gaps.first[machine], gaps.first[machine + 1]):
            closing, free = gaps.closing_job[gap], floor.free[gap]
            soonest = max(plan.end[job], free) + work
            if work and closing != NONE and soonest > plant.pinned_start[stage, closing]:
                continue
            second_free = min(second_free, max(free, first_free))
            if free < first_free:
                first_gap, first_free = gap, free
            if work and soonest + aversion >= least:
                break
            needs = setup_for(plant, machine, floor.family[gap], job) if work else 0
            begins, ends = place(plant, machine, job, plan.end[job], free, needs)
            open_ended = closing == NONE or not work
            if open_ended or not _overrun(plant, stage, machine, ends, plant.family[job], closing):
                cost = ends + style.setup_aversion * needs + aversion
                cost += _PINS_FIRST * max(ends - gaps.deadline[stage, job], 0)
                if ends < NEVER and cost < least:
                    least, chosen, chosen_gap = cost, machine, gap
                    start, end, setup = begins, ends, needs
                break
    if chosen == NONE:
        _fail(plan, allowed, job, max(work_on(plant, allowed, job), 1))
        return 0
    if end > start:
        floor.free[chosen_gap], floor.family[chosen_gap] = end, plant.family[job]
    plan.machine[stage, job], plan.start[stage, job] = chosen, start
    plan.end[job] = end + plant.wait[stage, job]
    floor.setups[0] += setup
    return min(end, second_free if chosen_gap == first_gap else first_free)


@helper
def _close_gaps(
    plant: Plant, gaps: Gaps, stage: int, machine: int, floor: Floor, plan: Plan
) -> None:
    for gap in range(gaps.first[machine], gaps.first[machine + 1] - 1):
        job, family = gaps.closing_job[gap], floor.family[gap]
        floor.setups[0] += setup_for(plant, machine, family, job)
        ticks = _overrun(plant, stage, machine, floor.free[gap], family, job)
        if ticks:
            _fail(plan, machine, job, ticks)


@helper
def _dispatch(
    plant: Plant, gaps: Gaps, order: Ints, stage: int, style: Style, floor: Floor, plan: Plan
) -> None:
    """Place every job that visits the stage."""
    coming = waiting = clock = 0  # the sizes of the two heaps, and when a machine is next free
    for rank, job in enumerate(order):
        if plant.pinned_start[stage, job] != NONE:
            _place_pinned(plant, stage, job, plan)
        elif visits(plant, stage, job):
            push(floor.coming, coming, plan.end[job], rank)
            coming += 1
    while coming or waiting:
        while coming and (not waiting or floor.coming[0, 0] <= clock + style.patience):
            arrival, rank = pop(floor.coming, coming)
            clock = clock if waiting else max(clock, arrival)
            deadline = min(gaps.deadline[stage, order[rank]], MAX_TIME)
            push(floor.waiting, waiting, deadline if style.by_deadline and stage else 0, rank)
            coming, waiting = coming - 1, waiting + 1
        job = order[pop(floor.waiting, waiting)[1]]
        waiting -= 1
        clock = max(clock, _place_soonest(plant, gaps, stage, job, style, floor, plan))


@lean_kernel
def build(plant: Plant, gaps: Gaps, order: Ints, style: Style, floor: Floor, plan: Plan) -> None:
    """Fill in the `plan` for the jobs in that `order` of priority.

    It takes no notice of an initial plan, and counts no operation as moved.
    """
    copy_to(plan.end, plant.release)
    plan.values[0] = floor.setups[0] = 0
    for stage in range(len(plant.wait)):
        machines = range(plant.first_machine[stage], plant.first_machine[stage + 1])
        for machine in machines:
            _open_gaps(plant, gaps, machine, floor)
        _dispatch(plant, gaps, order, stage, style, floor, plan)
        for machine in machines:
            _close_gaps(plant, gaps, stage, machine, floor, plan)
    evaluate(plant, plan.end, (floor.setups[0], 0, 0), plan.values[1:])
