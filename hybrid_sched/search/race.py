"""Running searches until the bound is met, the budget ends or the user presses Ctrl-C."""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import count
from threading import Event, Lock
from typing import Protocol, TypeVar

import numpy as np

from hybrid_sched.arrays import Integers, rounded_up
from hybrid_sched.budget import Budget, cores
from hybrid_sched.result import FLOAT_NOISE, Result

Problem = TypeVar("Problem")
Steps = Iterator[None]
"""Work that yields after about a millisecond, as measured by counting and never by the clock."""


class Incumbent:
    """The best solution and the best lower bound so far, shared by a search's threads.

    Args:
        grain: A number of which every solution's value is a multiple, or 0.
    """

    solution: Integers

    def __init__(self, grain: float) -> None:
        self.value, self.bound, self.grain, self._lock = math.inf, 0.0, grain, Lock()

    def offer(self, value: float, solution: Integers) -> None:
        with self._lock:
            if value < self.value:
                self.solution, self.value = solution.copy(), value

    def prove(self, bound: float) -> None:
        with self._lock:
            self.bound = max(self.bound, rounded_up(bound, self.grain))

    @property
    def goal(self) -> float:
        """Every better solution has at most this value, with a margin for rounding."""
        return self.value - (0.999 * self.grain or FLOAT_NOISE * self.value / 4)

    @property
    def closed(self) -> bool:
        return self.bound > self.goal or self.value == 0


class Search(Protocol):
    """It has a solution from the moment it is made."""

    best: Incumbent

    def opening(self) -> Steps:
        """What comes before the strategies, on one core."""

    def strategies(self, core: int, random: np.random.Generator) -> list[Steps]:
        """What a core then does, in turns. One that is listed twice gets two turns."""

    def result(self, method: str) -> Result: ...


def between(random: np.random.Generator, low: float, high: float) -> float:
    """A setting for one attempt. It is log-uniform, so that every scale is tried alike."""
    return float(low * (high / low) ** random.random())


def race(
    problems: Sequence[Problem],
    begin: Callable[[Problem], Search],
    budget: Callable[[], Budget],
    seed: int,
    method: str,
) -> list[Result]:
    """Search each problem, with a budget of its own. Few problems share the cores among them."""
    stop = Event()

    def solve(problem: Problem) -> Result:
        limits = budget()
        search, taken = begin(problem), count()
        deadline = 1 - limits.spent  # making the result takes about as long as beginning did

        def run(steps: Steps) -> bool:
            """Whether the steps ran out with budget to spare."""
            while not (search.best.closed or stop.is_set() or limits.spent >= deadline):
                if next(taken) >= limits.steps:
                    break
                if next(steps, stop) is stop:
                    return True
            return False

        def work(core: int) -> None:
            run(_in_turns(search.strategies(core, np.random.default_rng([seed, core]))))

        if run(search.opening()):
            # Threads would take their steps in an order that differs from run to run.
            share = cores() // len(problems) if limits.steps == math.inf else 1
            with ThreadPoolExecutor(max(share, 1)) as team:
                others = team.map(work, range(1, share))
                work(0)
                list(others)
        return search.result(method)

    with ThreadPoolExecutor(cores()) as pool:
        solving = [pool.submit(solve, problem) for problem in problems]
        try:
            for each in solving:
                while wait([each], timeout=0.1).not_done:  # Windows cannot interrupt a long wait
                    pass
                each.result()
        except KeyboardInterrupt:
            pass
        finally:
            stop.set()
        return [each.result() for each in solving]


def _in_turns(strategies: list[Steps]) -> Steps:
    while strategies:
        for strategy in list(strategies):
            try:
                yield next(strategy)
            except StopIteration:
                strategies = [each for each in strategies if each is not strategy]
