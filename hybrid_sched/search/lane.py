"""A search's work, in steps, and one thread's share of it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hybrid_sched.budget import Budget

Steps = Iterator[float]
"""Work that pauses about once a millisecond, and yields how many steps that was.

A step is a millisecond's work on one core, as estimated by counting and never by the clock.
"""

STEP_SECONDS = 0.001


@dataclass
class Lane:
    """One of the threads of a search.

    Attributes:
        number: From 0.
        budget: Its own steps, and the time that all the lanes have.
        taken: The steps that it has taken.
    """

    number: int
    random: np.random.Generator
    budget: Budget
    taken: float = 0

    @property
    def left(self) -> float:
        """About how many more steps it will get."""
        by_clock = math.inf
        if self.budget.seconds < math.inf:
            by_clock = (1 - self.budget.spent) * self.budget.seconds / STEP_SECONDS
        return max(min(self.budget.steps - self.taken, by_clock), 0)

    def phase(self, steps: float, share: float = 1) -> Iterator[float]:
        """A value for each step of a phase such as a cooling, rising from 0 towards 1.

        The phase takes that many steps, or that share of what is left if it is less. It has at
        least one value, so that a loop of phases always gets on.
        """
        taken, left, progress = self.taken, self.left, 0.0
        while progress < 1:
            yield progress
            by_budget = (left - self.left) / (share * left) if left else 1
            progress = max((self.taken - taken) / steps, by_budget)


def in_turns(strategies: list[Steps]) -> Steps:
    """A step of each in turn, until all have ended. One that is listed twice gets two turns."""
    while strategies:
        for strategy in list(strategies):
            try:
                yield next(strategy)
            except StopIteration:
                strategies = [each for each in strategies if each is not strategy]
