"""A shop as the kernels see it: flat arrays, with the machines of all stages numbered together.

Each machine has an offset into each pooled table, so what machines share is still held once.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hybrid_sched.arrays import Floats, Integers, grain
from hybrid_sched.compiled.kernels import Ints, IntTable, Reals
from hybrid_sched.search.task import STAYING
from hybrid_sched.shop.objectives import OBJECTIVES
from hybrid_sched.shop.timing import FORBIDDEN, NONE, SKIPPED, ShopTicks, StageTicks

# The columns of `Plant.machines`.
STAGE, TIME_AT, TIME_STRIDE, SETUP_AT, FAMILIES, DOWN_FIRST, DOWN_STOP = range(7)
PAUSES, BUSY_UNTIL, SET_UP_FOR = range(7, 10)

MEASURES = (*OBJECTIVES, *STAYING)
"""What a level can be."""

MAKESPAN, TARDY_JOBS, TARDINESS, FLOW_TIME, MAX_TARDINESS, SETUP_TIME = range(len(OBJECTIVES))
MOVED, REASSIGNED = range(len(OBJECTIVES), len(MEASURES))


class Plant(NamedTuple):
    first_machine: Ints  # [stages + 1]
    machines: IntTable  # [machines, columns]
    times: Ints  # pooled; job j's is at TIME_AT + j × TIME_STRIDE
    setups: Ints  # pooled; from a to b is at SETUP_AT + a × FAMILIES + b
    down: IntTable  # pooled intervals: [2, intervals]
    wait: IntTable  # [stages, jobs]; 0 after a job's last operation
    pinned_machine: IntTable  # [stages, jobs]
    pinned_start: IntTable  # [stages, jobs]
    release: Ints
    family: Ints
    due: Reals
    weight: Reals  # in units of `weight_unit`
    levels: Ints  # what to minimise, as places in `MEASURES`, the first first
    price: Reals  # [machines]: what a tick of each is worth; 1 on average at each stage
    home_machine: IntTable  # [stages, jobs] in the initial plan, or `NONE`; no rows without a plan
    home_start: IntTable
    home_slip: int = 0  # a start within this many ticks of home has not moved


def plant_of(shop: ShopTicks, levels: tuple[str, ...], in_use: Integers | int = 0) -> Plant:
    """The arrays for a shop that is to be solved by those `MEASURES`.

    Args:
        in_use: How many of each stage's machines must be kept, even if they are more than enough.
    """
    jobs, stages = len(shop), shop.stages
    counts = np.maximum([useful_machines(stage) for stage in stages], in_use)
    first_machine = np.cumsum([0, *counts])
    machines = np.zeros((first_machine[-1], SET_UP_FOR + 1), np.int64)
    times, setups, down = _Pool(), _Pool(), _Pool()
    for number, stage in enumerate(stages):
        rows = machines[first_machine[number] : first_machine[number + 1]]
        rows[:, STAGE] = number
        _describe(rows, stage, times, setups, down)

    def by_stage(name: str, default: int) -> Integers:
        columns = (getattr(stage, name) for stage in stages)
        return np.stack([np.full(jobs, default) if each is None else each for each in columns])

    visits = np.stack([stage.visits for stage in stages])
    goes_on = visits & (visits[::-1].cumsum(axis=0)[::-1] > 1)
    pinned = by_stage("pinned_machine", NONE)
    weight = np.ones(jobs) if shop.weight is None else shop.weight / weight_unit(shop.weight)
    return Plant(
        first_machine,
        machines,
        times.joined(),
        setups.joined(),
        down.joined().reshape(-1, 2).T.copy(),
        by_stage("wait", 0) * goes_on,
        np.where(pinned == NONE, NONE, pinned + first_machine[:-1, None]),
        by_stage("pinned_start", NONE),
        np.zeros(jobs, np.int64) if shop.release is None else shop.release.copy(),
        shop.families.copy(),
        np.full(jobs, np.inf) if shop.due is None else shop.due.astype(np.float64),
        np.rint(weight) if shop.weight is None or grain(shop.weight) else weight,
        np.array([MEASURES.index(name) for name in levels]),
        np.ones(len(machines)),
        *np.empty((2, 0, jobs), np.int64),
    )


def machines_at(plant: Plant, stage: int) -> Integers:
    return np.arange(*plant.first_machine[stage : stage + 2])


def works(plant: Plant, machine: Integers, job: Integers) -> Integers:
    """`rules.work_on` for arrays, which are broadcast together."""
    rows = plant.machines[machine]
    pinned = plant.pinned_machine[rows[..., STAGE], job]
    time = plant.times[rows[..., TIME_AT] + job * rows[..., TIME_STRIDE]]
    return np.where((pinned == NONE) | (pinned == machine), time, FORBIDDEN)


def some_setups(plant: Plant) -> Integers:
    """An even sample of them, which will do for an average."""
    return plant.setups[:: 1 + len(plant.setups) // 10_000]


def visitors(plant: Plant) -> NDArray[np.bool]:
    """Which jobs visit each stage: [stages, jobs]."""
    rows = plant.machines[plant.first_machine[:-1]]
    at = rows[:, [TIME_AT]] + np.arange(len(plant.release)) * rows[:, [TIME_STRIDE]]
    visits: NDArray[np.bool] = plant.times[at] != SKIPPED
    return visits


def weight_unit(weight: Floats | None) -> float:
    """In this unit, weights such as 0.1 are whole numbers, so that equal sums tie exactly."""
    return 1.0 if weight is None else grain(weight) or 1.0


def in_units(shop: ShopTicks, objective: str, value: float, unit_of_weight: float) -> float:
    """An objective's value, from ticks and whole weights. See `weight_unit`."""
    if objective in ("tardy_jobs", "tardiness", "flow_time"):
        value *= unit_of_weight
    return float(value if objective == "tardy_jobs" else value / shop.scale.per_unit)


def useful_machines(stage: StageTicks) -> int:
    """Of machines that are alike in every way, no more than one a job can be used."""
    calendars = None if stage.down is None else stage.down.calendar_of
    per_machine = stage.set_up_for, stage.busy_until, calendars
    tables = stage.time.shape[1], 1 if stage.setup is None else len(stage.setup)
    if max(tables) > 1 or any(each is not None and np.ptp(each) for each in per_machine):
        return stage.machines
    pinned = 0 if stage.pinned_machine is None else int(stage.pinned_machine.max()) + 1
    return min(stage.machines, pinned + len(stage.time))


class _Pool:
    """Tables laid end to end."""

    def __init__(self) -> None:
        self._parts, self.size = [np.empty(0, np.int64)], 0

    def add(self, table: Integers) -> int:
        """Returns where it begins."""
        self._parts.append(table.ravel())
        self.size += table.size
        return self.size - table.size

    def joined(self) -> Integers:
        return np.concatenate(self._parts)


def _describe(rows: Integers, stage: StageTicks, times: _Pool, setups: _Pool, down: _Pool) -> None:
    """Fill in the rows of a stage's machines, and add its tables to the pools."""
    own, width = np.arange(len(rows)), stage.time.shape[1]
    rows[:, TIME_AT], rows[:, TIME_STRIDE] = times.add(stage.time) + own % width, width
    rows[:, PAUSES], rows[:, SET_UP_FOR] = stage.pause, NONE
    if stage.setup is not None:
        tables, families, _ = stage.setup.shape
        rows[:, SETUP_AT] = setups.add(stage.setup) + own % tables * families**2
        rows[:, FAMILIES] = families
    if stage.set_up_for is not None:
        rows[:, SET_UP_FOR] = stage.set_up_for[own]
    if stage.busy_until is not None:
        rows[:, BUSY_UNTIL] = stage.busy_until[own]
    if stage.down is not None:
        pairs = (np.stack([each.begins, each.ends], axis=1) for each in stage.down.calendars)
        edges = np.array([*map(down.add, pairs), down.size]) // 2
        calendar = stage.down.calendar_of[own]
        rows[:, DOWN_FIRST], rows[:, DOWN_STOP] = edges[calendar], edges[calendar + 1]
