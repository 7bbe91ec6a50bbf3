"""How long an iterative method may run, and on how many cores."""

import math
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count

_GRACE = 0.1
"""The share of the time by which the clock must lead the steps before it counts."""


@dataclass(frozen=True)
class Budget:
    """It ends at whichever limit comes first. The clock starts when it is made."""

    steps: float = math.inf
    seconds: float = math.inf
    start: float = field(default_factory=time.perf_counter)

    @property
    def spent(self) -> float:
        """The share of the time that has gone."""
        return (time.perf_counter() - self.start) / self.seconds

    def progress(self) -> Iterator[float]:
        """A value for each step, rising from 0 towards 1, for schedules such as cooling.

        The clock counts only once it is clearly ahead of the steps, so that a run which ends
        well within its time does not depend on it.
        """
        first = min(self.spent, 0.99)
        for step in count():
            by_clock = (self.spent - first) / (1 - first)
            if self.steps < math.inf:
                by_clock = (by_clock - _GRACE) / (1 - _GRACE)
            done = max(step / self.steps, by_clock)
            if step and done >= 1:
                return
            yield min(done, 1)


def cores() -> int:
    """The cores that this process may use; at most `NUMBA_NUM_THREADS`, if that is set."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(os.environ.get("NUMBA_NUM_THREADS", usable or 1))
