"""The search for the best assignment, by either objective. It needs no torch."""

import numpy as np

from hybrid_sched.assignment.prices import LEVELS
from hybrid_sched.assignment.problem import AssignmentProblem
from hybrid_sched.assignment.results import checked_result
from hybrid_sched.compiled.kernels import Random
from hybrid_sched.search.parallel import exact, knapsacks
from hybrid_sched.search.parallel.evolve import Population
from hybrid_sched.search.parallel.resplit import resplit
from hybrid_sched.search.parallel.state import State
from hybrid_sched.search.race import Steps
from hybrid_sched.shop.result import Result

ROUGH_LEVELS = 5
"""Prices are first used at this sharpness, in case time runs out before they are exact."""


class ParallelSearch:
    """For one stage of unrelated machines. It counts time from when the first is free."""

    def __init__(self, problem: AssignmentProblem, objective: str) -> None:
        self._problem, self._state = problem, State(problem.from_zero, objective)
        self.best, self._population = self._state.best, Population(self._state)

    def opening(self) -> Steps:
        if not self._problem.identical:
            yield from self._state.refine_prices(LEVELS[:ROUGH_LEVELS])
            yield from self._state.refine_prices(LEVELS[ROUGH_LEVELS:])
            yield from self._population.shortlist(np.random.default_rng(0))

    def strategies(self, core: int, random: Random) -> list[Steps]:
        steps = [resplit(self._state, random)]
        if not self._problem.identical:
            steps += [self._population.evolve(random)] * 2
        if core == 0 and len(self._problem) <= exact.MAX_JOBS:
            steps.append(exact.exhaust(self._state))
        packable = not self._state.squared and self._problem.times.size <= knapsacks.MAX_PAIRS
        if core == 0 and packable:
            steps.append(knapsacks.raise_bound(self._state))
        return steps

    def result(self) -> Result:
        best, objective = self.best, self._state.objective
        bound = best.value if best.closed else best.bound
        return checked_result(self._problem, "search", objective, best.solution, bound)
