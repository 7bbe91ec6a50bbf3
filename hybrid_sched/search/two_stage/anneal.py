"""Annealing the total tardiness of a sequence whose jobs must weigh a given amount.

If the tardiness reaches zero, all of those jobs are on time. Moves shift a job, swap two, or
exchange one or two for jobs outside the sequence.
"""

from typing import NamedTuple

import numpy as np

from hybrid_sched.compiled.kernels import (
    Ints,
    IntTable,
    Random,
    Reals,
    below,
    helper,
    kernel,
    shift,
)
from hybrid_sched.flowshop.sequential.jobs import Jobs, step_unless_empty

EXCHANGES = 0.5
"""The share of the moves that change which jobs are in the sequence."""

AT_END, AT_START = 0.5, 0.2
"""The shares of the moves aimed at the two ends, where the machines run out and start up."""

_NONE = -1


class Trace(NamedTuple):
    """A sequence, and the state that each of its places finds. The other jobs follow it."""

    order: Ints  # [jobs]
    clock: Ints  # [jobs + 1]: when the first stage is free
    free: IntTable  # [jobs + 1, machines], sorted
    late: Reals  # [jobs + 1]: the tardiness so far


@helper
def _replay(jobs: Jobs, now: Trace, trial: Trace, first: int, size: int, limit: float) -> int:
    """Dispatch `trial` from a place up to which it equals `now`, until it is later than `limit`."""
    clock, late = now.clock[first], now.late[first]
    for machine in range(jobs.machines):
        trial.free[first, machine] = now.free[first, machine]
    for place in range(first, size):
        job = trial.order[place]
        clock += jobs.stage1[job]
        late += max(
            step_unless_empty(trial.free, place, clock, jobs.stage2[job]) - jobs.due[job], 0
        )
        if late > limit:
            return place
        trial.clock[place + 1], trial.late[place + 1] = clock, late
    return size


@helper
def _adopt(now: Trace, trial: Trace, first: int, size: int) -> None:
    for row in range(first + 1, size + 1):
        now.clock[row], now.late[row] = trial.clock[row], trial.late[row]
        for machine in range(now.free.shape[1]):
            now.free[row, machine] = trial.free[row, machine]


@helper
def _copy(source: Ints, target: Ints, first: int, stop: int) -> None:
    for place in range(np.uint64(first), np.uint64(stop)):  # unsigned, so that it vectorises
        target[place] = source[place]


@helper
def _small(random: Random, limit: int) -> int:
    """Like `below`, but leaning to 0."""
    return int(limit * random.random() ** 3)


@helper
def _place(random: Random, size: int) -> int:
    dice = random.random()
    if dice < AT_END:
        return size - 1 - _small(random, size)
    return _small(random, size) if dice < AT_END + AT_START else below(random, size)


@helper
def _last_fit(jobs: Jobs, now: Trace, job: int, size: int) -> int:
    """The last place up to `size` at which the job would be on time, or 0."""
    low, high = 0, size
    while low < high:
        middle = (low + high + 1) // 2
        start = max(
            now.clock[middle] + jobs.stage1[job], now.free[middle, 0] * (jobs.stage2[job] > 0)
        )
        fits = start + jobs.stage2[job] <= jobs.due[job]
        low, high = (middle, high) if fits else (low, middle - 1)
    return low


@helper
def _reorder(jobs: Jobs, now: Trace, order: Ints, size: int, limit: float, random: Random) -> int:
    """Shift or swap in `order`. Returns the first place changed, or `_NONE`."""
    source, distance = _place(random, size), 1 + _small(random, size)
    target = source + distance if random.random() < 0.5 else source - distance
    if not 0 <= target < size:
        return _NONE
    first, last, swap = min(source, target), max(source, target), random.random() < 0.5
    delayed = order[first]
    if (swap or source < target) and (
        now.clock[last + 1] + jobs.stage2[delayed] - jobs.due[delayed] > limit
    ):
        return _NONE
    if swap:
        order[first], order[last] = order[last], delayed
    else:
        shift(order, source, target)
    return first


@helper
def _traded(
    values: Ints | Reals, order: Ints, leaving: tuple[int, int], joining: tuple[int, int]
) -> float:
    change = 0.0
    for place in joining:
        change += 0 if place == _NONE else values[order[place]]
    for place in leaving:
        change -= 0 if place == _NONE else values[order[place]]
    return change


@helper
def _pick_trade(
    jobs: Jobs, order: Ints, size: int, spare: float, random: Random
) -> tuple[tuple[int, int], tuple[int, int]]:
    """Places of the jobs to leave, falling, and to join, rising; up to two of each."""
    leaves = _place(random, size) if random.random() < 0.5 else below(random, size)
    spare -= jobs.weight[order[leaves]]
    if spare >= 0 or size == len(order):
        return (leaves, _NONE), (_NONE, _NONE)
    joins = size + below(random, len(order) - size)
    spare += jobs.weight[order[joins]]
    if spare < 0:
        also = size + below(random, len(order) - size)
        return (leaves, _NONE), (_NONE if also == joins else min(joins, also), max(joins, also))
    also = below(random, size)
    if also != leaves and jobs.weight[order[also]] <= spare:
        return (max(leaves, also), min(leaves, also)), (joins, _NONE)
    return (leaves, _NONE), (joins, _NONE)


@helper
def _join(
    jobs: Jobs, now: Trace, order: Ints, size: int, place: int, gap: int, random: Random
) -> int:
    """Bring in the job at `place`: into the `gap` that another left, or where it is on time."""
    latest, dice = _last_fit(jobs, now, order[place], size), random.random()
    target = latest - (_small(random, latest + 1) if dice < 0.7 else below(random, latest + 1))
    if gap <= latest and random.random() < 0.5:
        target = gap
    order[size], order[place] = order[place], order[size]
    shift(order, size, target)
    return target


@kernel
def anneal(
    jobs: Jobs,
    order: Ints,
    size: int,
    free: Ints,
    least_weight: float,
    room: Ints,
    temperature: float,
    work: int,
    random: Random,
) -> tuple[int, float]:
    """Improve the sequence `order[:size]` in place. Returns its new size and its tardiness.

    Args:
        free: When the second-stage machines fall free, sorted. The first stage starts at 0.
        room: The time that each stage has. Work beyond it is tardiness, in any order.
        work: About how many jobs to dispatch.
    """
    rows, machines = len(order) + 1, jobs.machines
    clocks, lates = np.zeros((2, rows), np.int64), np.zeros((2, rows))
    frees = np.empty((2, rows, machines), np.int64)
    now = Trace(order, clocks[0], frees[0], lates[0])
    trial = Trace(order.copy(), clocks[1], frees[1], lates[1])
    for machine in range(machines):
        now.free[0, machine] = free[machine]
    _replay(jobs, now, now, size - size, size, np.inf)
    spare, overfill = -least_weight, -float(room[1])
    for job in order[:size]:
        spare, overfill = spare + jobs.weight[job], overfill + jobs.stage2[job]

    while work > 0 and now.late[size] > 0:
        work -= 8
        limit = now.late[size] - temperature * np.log(1 - random.random())
        gain, added, trial_size, stop = 0.0, 0.0, size, size
        if random.random() >= EXCHANGES:
            first = _reorder(jobs, now, trial.order, size, limit, random)
            if first == _NONE:
                continue
        else:
            leaving, joining = _pick_trade(jobs, order, size, spare, random)
            gain = _traded(jobs.weight, order, leaving, joining)
            added = _traded(jobs.stage2, order, leaving, joining)
            over = now.clock[size] + _traded(jobs.stage1, order, leaving, joining) - room[0]
            if spare + gain < 0 or max(over, overfill + added) > limit:
                continue
            first = size
            for place in leaving:
                if place != _NONE:
                    first, trial_size = place, trial_size - 1
                    shift(trial.order, place, trial_size)
            for place in joining:
                if place != _NONE:
                    at = _join(jobs, now, trial.order, trial_size, place, leaving[0], random)
                    first, trial_size, stop = min(first, at), trial_size + 1, place + 1

        reached = _replay(jobs, now, trial, first, trial_size, limit)
        work -= reached - first
        if reached == trial_size:
            size, spare, overfill = trial_size, spare + gain, overfill + added
            _adopt(now, trial, first, size)
            _copy(trial.order, order, first, stop)
        else:
            _copy(order, trial.order, first, stop)
    return size, now.late[size]
