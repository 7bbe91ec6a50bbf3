"""The local search: ask for one more job on time than the best has, and anneal until it is."""

from collections.abc import Sequence

import numpy as np

from hybrid_sched.arrays import Floats, Integers, log_uniform
from hybrid_sched.compiled.kernels import Random
from hybrid_sched.flowshop.sequential.jobs import Jobs, dispatch
from hybrid_sched.search.incumbent import Incumbent
from hybrid_sched.search.lane import Steps
from hybrid_sched.search.two_stage.anneal import anneal
from hybrid_sched.search.two_stage.bounds import Relaxed, capacities
from hybrid_sched.search.two_stage.construct import backwards

HOT, COLD = (0.02, 0.15), 0.015
"""The range of an attempt's first temperature, and its last, in a job's mean time on a stage."""

STEP_WORK = 100_000
"""Jobs dispatched in a step, on a few machines."""

STEP_JOBS, SETTING_UP = 50_000, 0.1
"""Setting an attempt up takes a step for this many jobs, and this share of a step besides."""

LENGTHS = 1, 12
"""The range of the steps in an attempt."""

SHORTEST_TAIL = 50
"""An attempt changes only the end of the sequence: from this many jobs to all of them."""

MAX_TAIL_CELLS = 2**19
"""Limit on those jobs × machines."""

FRESH, MAX_FRESH_JOBS = 0.7, 2000
"""The share of the attempts that start from a relaxation's jobs and not from the best, on
shops small enough for them to catch up."""


def improve(jobs: Jobs, best: Incumbent, relaxed: Sequence[Relaxed], random: Random) -> Steps:
    room = capacities(jobs, np.arange(len(jobs.due)), 0, np.zeros(jobs.machines, np.int64))[:, -1]
    longest = min(len(jobs.due), MAX_TAIL_CELLS // jobs.machines)
    while longest:
        guide = relaxed[int(random.integers(len(relaxed)))]
        sequence = best.solution
        if len(jobs.due) <= MAX_FRESH_JOBS and random.random() < FRESH:
            noise = random.lognormal(0, random.random(), len(jobs.due))
            sequence = jobs.on_time(backwards(jobs, guide.kept, noise))
        length = min(longest, log_uniform(random, SHORTEST_TAIL, max(SHORTEST_TAIL, 2 * longest)))
        yield from _attempt(jobs, best, sequence, int(length), guide.blend, room, random)


def _attempt(
    jobs: Jobs,
    best: Incumbent,
    sequence: Integers,
    length: int,
    blend: float,
    room: Integers,
    random: Random,
) -> Steps:
    """Anneal the last `length` jobs of an on-time sequence, adding jobs for as long as it works."""
    head, tail = sequence[:-length], sequence[-length:]
    machine, _, start = dispatch(jobs, head, False)
    clock, ends = int(jobs.stage1[head].sum()), np.zeros(jobs.machines, np.int64)
    np.maximum.at(ends, machine, start + jobs.stage2[head])
    free = np.sort(np.maximum(ends - clock, 0))
    room = room - np.array([clock, jobs.stage2[head].sum()], np.int64)

    time = blend * jobs.stage1 + (1 - blend) * jobs.stage2 / jobs.machines
    price = time / jobs.weight * random.uniform(1, 1.3, len(time))
    outside = jobs.due - jobs.stage2 >= clock + np.maximum(jobs.stage1, free[0] * (jobs.stage2 > 0))
    outside[sequence] = False
    others = np.flatnonzero(outside)
    pool = np.concatenate([tail, others[np.argsort(price[others])[: max(length, SHORTEST_TAIL)]]])
    part, price = jobs.take(pool, clock), price[pool]
    at_stake = jobs.weight.sum() - jobs.weight[head].sum()
    unit = (part.stage1.mean() + part.stage2.mean() / jobs.machines) / 2 if len(pool) else 0

    order, size = np.arange(len(pool)), len(tail)
    hot, steps, step = log_uniform(random, *HOT), log_uniform(random, *LENGTHS), 0
    while step < steps:
        needed = at_stake - best.goal
        size = _fill(part, order, size, needed, price)
        if size < 0:
            break
        temperature = unit * hot * (COLD / hot) ** (step / steps)
        work = 4 * STEP_WORK // max(jobs.machines, 4)
        size, late = anneal(part, order, size, free, needed, room, temperature, work, random)
        step += 1
        if not late:
            found = np.concatenate([head, pool[order[:size]]])
            best.offer(jobs.weight_outside(found), found)
            step = 0
        yield 1
    yield len(jobs.due) / STEP_JOBS + SETTING_UP


def _fill(jobs: Jobs, order: Integers, size: int, needed: float, price: Floats) -> int:
    """Bring the cheapest other jobs into `order[:size]` until it weighs enough; -1 if none can."""
    while jobs.weight[order[:size]].sum() < needed:
        if size == len(order):
            return -1
        place = size + int(price[order[size:]].argmin())
        job = order[place]
        latest = jobs.due[job] - jobs.stage2[job] - jobs.stage1[job]
        target = np.searchsorted(jobs.stage1[order[:size]].cumsum(), latest, side="right")
        order[target : place + 1] = np.roll(order[target : place + 1], 1)
        size += 1
    return size
