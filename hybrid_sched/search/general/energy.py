"""What the annealers minimise: one level's value, in a form that shows the way downhill.

The earlier levels may get worse only at a high price. A maximum or a count is flat for most moves,
so the jobs that are close to changing it count too.
"""

from typing import NamedTuple

import numpy as np

from hybrid_sched.arrays import Floats
from hybrid_sched.compiled.kernels import Ints, Reals, helper
from hybrid_sched.search.general.plant import (
    FLOW_TIME,
    MAKESPAN,
    MAX_TARDINESS,
    MOVED,
    REASSIGNED,
    SETUP_TIME,
    TARDINESS,
    TARDY_JOBS,
    Plant,
    some_setups,
)

BROKEN_RULE, BROKEN_LEVEL = 10.0, 10.0
"""The cost of missing a pin by a unit, and of a unit's loss at an earlier level."""

ANY_BREACH = 0.1
"""The least such miss or loss counts as this many units more, or the search would settle for it."""

REASSIGNING = 0.01
"""What leaving the initial plan's machine costs while an earlier level is being improved."""

BRINK, NEAR_MAXIMUM = 1.0, 0.1
"""The jobs within this many operations' time of the best maximum count, at this rate."""

LATENESS, JUST_LATE = 1.0, 3.0
"""A tardy job bears up to this further share of its weight: half, if this many operations late."""

SETUP_COST = 0.03
"""Setups take time that other jobs could use, so a tick of them counts as this much of a tick."""


class Aim(NamedTuple):
    """The arrays have an entry for each of a plan's `values`."""

    objective: int
    cost: Reals  # of a unit of the value
    cap: Reals
    penalty: Reals  # of a unit above the cap
    margin: Reals  # added to any excess
    setup_cost: float
    brink: float  # for a maximum, where jobs begin to count; for a count, `JUST_LATE` in ticks
    soft_cost: float


def units_of(plant: Plant, operation: float) -> Floats:
    """For each of a plan's `values`, about as much as one move changes it by.

    Args:
        operation: The mean ticks of an operation.
    """
    weight = float(plant.weight.mean()) or 1.0
    setups = some_setups(plant)
    unit = {
        MAKESPAN: operation,
        TARDY_JOBS: weight,
        TARDINESS: weight * operation,
        FLOW_TIME: weight * operation,
        MAX_TARDINESS: operation,
        SETUP_TIME: float(setups[setups > 0].mean()) if setups.any() else 1.0,
        MOVED: 1.0,
        REASSIGNED: 1.0,
    }
    return np.array([operation, *(unit[objective] for objective in plant.levels.tolist())])


def aim_at(plant: Plant, units: Floats, level: int, best: Floats) -> Aim:
    """For improving that level of a plan with those values."""
    objective, operation, own = int(plant.levels[level]), float(units[0]), 1 + level
    cost = np.append(0, REASSIGNING * (plant.levels == REASSIGNED))
    cost[:own], cost[own] = 0, 1
    cap, penalty = np.zeros((2, len(best)))
    penalty[0] = BROKEN_RULE
    if best[0] == 0:
        cap[1:own], penalty[1:own] = best[1:own], BROKEN_LEVEL
    if objective == TARDY_JOBS:
        brink, soft_cost = JUST_LATE * operation, LATENESS / units[own]
    else:
        brink, soft_cost = best[own] - BRINK * operation, NEAR_MAXIMUM / operation
    setup_cost = 0.0 if objective in (SETUP_TIME, MOVED, REASSIGNED) else SETUP_COST / operation
    return Aim(
        objective,
        cost / units,
        cap,
        penalty / units,
        ANY_BREACH * units,
        setup_cost,
        brink,
        soft_cost,
    )


@helper
def energy(plant: Plant, aim: Aim, values: Reals, ends: Ints, setups: int) -> float:
    total = aim.setup_cost * setups + aim.soft_cost * _soft_part(plant, aim, ends)
    for at, value in enumerate(values):
        total += aim.cost[at] * value
        if value > aim.cap[at]:
            total += aim.penalty[at] * (value - aim.cap[at] + aim.margin[at])
    return total


@helper
def _soft_part(plant: Plant, aim: Aim, ends: Ints) -> float:
    total = 0.0
    if aim.objective == MAKESPAN:
        for end in ends:
            total += max(end - aim.brink, 0.0)
    elif aim.objective == MAX_TARDINESS:
        for job, end in enumerate(ends):
            total += max(end - plant.due[job] - aim.brink, 0.0)
    elif aim.objective == TARDY_JOBS:
        for job, end in enumerate(ends):
            late_by = max(end - plant.due[job], 0.0)
            total += plant.weight[job] * late_by / (late_by + aim.brink)
    return total
