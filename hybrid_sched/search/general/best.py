"""The best plan so far, by a list of objectives."""

from collections.abc import Sequence
from copy import copy
from typing import Self

import numpy as np

from hybrid_sched.arrays import Floats
from hybrid_sched.search.general.plan import Plan


class Best:
    """The better of two plans misses the rules by less, or leads at the first level that differs.

    Attributes:
        bounds: A lower bound for each level. Only the opening raises them, so forks share them.
        settled: The number of levels by which every better plan has been ruled out.
    """

    def __init__(self, plan: Plan, bounds: Floats) -> None:
        self.plan, self.bounds, self.settled = plan, bounds, 0

    def is_beaten_by(self, values: Floats) -> bool:
        return bool(values.tolist() < self.plan.values.tolist())

    def offer(self, plan: Plan) -> bool:
        """Keep a copy if it is better, and say whether it was."""
        if better := self.is_beaten_by(plan.values):
            self.plan = plan.copy()
        return better

    def prove(self, level: int, bound: float) -> None:
        self.bounds[level] = max(self.bounds[level], bound)

    def fork(self) -> Self:
        return copy(self)

    def meet(self, forks: Sequence[Self]) -> None:
        """Leave this one and its forks with the best plan that any of them has."""
        everyone = [self, *forks]
        plan = min((each.plan for each in everyone), key=lambda plan: plan.values.tolist())
        settled = max(each.settled for each in everyone)
        for each in everyone:
            each.plan, each.settled = plan, settled

    @property
    def feasible(self) -> bool:
        return bool(self.plan.values[0] == 0)

    def value(self, level: int) -> float:
        """It is infinite while there is no schedule."""
        return float(self.plan.values[1 + level]) if self.feasible else np.inf

    def closed(self, level: int) -> bool:
        """Whether nothing is left to gain at that level, unless at the cost of an earlier one."""
        return level < self.settled or bool(self.value(level) <= self.bounds[level])
