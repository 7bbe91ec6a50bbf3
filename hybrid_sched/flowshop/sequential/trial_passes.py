"""Trial passes over a shop, from which its profile is made. Each is one pass over the jobs.

Four sets of jobs are tried: all, and those that Moore's algorithm keeps when one machine stands
for the first stage, for the second, or for both. Each is dispatched in both of the paper's orders.
"""

from typing import NamedTuple

import numpy as np

from hybrid_sched.arrays import Floats
from hybrid_sched.compiled.kernels import Ints, IntTable, Reals, RealTable, helper, kernel
from hybrid_sched.flowshop.sequential.jobs import step
from hybrid_sched.flowshop.sequential.one_machine import moore

ALL, FIRST, SECOND, BOTH = range(4)

_MOST = 9e18
"""About the most that 64 bits hold."""


class Shops(NamedTuple):
    """Tables are [shops, jobs]. The orders list each shop's own jobs first."""

    stage1: IntTable
    stage2: IntTable
    due: IntTable
    both_time: RealTable  # on the one machine that stands for both stages
    both_due: RealTable
    edd: IntTable
    emdd: IntTable
    jobs: Ints
    machines: Ints


@helper
def _as_one_machine(
    shops: Shops, shop: int, kind: int, order: Ints, time: Ints, room: Ints
) -> None:
    """Fill in each job's time and due date there. The second stage counts as m times as fast."""
    for place, job in enumerate(order):
        due, stage2 = shops.due[shop, job], shops.stage2[shop, job]
        if kind == FIRST:
            time[place], limit = shops.stage1[shop, job], float(due - stage2)
        elif kind == SECOND:
            time[place], limit = stage2, float(due) * shops.machines[shop]
        else:
            time[place], limit = shops.both_time[shop, job], shops.both_due[shop, job]
        room[place] = np.floor(min(max(limit, -1), _MOST))


@helper
def _skipping(a: Ints, b: Ints, d: Ints, listed: Ints, free: IntTable, out: Reals) -> None:
    clock = count = work = 0
    for job in listed:
        if max(clock + a[job], free[count, 0]) + b[job] <= d[job]:
            clock, work = clock + a[job], work + b[job]
            step(free, count, clock, b[job])
            count += 1
    out[0], out[1], out[2] = count, clock, work


@helper
def _keeping(a: Ints, b: Ints, d: Ints, listed: Ints, free: IntTable, out: Reals) -> None:
    clock, late, lateness = 0, 0, -(2**62)
    for place, job in enumerate(listed):
        clock += a[job]
        over = step(free, place, clock, b[job]) - d[job]
        late, lateness = late + (over > 0), max(lateness, over)
    out[3], out[4] = late, lateness


@kernel
def trial_passes(shops: Shops) -> tuple[Floats, Floats]:
    """Each set's jobs, work on both stages and last due date: [shops, sets, 4].

    Then its outcomes, [shops, sets, orders, 5]: the jobs and work placed by a pass that skips late
    jobs; and the late jobs and greatest lateness in one that keeps them.
    """
    totals, outcomes = np.zeros((len(shops.jobs), 4, 4)), np.empty((len(shops.jobs), 4, 2, 5))
    for shop in range(len(shops.jobs)):
        a, b, d = shops.stage1[shop], shops.stage2[shop], shops.due[shop]
        n, m = shops.jobs[shop], shops.machines[shop]
        edd, emdd = shops.edd[shop, :n], shops.emdd[shop, :n]
        free, listed = np.zeros((n + 1, m), np.int64), np.empty(n, np.int64)
        time, room, kept = np.empty(n, np.int64), np.empty(n, np.int64), np.ones(n, np.bool_)
        for kind in (ALL, FIRST, SECOND, BOTH):
            if kind != ALL:
                order = edd if kind == SECOND else emdd
                _as_one_machine(shops, shop, kind, order, time, room)
                for place, share in enumerate(moore(time, room)):
                    kept[order[place]] = share > 0
            for turn, sequence in enumerate((edd, emdd)):
                count = 0
                for job in sequence:
                    listed[count] = job
                    count += kept[job]
                _skipping(a, b, d, listed[:count], free, outcomes[shop, kind, turn])
                _keeping(a, b, d, listed[:count], free, outcomes[shop, kind, turn])
            work1 = work2 = last_due = 0
            for job in listed[:count]:
                work1, work2, last_due = work1 + a[job], work2 + b[job], max(last_due, d[job])
            totals[shop, kind] = count, work1, work2, last_due
    return totals, outcomes
