"""The best plan so far, by a list of objectives. A search's threads share it."""

from threading import Lock

import numpy as np

from hybrid_sched.arrays import Floats
from hybrid_sched.search.general.construct import Plan


class Best:
    """The better of two plans misses the rules by less, or leads at the first level that differs.

    Args:
        bounds: A lower bound for each level's objective.
    """

    def __init__(self, plan: Plan, bounds: Floats) -> None:
        self.plan, self.bounds, self.settled, self._lock = plan, bounds, False, Lock()

    def offer(self, plan: Plan) -> bool:
        """Keep a copy if it is better, and say whether it was."""
        with self._lock:
            if better := plan.values.tolist() < self.plan.values.tolist():
                self.plan = plan.copy()
            return bool(better)

    def settle(self) -> None:
        """Record that every better plan has been ruled out."""
        self.settled = True

    @property
    def feasible(self) -> bool:
        return bool(self.plan.values[0] == 0)

    @property
    def closed(self) -> bool:
        return self.settled or bool((self.to_beat() <= self.bounds).all())

    def to_beat(self) -> Floats:
        """The values of the best schedule; infinite while there is none."""
        values = self.plan.values
        return values[1:].copy() if values[0] == 0 else np.full_like(self.bounds, np.inf)
