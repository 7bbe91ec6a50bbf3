"""What the strategies share: the problem, its prices, and the best assignment and bound so far."""

import math
from collections.abc import Sequence
from copy import copy
from typing import Self

import numpy as np

from hybrid_sched.arrays import FLOAT_NOISE, Floats, Integers
from hybrid_sched.assignment.bounds import plain_bound, priced_bound
from hybrid_sched.assignment.greedy import greedy_at
from hybrid_sched.assignment.prices import refine
from hybrid_sched.assignment.problem import AssignmentProblem
from hybrid_sched.search.incumbent import Incumbent
from hybrid_sched.search.lane import Steps
from hybrid_sched.search.parallel.costs import Costs

PENALTY = 0.4
"""What a unit of overload costs at first, as a share of the machine's price."""

IDLE_PENALTY = 0.25
"""A machine that the relaxation leaves idle has no price. This share of its speed stands in."""

CLOSED_PENALTY = 1e6
"""The penalty is this many times higher on a machine that is busy past the target."""

STEP_PAIRS, STEP_JOBS = 200_000, 30_000
"""Pricing this many pairs is a step, and so is copying and scoring this many jobs."""


class State:
    """It starts with the machines' speeds as prices, and a greedy assignment."""

    def __init__(self, problem: AssignmentProblem, objective: str) -> None:
        self.problem, self.objective, self.squared = problem, objective, objective == "balance"
        self.price, grain = problem.speeds.copy(), problem.grain
        if self.squared:
            grain = grain**2 / (2 * len(self.price))
        self.best = Incumbent(grain, problem.finest(objective))
        self.best.prove(plain_bound(problem, objective))
        self._use_prices()

    @property
    def pass_steps(self) -> float:
        """What it takes to go over an assignment, beside any moves."""
        return len(self.problem) / STEP_JOBS

    def fork(self) -> Self:
        fork = copy(self)
        fork.best = self.best.fork()
        return fork

    def refine_prices(self, levels: Sequence[int]) -> Steps:
        problem = self.problem
        ideal = problem.ideal_load if self.squared else math.inf
        for _ in refine(problem.times, problem.busy_until, self.price, levels, ideal):
            yield problem.times.size / STEP_PAIRS
        self._use_prices()

    def offer(self, machine_of: Integers) -> float:
        """Keep the assignment if it is the best so far, and return its objective."""
        value = self.problem.cost(machine_of, self.objective)
        self.best.offer(value, machine_of)
        return value

    def costs(self, aim: float, penalty_share: float = PENALTY) -> Costs:
        """For the makespan, `aim` is the share of the gap that the target closes."""
        best, problem, price, busy = self.best, self.problem, self.price, self.problem.busy_until
        if self.squared:
            price = price * self._excess
            penalty, target = np.full_like(price, 0.5), price + problem.ideal_load
        else:
            cut = aim * (best.value - best.bound)
            if best.grain:  # a little above a whole grain, whatever the rounding
                cut = (max(cut // best.grain, 1) - 0.001) * best.grain
            penalty = penalty_share * np.maximum(price, IDLE_PENALTY * problem.speeds)
            target = np.full_like(price, best.value - cut if aim < math.inf else best.bound)
            if aim < math.inf and (closed := busy >= target).any():
                # Left alone, such a machine is no overload, whatever the rounding of its load.
                busy = np.where(closed, target * (1 - FLOAT_NOISE), busy)
                busy.flags.writeable = False  # as the kernels' types say
                penalty[closed] *= CLOSED_PENALTY
        return Costs(problem.times, busy, price, penalty, target, self.squared)

    def miss(self, costs: Costs) -> float:
        """About what one machine of the best assignment loses by missing its target."""
        if self.squared:
            return (self.best.value - self.best.bound) / len(self.price)
        usable = self.problem.busy_until <= costs.busy
        return float((self.best.value - costs.target[0]) * costs.penalty.mean(where=usable))

    def longest_times(self) -> Floats | float:
        """No better assignment has a longer time on each machine."""
        if self.squared:
            return self.problem.ideal_load + math.sqrt(2 * self.best.value)
        return np.maximum(self.best.value * (1 + FLOAT_NOISE) - self.problem.busy_until, 0)

    def _use_prices(self) -> None:
        bound = priced_bound(self.problem, self.objective, self.price)
        self._excess = math.sqrt(2 * bound / (self.price @ self.price))
        self.best.prove(bound)
        self.offer(greedy_at(self.problem, self.price, self.costs(math.inf).target))
