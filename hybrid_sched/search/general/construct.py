"""Building a schedule from an order of priority, a stage at a time.

Each job in turn goes to the machine on which it ends soonest, with a lean to those on which it
takes little time. Operations with a pinned start cut a
machine's time into *gaps*, and the job takes the first gap that it fits.
"""

from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np

from hybrid_sched.arrays import MAX_TIME, Integers
from hybrid_sched.compiled.kernels import Ints, IntTable, Reals, helper, kernel, subroutine
from hybrid_sched.search.general.plant import BUSY_UNTIL, SET_UP_FOR, TIME_AT, TIME_STRIDE, Plant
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


class Gaps(NamedTuple):
    """What the pins leave. A machine's gaps are in order, and its last is open-ended."""

    first: Ints  # [machines + 1]
    closing_job: Ints  # [gaps]: the pinned job that ends it, or `NONE`
    deadline: IntTable  # [stages, jobs]: the latest end that can still meet the job's next pin


class Plan(NamedTuple):
    """A schedule, or an attempt at one."""

    machine: IntTable  # [stages, jobs]
    start: IntTable  # [stages, jobs]
    values: Reals  # the ticks by which rules are missed, then each level's objective
    fault: Ints  # the machine, job and ticks of the worst such miss

    @classmethod
    def empty(cls, plant: Plant) -> "Plan":
        machine, start = np.zeros((2, *plant.wait.shape), np.int64)
        return cls(machine, start, np.full(1 + len(plant.levels), np.inf), np.zeros(3, np.int64))

    def copy(self) -> "Plan":
        return Plan(self.machine.copy(), self.start.copy(), self.values.copy(), self.fault.copy())


class _Floor(NamedTuple):
    """The state while a plan is built."""

    ready: Ints  # [jobs]: when each can begin its next operation
    free: Ints  # [gaps]
    family: Ints  # [gaps]
    setups: Ints  # [1]: their total so far


def gaps_of(plant: Plant, least: Integers) -> Gaps:
    """`least` [stages, jobs] has the shortest times."""
    stage, job = np.nonzero(plant.pinned_start != NONE)
    machine = plant.pinned_machine[stage, job]
    takes_time = _works(plant, machine, job) > 0
    order = np.lexsort((plant.pinned_start[stage, job], machine))
    order = order[takes_time[order]]
    first = np.append(0, np.cumsum(1 + np.bincount(machine[order], minlength=len(plant.machines))))
    closing_job = np.full(first[-1], NONE)
    closing_job[np.arange(len(order)) + machine[order]] = job[order]

    deadline, latest_start = np.empty_like(least), np.full(least.shape[1], NEVER)
    for number in reversed(range(len(least))):
        deadline[number], pinned = latest_start - plant.wait[number], plant.pinned_start[number]
        latest_start = np.where(pinned == NONE, deadline[number] - least[number], pinned)
    return Gaps(first, closing_job, deadline)


def _works(plant: Plant, machine: Integers, job: Integers) -> Integers:
    rows = plant.machines[machine]
    works: Integers = plant.times[rows[:, TIME_AT] + job * rows[:, TIME_STRIDE]]
    return works


@helper
def _fail(plan: Plan, machine: int, job: int, ticks: int) -> None:
    if plan.values[0] == 0 or ticks > plan.fault[2]:
        plan.fault[0], plan.fault[1], plan.fault[2] = machine, job, ticks
    plan.values[0] += ticks


@subroutine
def _place_pinned(plant: Plant, stage: int, job: int, floor: _Floor, plan: Plan) -> None:
    machine, start = plant.pinned_machine[stage, job], plant.pinned_start[stage, job]
    if floor.ready[job] > start:
        _fail(plan, machine, job, floor.ready[job] - start)
    plan.machine[stage, job], plan.start[stage, job] = machine, start
    floor.ready[job] = place(plant, machine, job, 0, 0, 0)[1] + plant.wait[stage, job]


@subroutine
def _open_gaps(plant: Plant, gaps: Gaps, machine: int, floor: _Floor) -> None:
    free, family = plant.machines[machine, BUSY_UNTIL], plant.machines[machine, SET_UP_FOR]
    for gap in range(gaps.first[machine], gaps.first[machine + 1]):
        floor.free[gap], floor.family[gap], job = free, family, gaps.closing_job[gap]
        if job != NONE:
            free, family = place(plant, machine, job, 0, 0, 0)[1], plant.family[job]


@subroutine
def _overrun(plant: Plant, stage: int, machine: int, free: int, family: int, job: int) -> int:
    """By how much a machine in that state would be set up too late for the pinned job."""
    done = set_up_by(plant, machine, free, setup_for(plant, machine, family, job))
    return int(max(min(done, 2 * MAX_TIME) - plant.pinned_start[stage, job], 0))


@subroutine
def _place_soonest(
    plant: Plant, gaps: Gaps, stage: int, job: int, style: Style, floor: _Floor, plan: Plan
) -> int:
    """Put the job where it ends soonest. Returns when one of its machines is next free."""
    least, chosen, chosen_gap, start, end, setup = np.inf, NONE, NONE, 0, 0, 0
    allowed, first_gap, first_free, second_free = NONE, NONE, NEVER, NEVER
    for machine in range(plant.first_machine[stage], plant.first_machine[stage + 1]):
        work = work_on(plant, machine, job)
        if work < 0:
            continue
        allowed = machine
        for gap in range(gaps.first[machine], gaps.first[machine + 1]):
            closing, free = gaps.closing_job[gap], floor.free[gap]
            soonest = max(floor.ready[job], free) + work
            if work and closing != NONE and soonest > plant.pinned_start[stage, closing]:
                continue
            second_free = min(second_free, max(free, first_free))
            if free < first_free:
                first_gap, first_free = gap, free
            if work and soonest + style.work_aversion * work >= least:
                break
            needs = setup_for(plant, machine, floor.family[gap], job) if work else 0
            begins, ends = place(plant, machine, job, floor.ready[job], free, needs)
            open_ended = closing == NONE or not work
            if open_ended or not _overrun(plant, stage, machine, ends, plant.family[job], closing):
                cost = ends + style.setup_aversion * needs + style.work_aversion * work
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
    floor.ready[job] = end + plant.wait[stage, job]
    floor.setups[0] += setup
    return min(end, second_free if chosen_gap == first_gap else first_free)


@subroutine
def _close_gaps(
    plant: Plant, gaps: Gaps, stage: int, machine: int, floor: _Floor, plan: Plan
) -> None:
    for gap in range(gaps.first[machine], gaps.first[machine + 1] - 1):
        job, family = gaps.closing_job[gap], floor.family[gap]
        floor.setups[0] += setup_for(plant, machine, family, job)
        ticks = _overrun(plant, stage, machine, floor.free[gap], family, job)
        if ticks:
            _fail(plan, machine, job, ticks)


@kernel
def build(plant: Plant, gaps: Gaps, order: Ints, style: Style, plan: Plan) -> None:
    """Fill in the `plan` for the jobs in that `order` of priority."""
    count = len(gaps.closing_job)
    floor = _Floor(
        plant.release.copy(),
        np.empty(count, np.int64),
        np.empty(count, np.int64),
        np.zeros(1, np.int64),
    )
    # Heaps of the jobs' ranks in `order`: by arrival, and by any deadline.
    coming, waiting = [(0, 0) for _ in range(0)], [(0, 0) for _ in range(0)]
    plan.values[0] = 0
    for stage in range(len(plant.wait)):
        machines = range(plant.first_machine[stage], plant.first_machine[stage + 1])
        for machine in machines:
            _open_gaps(plant, gaps, machine, floor)
        for rank, job in enumerate(order):
            if plant.pinned_start[stage, job] != NONE:
                _place_pinned(plant, stage, job, floor, plan)
            elif visits(plant, stage, job):
                heappush(coming, (floor.ready[job], rank))
        clock = 0
        while len(coming) or len(waiting):
            while len(coming) and (not len(waiting) or coming[0][0] <= clock + style.patience):
                arrival, rank = heappop(coming)
                clock = clock if len(waiting) else max(clock, arrival)
                deadline = min(gaps.deadline[stage, order[rank]], MAX_TIME)
                heappush(waiting, (deadline if style.by_deadline and stage else 0, rank))
            job = order[heappop(waiting)[1]]
            clock = max(clock, _place_soonest(plant, gaps, stage, job, style, floor, plan))
        for machine in machines:
            _close_gaps(plant, gaps, stage, machine, floor, plan)
    evaluate(plant, floor.ready, floor.setups[0], plan.values[1:])
