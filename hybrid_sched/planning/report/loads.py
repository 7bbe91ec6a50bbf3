"""What each machine does in a plan: its work, its setups and its utilisation."""

from typing import NamedTuple

import numpy as np

from hybrid_sched.arrays import Floats, Integers
from hybrid_sched.planning.report.figures import Lanes, job_ends, stage_titles
from hybrid_sched.planning.time.intervals import outside, union
from hybrid_sched.shop.downtime import Calendar
from hybrid_sched.shop.result import Result
from hybrid_sched.shop.timing import NONE, StageTicks


class Effort(NamedTuple):
    """For each operation, in the order of `Result.operations`.

    Attributes:
        setup_start: The latest that its setup can begin.
    """

    work: Floats
    setup: Floats
    setup_start: Floats


class Loads(NamedTuple):
    """For each lane.

    Attributes:
        available: Its working time from when it falls free until the last job of the plan ends.
        free: When its own last job ends.
    """

    jobs: Integers
    work: Floats
    setup: Floats
    available: Floats
    free: Floats

    @property
    def utilisation(self) -> Floats:
        return _share(self.work + self.setup, self.available)


def effort(result: Result) -> Effort:
    shop, (stage_of, job) = result.problem.as_shop(), result.operations
    work, setup, begin = np.zeros(len(job)), np.zeros(len(job)), result.start[stage_of, job]
    for number, stage in enumerate(shop.stages):
        rows = np.flatnonzero(stage_of == number)
        machine = result.machine[number, job[rows]]
        work[rows] = stage.table[job[rows], machine % stage.table.shape[1]]
        if stage.setup is None or (ticks := shop.ticks.stages[number]).setup is None:
            continue
        per_unit, working = shop.ticks.scale.per_unit, work[rows] > 0
        rows, machine = rows[working], machine[working]
        needed = _setups(ticks, machine, shop.ticks.families[job[rows]])
        setup[rows] = needed / per_unit
        begin[rows] = _before(ticks, machine, (begin[rows] * per_unit).round(3), needed) / per_unit
    return Effort(work, setup, begin)


def loads(result: Result, shown: Lanes) -> Loads:
    lane, count, (work, setup, _) = shown.of_operation, len(shown.names), effort(result)
    last, free = float(job_ends(result).max()), shown.busy_until.astype(np.float64)
    available = [
        outside(union(down), first, last) if len(down) else max(last - first, 0)
        for down, first in zip(shown.down, free.tolist(), strict=True)
    ]
    np.maximum.at(free, lane, result.end[result.operations] * (work > 0))
    work_sum, setups = (np.bincount(lane, each, count).astype(np.float64) for each in (work, setup))
    return Loads(
        np.bincount(lane[work > 0], minlength=count), work_sum, setups, np.array(available), free
    )


def bottleneck(result: Result, shown: Lanes, load: Loads) -> tuple[str, float]:
    """The stage that works the largest share of its time, or of one stage the machine; and that."""
    names, shares = shown.names, load.utilisation
    if shown.stage[-1] > 0:
        used, available = (
            np.bincount(shown.stage, each) for each in (load.work + load.setup, load.available)
        )
        names, shares = stage_titles(result), _share(used, available)
    return names[shares.argmax()], float(shares.max())


def _setups(stage: StageTicks, machine: Integers, family: Integers) -> Integers:
    """Before each of a stage's operations, which are in order on each machine."""
    assert stage.setup is not None
    before, first = np.roll(family, 1), np.diff(machine, prepend=NONE) != 0
    before[first] = NONE if stage.set_up_for is None else stage.set_up_for[machine[first]]
    return np.where(before == NONE, 0, stage.setup[machine % len(stage.setup), before, family])


def _before(stage: StageTicks, machine: Integers, start: Floats, work: Integers) -> Floats:
    """The latest moment from which there is that much working time until each `start`."""
    if stage.down is None:
        return start - work
    worked = stage.down.each(Calendar.worked, machine, start) - work
    return stage.down.each(Calendar.reached, machine, worked + 1) - 1


def _share(used: Floats, available: Floats) -> Floats:
    shares: Floats = np.divide(used, available, out=np.zeros(len(used)), where=available > 0)
    return shares
