"""One stage as a single pooled machine, which must get through all of the stage's work.

Give each machine any price. A job takes at least its least priced time from the pool, and by any
moment the pool has supplied no more than the priced time for which its machines were up.
"""

from typing import NamedTuple

import numpy as np

from hybrid_sched.arrays import Floats, Integers
from hybrid_sched.search.general.alone import Alone
from hybrid_sched.search.general.plant import (
    BUSY_UNTIL,
    DOWN_FIRST,
    DOWN_STOP,
    Plant,
    machines_at,
    works,
)

SUMS = 1 - 1e-9
"""Outweighs the rounding in a sum of floats, so that no bound is lifted by it."""

MOMENTS = 1 - 1e-14
"""The same for a few operations on one moment, which may be a timestamp."""

PRICE_STEPS = 4096
"""Prices are rounded to whole parts of this, so that they add up exactly."""

MAX_INTERVALS = 1_000_000
"""If a stage's machines have more downtime in all, it is left out."""


class Load(NamedTuple):
    """The jobs that need a machine at one stage, and its machines."""

    jobs: Integers
    head: Integers
    least: Integers  # each one's shortest time
    tail: Integers
    work: Floats  # and its least priced time
    machines: Integers
    price: Floats


def load_of(plant: Plant, alone: Alone, stage: int) -> Load:
    jobs, machines = np.flatnonzero(alone.least[stage]), machines_at(plant, stage)
    least, price = alone.least[stage, jobs], np.ones(len(machines))
    work = least.astype(np.float64)
    if np.ptp(plant.price[machines]):
        price = np.ceil(PRICE_STEPS * plant.price[machines])
        times = works(plant, machines, jobs[:, None])
        work = np.where(times < 0, np.inf, times * price).min(axis=1)
    tail = (plant.wait[stage] + alone.rest[stage])[jobs]
    return Load(jobs, alone.ready[stage, jobs], least, tail, work, machines, price)


class Pool:
    """The priced time that a stage has supplied by each moment, from when its first job can come.

    That is piecewise linear: from each of `_moments` on, it rises from `_supplied` at `_rates`.
    """

    def __init__(self, plant: Plant, load: Load) -> None:
        rows = plant.machines[load.machines]
        opens = np.maximum(rows[:, BUSY_UNTIL], load.head.min())
        moments, changes = [opens], [load.price]
        counts = rows[:, DOWN_STOP] - rows[:, DOWN_FIRST]
        if 0 < counts.sum() <= MAX_INTERVALS:
            owner = np.repeat(np.arange(len(rows)), counts)
            interval = np.arange(len(owner)) + (rows[:, DOWN_STOP] - counts.cumsum())[owner]
            moments += list(np.maximum(plant.down[:, interval], opens[owner]))
            changes += [-load.price[owner], load.price[owner]]
        distinct, at = np.unique(np.concatenate(moments), return_inverse=True)
        self._moments = distinct.astype(np.float64)
        self._rates = np.bincount(at, np.concatenate(changes)).cumsum()
        self._supplied = np.append(0, (self._rates[:-1] * np.diff(distinct)).cumsum())
        middles = (self._moments[:-1] + self._moments[1:]) / 2
        self._area = np.append(0, (np.diff(self._supplied) * middles).cumsum())

    def supplied(self, moments: Floats) -> Floats:
        piece = (np.searchsorted(self._moments, moments, side="right") - 1).clip(min=0)
        since = np.maximum(moments - self._moments[piece], 0)
        supplied: Floats = self._supplied[piece] + self._rates[piece] * since
        return supplied

    def reached(self, work: Floats) -> Floats:
        """The first moment by which that much has been supplied, or a hair sooner."""
        return self._reach(work * SUMS)[1] * MOMENTS

    def mean_moments(self, works: Floats) -> Floats:
        """If the pool does those works in turn, the mean moment at which it is busy with each."""
        total = np.append(0, works.cumsum()) * SUMS
        piece, moment = self._reach(total)
        begun = total - self._supplied[piece]
        area: Floats = self._area[piece] + begun * (self._moments[piece] + moment) / 2
        return np.diff(area) / (works * SUMS)

    def _reach(self, work: Floats) -> tuple[Integers, Floats]:
        piece = (np.searchsorted(self._supplied, work) - 1).clip(min=0)
        rest = (work - self._supplied[piece]) / np.maximum(self._rates[piece], 1)
        return piece, self._moments[piece] + rest
