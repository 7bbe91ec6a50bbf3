"""How long an iterative method may run, and on how many cores."""

import math
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Self

from hybrid_sched.threads import told_to_stop

_GRACE = 0.1
"""The share of the time by which the clock must lead the steps before it counts."""

_SLOWEST_PASS = 3e-8
"""Seconds a number. What a pass takes beyond that is a stall, which says nothing of the next."""

_NO_TIME = 1e-9
"""Seconds that are over at once, but can be divided by."""


@dataclass(frozen=True)
class Budget:
    """How long an iterative method may run. It ends at whichever limit comes first.

    Args:
        steps: The most steps.
        seconds: The most time.
        start: When the clock began, by `time.perf_counter`; by default when it is made.
    """

    steps: float = math.inf
    seconds: float = math.inf
    start: float = field(default_factory=time.perf_counter)

    @property
    def spent(self) -> float:
        """The share of the time that has gone. After Ctrl-C, all of it has."""
        if told_to_stop():
            return math.inf
        return (time.perf_counter() - self.start) / self.seconds

    def sparing(self, seconds: float) -> Self:
        """The same budget, but ending sooner by the `seconds` that are needed afterwards."""
        return replace(self, seconds=max(self.seconds - seconds, _NO_TIME))

    def progress(self) -> Iterator[float]:
        """A value for each step, rising from 0 towards 1, for schedules such as cooling.

        It ends when one more step, as long as the last, would overrun the time. For the values,
        the clock counts only once it is clearly ahead of the steps, so that a run which ends well
        within its time does not depend on it.
        """
        first = before = self.spent
        for step in count():
            now = self.spent
            if step >= self.steps or now >= 1 or now + (now - before) >= 1:
                return
            by_clock = (now - first) / (1 - first)
            if self.steps < math.inf:
                by_clock = (by_clock - _GRACE) / (1 - _GRACE)
            before = now
            yield max(step / self.steps, by_clock)


def pass_seconds(start: float, numbers: int) -> float:
    """The time since `start` for a pass over that many numbers, to estimate like work by."""
    return min(time.perf_counter() - start, _SLOWEST_PASS * numbers)


def cores() -> int:
    """The cores that this process may use; at most `NUMBA_NUM_THREADS`, if that is set."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(os.environ.get("NUMBA_NUM_THREADS", usable or 1))
