"""The search for the best assignment, by either objective. It needs no torch."""

from collections.abc import Sequence
from copy import copy
from typing import Self

import numpy as np

from hybrid_sched.arrays import Floats, Integers
from hybrid_sched.assignment.prices import LEVELS
from hybrid_sched.assignment.problem import AssignmentProblem
from hybrid_sched.assignment.results import checked_result
from hybrid_sched.search.lane import Lane, Steps
from hybrid_sched.search.parallel import exact, knapsacks
from hybrid_sched.search.parallel.evolve import Population
from hybrid_sched.search.parallel.resplit import resplit
from hybrid_sched.search.parallel.state import State
from hybrid_sched.shop.result import Result

ROUGH_LEVELS = 5
"""Prices are first used at this sharpness, in case time runs out before they are exact."""


class ParallelSearch:
    """For one stage of unrelated machines. It counts time from when the first is free."""

    def __init__(self, problem: AssignmentProblem, objective: str) -> None:
        self._problem, self._state = problem, State(problem.from_zero, objective)
        self._population = Population(self._state)

    @property
    def closed(self) -> bool:
        return self._state.best.closed

    def offer(self, machine_of: Integers) -> None:
        """Take this assignment if it is no worse than the best."""
        best = self._state.best
        if best.is_matched_by(self._state.offer(machine_of)):
            best.solution = machine_of

    def opening(self) -> Steps:
        if not self._problem.identical:
            yield from self._state.refine_prices(LEVELS[:ROUGH_LEVELS])
            yield from self._state.refine_prices(LEVELS[ROUGH_LEVELS:])
            yield from self._population.shortlist(np.random.default_rng(0))

    def fork(self) -> Self:
        fork = copy(self)
        fork._state = self._state.fork()
        fork._population = self._population.fork(fork._state)
        return fork

    def meet(self, forks: Sequence[Self]) -> None:
        self._state.best.meet([fork._state.best for fork in forks])
        self._population.meet([fork._population for fork in forks])

    def strategies(self, lane: Lane) -> list[Steps]:
        steps = [resplit(self._state, lane.random)]
        if not self._problem.identical:
            steps += [self._population.evolve(lane.random)] * 2
        if lane.number == 0 and len(self._problem) <= exact.MAX_JOBS:
            steps.append(exact.exhaust(self._state))
        packable = not self._state.squared and self._problem.times.size <= knapsacks.MAX_PAIRS
        if lane.number == 0 and packable:
            steps.append(knapsacks.raise_bound(self._state))
        return steps

    def standing(self) -> tuple[float, float]:
        best = self._state.best
        zero = 0 if self._state.squared else self._problem.first_free
        return zero + best.value, zero + min(best.bound, best.value)

    def result(self, rank: Floats | None = None) -> Result:
        """Each machine runs its jobs in input order, or by their `rank` there: [jobs, machines]."""
        best, objective = self._state.best, self._state.objective
        bound = best.value if best.closed else best.bound
        if rank is not None:
            rank = rank[np.arange(len(rank)), best.solution]
        return checked_result(self._problem, "search", objective, best.solution, bound, rank)
