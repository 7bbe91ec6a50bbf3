"""Each machine's line of jobs, and the sums over the paths through it.

A path's *weight* is exp(sharpness × length), so the weights of its parts multiply.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from hybrid_sched.arrays import Floats, Integers
from hybrid_sched.compiled.kernels import (
    Flags,
    IntCube,
    Ints,
    IntTable,
    Reals,
    RealTable,
    helper,
)
from hybrid_sched.search.general.plan import Plan
from hybrid_sched.search.general.plant import (
    BUSY_UNTIL,
    FAMILIES,
    SET_UP_FOR,
    SETUP_AT,
    STAGE,
    Plant,
    machines_at,
    some_setups,
    works,
)
from hybrid_sched.search.general.setting import Setting
from hybrid_sched.shop.timing import NONE

MAX_EXPONENT = 1000
"""The sharpness is lowered until a plan's longest path has at most this. Heads and tails each begin
half of it below 0, so that floats, which end at exp(709), can hold them."""

MAX_PART = 600
"""A single time counts for no more, which rules it out well enough."""

GOOD_SETUPS = 0.2
"""In a good plan, a typical setup is about this quantile of them all."""


class Weights(NamedTuple):
    """What does not change while a shop is annealed. The lanes share it."""

    sharpness: float  # for a tick
    operation: float  # the ticks of a typical one, with its setup
    time: IntTable  # [machines, jobs]
    work: RealTable  # [machines, jobs]: the weights of those times
    setups: Reals  # and of `Plant.setups`
    wait: RealTable  # [stages, jobs]
    release: Reals
    busy: Reals  # [machines]
    end: float  # what a path begins with, read backwards
    passes: Flags  # [stages, jobs]: whether it skips the stage or takes no time there
    choices: IntCube  # [stages, jobs, machines]: the cheapest first, then `NONE`


class Lines(NamedTuple):
    """The tables by machine have a column for each gap in its line."""

    job: IntTable  # the job after the gap, or `NONE`
    length: Ints  # [machines]
    before: RealTable  # the weight of the paths that end with the job before the gap
    after: RealTable  # and of those that begin with the job after it
    setup: RealTable  # the weight of the setup in the gap
    through: Reals  # [machines]: of the whole paths that cross the stage on that machine
    load: Reals  # [machines]: its priced work and setups
    head: RealTable  # [stages + 1, jobs]: of the paths up to when the job comes to a stage
    tail: RealTable  # [stages + 1, jobs]: and of those from then on


def weights_of(setting: Setting, sharpness: float, makespan: float) -> Weights:
    """For plans of about that makespan. The `sharpness` is for the time of an operation."""
    plant, origin, operation = setting.plant, int(setting.plant.release.min()), setting.units[0]
    if len(plant.setups):
        operation += np.quantile(some_setups(plant), GOOD_SETUPS)
    sharpness = min(sharpness / operation, MAX_EXPONENT / max(makespan - origin, 1))
    first = -sharpness * (makespan - origin) / 2

    def weigh(ticks: Integers, offset: float = 0) -> Floats:
        return np.exp(np.minimum(sharpness * ticks + offset, MAX_PART))

    stages, jobs = plant.wait.shape
    time = works(plant, np.arange(len(plant.machines))[:, None], np.arange(jobs))
    choices = np.full((stages, jobs, np.diff(plant.first_machine).max() + 1), NONE)
    for stage in range(stages):
        machines = machines_at(plant, stage)
        cost = np.where(time[machines] < 0, np.inf, time[machines] * plant.price[machines, None]).T
        order = cost.argsort(axis=1, kind="stable")
        allowed = np.take_along_axis(cost, order, axis=1) < np.inf
        choices[stage, :, : len(machines)] = np.where(allowed, machines[order], NONE)
    return Weights(
        sharpness,
        operation,
        time,
        weigh(time),
        weigh(plant.setups),
        weigh(plant.wait),
        weigh(plant.release - origin, first),
        weigh(plant.machines[:, BUSY_UNTIL] - origin, first),
        np.exp(first),
        setting.alone.least == 0,
        choices,
    )


def lines_of(plant: Plant, weights: Weights, plan: Plan) -> Lines:
    """They have yet to be summed."""
    (stages, jobs), machines = plant.wait.shape, len(plant.machines)
    at = np.nonzero(~weights.passes)
    order = np.lexsort((plan.start[at], plan.machine[at]))
    machine = plan.machine[at][order]
    count, job = np.bincount(machine, minlength=machines), np.full((machines, jobs + 1), NONE)
    job[machine, np.arange(len(order)) - (count.cumsum() - count)[machine]] = at[1][order]
    before, after, setup = np.zeros((3, machines, jobs + 1))
    head, tail = np.zeros((2, stages + 1, jobs))
    head[0], tail[-1] = weights.release, weights.end
    through, load = np.zeros((2, machines))
    return Lines(job, count, before, after, setup, through, load, head, tail)


@helper
def setup_at(plant: Plant, machine: int, family: int, job: int) -> int:
    """Where the setup from that family to the job is in the pooled table, or `NONE`."""
    row = plant.machines[uint64(machine)]
    if row[FAMILIES] == 0 or family == NONE or job == NONE:
        return NONE
    return int(row[SETUP_AT] + family * row[FAMILIES] + plant.family[uint64(job)])


@helper
def sum_line(plant: Plant, weights: Weights, lines: Lines, machine: int) -> None:
    """Bring the machine's sums up to date with its line."""
    own = uint64(machine)
    stage, count = plant.machines[own, STAGE], lines.length[own]
    head, tail = lines.head[uint64(stage)], lines.tail[uint64(stage + 1)]
    wait = weights.wait[uint64(stage)]
    family, paths, through, load = plant.machines[own, SET_UP_FOR], weights.busy[own], 0.0, 0
    for gap in range(uint64(count)):
        job = lines.job[own, gap]
        at, setup = setup_at(plant, machine, family, job), 1.0
        if at != NONE:
            setup = weights.setups[uint64(at)]
            load += plant.setups[uint64(at)]
        lines.before[own, gap], lines.setup[own, gap] = paths, setup
        paths = (paths * setup + head[uint64(job)]) * weights.work[own, uint64(job)]
        through += paths * wait[uint64(job)] * tail[uint64(job)]
        load += weights.time[own, uint64(job)]
        family = plant.family[uint64(job)]
    lines.through[own], lines.load[own] = through, load * plant.price[own]
    lines.job[own, count], lines.before[own, count] = NONE, paths
    lines.setup[own, count], lines.after[own, count], paths = 1, 0, 0.0
    for gap in range(count - 1, -1, -1):
        job = lines.job[own, uint64(gap)]
        onwards = paths * lines.setup[own, uint64(gap + 1)] + wait[uint64(job)] * tail[uint64(job)]
        lines.after[own, uint64(gap)] = paths = onwards * weights.work[own, uint64(job)]


@helper
def pass_sums_on(plant: Plant, weights: Weights, lines: Lines, stage: int) -> float:
    """From the stage's summed lines to its neighbours. Returns the weight of the paths past it."""
    past = 0.0
    for job in range(len(plant.release)):
        if weights.passes[stage, job]:
            lines.head[stage + 1, job] = lines.head[stage, job] * weights.wait[stage, job]
            lines.tail[stage, job] = lines.tail[stage + 1, job] * weights.wait[stage, job]
            past += lines.head[stage, job] * lines.tail[stage, job]
    for machine in range(plant.first_machine[stage], plant.first_machine[stage + 1]):
        for gap in range(lines.length[machine]):
            job = lines.job[machine, gap]
            lines.head[stage + 1, job] = lines.before[machine, gap + 1] * weights.wait[stage, job]
            lines.tail[stage, job] = lines.after[machine, gap]
    return past
