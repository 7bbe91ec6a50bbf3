"""Bounds on the objectives that go by due dates and releases, from one stage's `Pool`.

To be on time, a job must leave the stage by its due date less its tail.
"""

import math
from collections.abc import Iterator

import numpy as np

from hybrid_sched.arrays import Floats
from hybrid_sched.flowshop.sequential.one_machine import fractional
from hybrid_sched.search.general.alone import Alone
from hybrid_sched.search.general.bounds.load import SUMS, Load, Pool
from hybrid_sched.search.general.plant import FLOW_TIME, MAX_TARDINESS, TARDY_JOBS, Plant

ROUNDS, STRIDES = 80, (5, 0.01)
"""The rounds in which the multipliers climb, and their first and last relative step."""

MAX_VISITS = 200_000
"""The most rounds × jobs, so that on a large shop the bound leaves time for the search."""

_WHOLE_WORK = 2.0**50
"""Work is scaled to about this total, and made whole."""


def bounds_from(plant: Plant, alone: Alone, load: Load, objective: int) -> Iterator[float]:
    """Bounds on that objective, each of which takes about one pass over the jobs."""
    pool = Pool(plant, load)
    if objective == MAX_TARDINESS:
        bounds: Iterator[float] = iter([_worst_tardiness(plant, load, pool)])
    elif objective == TARDY_JOBS:
        bounds = iter([_tardy_weight(plant, alone, load, pool)])
    else:
        bounds = _total_lateness(plant, alone, load, pool, objective)
    terms = np.append(plant.weight, plant.due[np.isfinite(plant.due)])
    return map(math.ceil, bounds) if (terms == np.rint(terms)).all() else bounds


def _worst_tardiness(plant: Plant, load: Load, pool: Pool) -> float:
    """Of the jobs that must leave by any moment, one is the last to be done (Jackson's rule)."""
    leave_by = plant.due[load.jobs] - load.tail
    order = leave_by.argsort()
    late_by = pool.reached(load.work[order].cumsum()) - leave_by[order]
    return float(late_by.max(initial=0) * SUMS)


def _tardy_weight(plant: Plant, alone: Alone, load: Load, pool: Pool) -> float:
    """The jobs that are on time must fit in the pool. Here parts of jobs may be dropped."""
    hopeless = alone.end > plant.due
    hopeful = np.flatnonzero(~hopeless[load.jobs] & np.isfinite(plant.due[load.jobs]))
    leave_by = (plant.due[load.jobs] - load.tail)[hopeful]
    order, scale = leave_by.argsort(), _WHOLE_WORK / load.work.sum()
    work, weight = load.work[hopeful[order]], plant.weight[load.jobs[hopeful[order]]]
    room = np.minimum(pool.supplied(leave_by[order]) * scale, 2 * _WHOLE_WORK) / SUMS + 1
    kept = fractional((work * scale).astype(np.int64), room.astype(np.int64), weight)
    return float((plant.weight[hopeless].sum() + weight @ (1 - kept)) * SUMS)


def _total_lateness(
    plant: Plant, alone: Alone, load: Load, pool: Pool, objective: int
) -> Iterator[float]:
    """Split each job's weight in two, and count one part by the pool and the other as if alone.

    A job leaves the stage at least half its time after the mean moment at which it is worked on.
    The weighted sum of those moments is least if the pool takes the jobs by weight for work
    (Smith's rule). Any split gives a bound, and subgradient steps look for the best.
    """
    due = plant.release.astype(np.float64) if objective == FLOW_TIME else plant.due
    late_alone = np.maximum(alone.end - due, 0)
    dated = np.isfinite(due[load.jobs])
    if not dated.any():
        return
    jobs, work = load.jobs[dated], load.work[dated]
    after = (load.least / 2 + load.tail)[dated] - due[jobs] - late_alone[jobs]
    most = plant.weight[jobs] / work
    urgency, alone_total = most, float(plant.weight @ late_alone)
    rounds = min(ROUNDS, 2 + MAX_VISITS // len(jobs))
    for stride in np.geomspace(*STRIDES, rounds) * np.median(most):
        order = np.argsort(-urgency)
        moment: Floats = np.empty(len(jobs))
        moment[order] = pool.mean_moments(work[order])
        gain, pooled = moment + after, urgency * work
        # Each mean is a difference of two areas, so it has the rounding error of the largest.
        error = (1 - SUMS) * (pooled @ np.abs(after) + alone_total)
        error += 1e-13 * moment.max() * work.sum() * urgency.sum() + (1 - SUMS) * pooled @ moment
        yield float(alone_total + pooled @ gain - error)
        urgency = (urgency + stride * gain / (np.abs(gain).mean() or 1)).clip(0, most)
