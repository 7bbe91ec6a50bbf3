"""Lower bounds from the room that each stage has.

List the jobs in any order. The on-time ones among the first i need no more first-stage time than
the latest of their dates d − b. They need no more second-stage time than the machines have between
starting up and running out: the k-th machine to start waits for the k shortest first-stage times,
and the k-th last to end does so by the k-th latest due date. Any blend of those two limits is a
problem for one machine, whose optimum bounds the shop's.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hybrid_sched.arrays import MAX_TIME, Integers
from hybrid_sched.compiled.kernels import Ints, IntTable, helper, kernel
from hybrid_sched.flowshop.sequential.jobs import Jobs
from hybrid_sched.flowshop.sequential.one_machine import fractional, lawler_moore, moore

BISECTIONS = 8
DOWNWARDS = 1 - 1e-13
"""Outweighs the rounding in a sum of weights, so that no bound is lifted by it."""

_WORK = 2**24
"""Jobs × machines beyond which further machines are given the room of the last one counted."""


class Relaxed(NamedTuple):
    bound: float
    kept: Integers  # the jobs on time in the relaxed optimum
    blend: float  # from 0 for the second stage alone to 1 for the first
    overfill: float  # the most time by which they exceed either stage's room


def relaxations(jobs: Jobs) -> Iterator[Relaxed]:
    """Each stage alone, then blends that close in on where both are equally overfilled."""
    exact = bool(np.ptp(jobs.weight))
    equal = not exact
    for key, alone in ((jobs.due - jobs.stage2, 1.0), (jobs.due, 0.0)):
        order = np.argsort(key, kind="stable")
        times, weight = np.array([jobs.stage1[order], jobs.stage2[order]]), jobs.weight[order]
        room = capacities(jobs, order, 0, np.zeros(jobs.machines, np.int64))
        low, high, blend = 0.0, 1.0, alone
        for _ in range(1 + BISECTIONS):
            mix = mixture(jobs, blend)
            time, capacity = mix @ times, mix @ room
            kept = moore(time, capacity) if equal else fractional(time, capacity, weight)
            if exact:
                enough = 1.001 * weight[kept < 1].sum() + weight.min()
                whole = lawler_moore(time, capacity, weight, enough)
                kept, exact = (whole, True) if len(whole) else (kept, False)
            first, second = ((times * kept).cumsum(axis=1) - room).max(axis=1)
            overfill = max(first, second / jobs.machines)
            dropped = float((weight * (1 - kept)).sum()) * DOWNWARDS
            yield Relaxed(dropped, order[kept == 1], blend, overfill)
            if overfill <= 0:
                break
            low, high = (blend, high) if first == overfill else (low, blend)
            blend = (low + high) / 2


def mixture(jobs: Jobs, blend: float) -> Integers:
    """Whole multipliers for the two stages' times, as large as 64 bits allow."""
    scale = 2**62 // (int(jobs.stage1.sum() + jobs.stage2.sum()) + 1)
    return np.array([scale * blend, scale * (1 - blend) / jobs.machines], np.int64)


@helper
def _keep_least(least: Ints, value: int) -> None:
    """Put `value` among the sorted `least`, and push out the largest."""
    for rank in range(len(least)):
        least[rank], value = min(least[rank], value), max(least[rank], value)


@kernel
def capacities(jobs: Jobs, order: Ints, clock: int, free: Ints) -> IntTable:
    """Each stage's room for the jobs up to each place of `order`: [2, places].

    The first stage is free from `clock`, and the second's machines from the sorted times `free`.
    """
    depth = min(jobs.machines, 1 + _WORK // len(jobs.due))
    shortest, latest = np.full(depth, MAX_TIME), np.full(depth, 0)  # the latter negated
    room, work1, work2, limit = np.empty((2, len(order)), np.int64), 0, 0, 0
    for place, job in enumerate(order):
        work1, work2 = work1 + jobs.stage1[job], work2 + jobs.stage2[job]
        limit = max(limit, jobs.due[job] - jobs.stage2[job] - clock)
        _keep_least(shortest, jobs.stage1[job])
        _keep_least(latest, -jobs.due[job])
        start, span = clock, 0
        spans = 0.0  # exact wherever it is below the work
        for rank in range(min(depth, place + 1)):
            start += shortest[rank]
            span = max(-latest[rank] - max(start, free[rank]), 0)
            spans += span
        spans += float(span) * max(min(jobs.machines, place + 1) - depth, 0)
        room[0, place], room[1, place] = min(limit, work1), int(min(spans, work2))
    return room
