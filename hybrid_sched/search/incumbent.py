"""The best solution and bound so far, for the engines that have a single objective."""

import math
from collections.abc import Sequence
from copy import copy
from typing import Self

from hybrid_sched.arrays import Integers, noise, rounded_up


class Incumbent:
    """Each lane has one of its own.

    Args:
        grain: A number of which every solution's value is a multiple, or 0.
        finest: The least of the terms that add up to a value; see `noise`.
    """

    solution: Integers

    def __init__(self, grain: float, finest: float) -> None:
        self.value, self.bound = math.inf, 0.0
        self.grain, self._finest = grain, finest

    def offer(self, value: float, solution: Integers) -> None:
        if value < self.value:
            self.solution, self.value = solution.copy(), value

    def is_matched_by(self, value: float) -> bool:
        """Whether that value is no worse, but for rounding."""
        return value <= self.value + noise(self.value, self._finest) / 4

    def prove(self, bound: float) -> None:
        self.bound = max(self.bound, rounded_up(bound, self.grain))

    def settle(self) -> None:
        """Record that every better solution has been ruled out."""
        self.bound = self.value

    def fork(self) -> Self:
        return copy(self)

    def meet(self, forks: Sequence[Self]) -> None:
        """Leave this one and its forks with the best solution and bound that any of them has."""
        for fork in forks:
            self._learn_from(fork)
        for fork in forks:
            fork._learn_from(self)

    @property
    def goal(self) -> float:
        """Every better solution has at most this value, with a margin for rounding."""
        return self.value - (0.999 * self.grain or noise(self.value, self._finest) / 4)

    @property
    def closed(self) -> bool:
        return self.bound > self.goal or self.bound >= self.value

    def _learn_from(self, other: Self) -> None:
        self.offer(other.value, other.solution)
        self.bound = max(self.bound, other.bound)
