"""A schedule as the search holds it."""

from typing import NamedTuple

import numpy as np

from hybrid_sched.compiled.kernels import Ints, IntTable, Reals
from hybrid_sched.search.general.plant import Plant


class Plan(NamedTuple):
    """A schedule, or an attempt at one."""

    machine: IntTable  # [stages, jobs]
    start: IntTable  # [stages, jobs]
    end: Ints  # [jobs]
    values: Reals  # the ticks by which rules are missed, then each level's value
    fault: Ints  # the machine, job and ticks of the worst such miss

    @classmethod
    def empty(cls, plant: Plant) -> "Plan":
        machine, start = np.zeros((2, *plant.wait.shape), np.int64)
        values = np.full(1 + len(plant.levels), np.inf)
        return cls(machine, start, np.zeros_like(plant.release), values, np.zeros(3, np.int64))

    def copy(self) -> "Plan":
        return Plan._make(part.copy() for part in self)
