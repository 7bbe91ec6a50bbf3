"""Running searches until the bound is met, the budget ends or the user presses Ctrl-C."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import count
from threading import Lock
from typing import Protocol

import numpy as np

from hybrid_sched.arrays import Integers, noise, rounded_up
from hybrid_sched.budget import Budget, cores
from hybrid_sched.errors import InputError
from hybrid_sched.shop.result import Result
from hybrid_sched.threads import in_threads

Steps = Iterator[None]
"""Work that yields after about a millisecond, as measured by counting and never by the clock."""

_NO_MORE = object()


class Incumbent:
    """The best solution and the best lower bound so far, shared by a search's threads.

    Args:
        grain: A number of which every solution's value is a multiple, or 0.
        finest: The least of the terms that add up to a value; see `noise`.
    """

    solution: Integers

    def __init__(self, grain: float, finest: float) -> None:
        self.value, self.bound = math.inf, 0.0
        self.grain, self._finest, self._lock = grain, finest, Lock()

    def offer(self, value: float, solution: Integers) -> None:
        with self._lock:
            if value < self.value:
                self.solution, self.value = solution.copy(), value

    def prove(self, bound: float) -> None:
        with self._lock:
            self.bound = max(self.bound, rounded_up(bound, self.grain))

    def settle(self) -> None:
        """Record that every better solution has been ruled out."""
        with self._lock:
            self.bound = self.value

    @property
    def goal(self) -> float:
        """Every better solution has at most this value, with a margin for rounding."""
        return self.value - (0.999 * self.grain or noise(self.value, self._finest) / 4)

    @property
    def closed(self) -> bool:
        return self.bound > self.goal or self.bound >= self.value


class Progress(Protocol):
    @property
    def closed(self) -> bool:
        """Whether the best solution is proved optimal."""


class Search(Protocol):
    """One engine's work on one problem."""

    @property
    def best(self) -> Progress: ...

    def opening(self) -> Steps:
        """What comes before the strategies, on one core."""

    def strategies(self, core: int, random: np.random.Generator) -> list[Steps]:
        """What a core then does, in turns. One that is listed twice gets two turns."""

    def result(self) -> Result: ...


def race(
    beginnings: Sequence[Callable[[], Search]],
    budget: Callable[[], Budget],
    seed: int,
    finished: dict[int, Result],
) -> list[Result]:
    """Begin and run each search, with a budget of its own. Few searches share the cores among them.

    Each result is put in `finished` under its search's number. On Ctrl-C, the searches under way
    put their best there before the interrupt is raised.
    """

    def solve(number: int) -> Result:
        limits = budget()
        search, taken = beginnings[number](), count()
        deadline = 1 - limits.spent  # making the result takes about as long as beginning did

        def run(steps: Steps) -> bool:
            """Whether the steps ran out with budget to spare."""
            while not (search.best.closed or limits.spent >= deadline):
                if next(taken) >= limits.steps:
                    break
                if next(steps, _NO_MORE) is _NO_MORE:
                    return True
            return False

        def work(core: int) -> None:
            run(_in_turns(search.strategies(core, np.random.default_rng([seed, core]))))

        try:
            if run(search.opening()):
                # Threads would take their steps in an order that differs from run to run.
                share = cores() // len(beginnings) if limits.steps == math.inf else 1
                if share > 1:
                    in_threads(work, range(share), share)
                else:
                    work(0)
        except KeyboardInterrupt:  # a search that runs alone is on the caller's thread
            with suppress(InputError):  # it may have no schedule yet
                finished[number] = search.result()
            raise
        finished[number] = search.result()
        return finished[number]

    def solve_one_of_many(number: int) -> Result:
        try:
            return solve(number)
        except InputError as error:
            raise InputError(f"Problem {number} of the list: {error}") from None

    if len(beginnings) == 1:
        return [solve(0)]  # starting a thread would take as long as a tiny search
    return in_threads(solve_one_of_many, range(len(beginnings)), cores())


def _in_turns(strategies: list[Steps]) -> Steps:
    while strategies:
        for strategy in list(strategies):
            try:
                yield next(strategy)
            except StopIteration:
                strategies = [each for each in strategies if each is not strategy]
