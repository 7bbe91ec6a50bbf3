"""The classic greedy heuristics. Each returns every job's machine; ties go to low numbers."""

from collections.abc import Callable

import numpy as np

from hybrid_sched.arrays import Floats, Integers
from hybrid_sched.assignment.problem import AssignmentProblem, ends
from hybrid_sched.errors import InputError

MAX_SUFFERAGE_WORK = 10**10
"""Limit on jobs² × machines, which is what Sufferage costs when jobs prefer the same machines."""


def min_min(problem: AssignmentProblem) -> Integers:
    """Repeatedly place the job that can end soonest."""
    times, loads = problem.times, problem.busy_until.copy()
    (jobs, machines), ending = times.shape, _ending(problem)
    # Each machine queues the jobs by time, so only the head of each queue can be next.
    queues, position = times.argsort(axis=0, kind="stable"), np.zeros(machines, dtype=np.int64)
    heads, columns, placed = queues[0].copy(), np.arange(machines), np.full(jobs, -1)
    for _ in range(jobs):
        while len(stale := np.flatnonzero(placed[heads] >= 0)):
            position[stale] += 1
            heads[stale] = queues[position[stale], stale]
        end = ending(times[heads, columns], loads)
        soonest = np.flatnonzero(end == end.min())
        machine = soonest[heads[soonest].argmin()]
        placed[heads[machine]] = machine
        loads[machine] += times[heads[machine], machine]
    return placed


def sufferage(problem: AssignmentProblem) -> Integers:
    """Repeatedly place the job that would lose most by going to its second-best machine."""
    times, loads = problem.times, problem.busy_until.copy()
    (jobs, machines), ending = times.shape, _ending(problem)
    if jobs**2 * machines > MAX_SUFFERAGE_WORK:
        raise InputError(
            f"sufferage takes jobs² × machines up to {MAX_SUFFERAGE_WORK:g}, not {jobs:,} jobs "
            f"on {machines:,} machines. Use min_min or search."
        )
    best, second, loss = np.zeros(jobs, np.int64), np.zeros(jobs, np.int64), np.zeros(jobs)
    stale = np.arange(jobs)
    for _ in range(jobs):
        end, rows = ending(times[stale], loads), np.arange(len(stale))
        best[stale] = end.argmin(axis=1)
        soonest = end[rows, best[stale]]
        end[rows, best[stale]] = np.inf
        second[stale] = end.argmin(axis=1)
        loss[stale] = end[rows, second[stale]] - soonest
        job = loss.argmax()
        machine, loss[job] = best[job], -1
        loads[machine] += times[job, machine]
        stale = np.flatnonzero(((best == machine) | (second == machine)) & (loss >= 0))
    return best


def _ending(problem: AssignmentProblem) -> Callable[[Floats, Floats], Floats]:
    """Where every job takes time, its end is a plain sum, which is faster."""
    return np.add if problem.least.all() else ends
