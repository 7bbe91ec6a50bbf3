"""A population of assignments: cross two, then improve the child with chains of moves."""

from collections.abc import Sequence
from copy import copy
from typing import NamedTuple, Self

import numpy as np

from hybrid_sched.arrays import Integers, blocks
from hybrid_sched.compiled.kernels import Random
from hybrid_sched.search.lane import Steps
from hybrid_sched.search.parallel.chains import walk
from hybrid_sched.search.parallel.state import PENALTY, STEP_PAIRS, State


class Style(NamedTuple):
    moves: int  # for each machine. A step's work grows with their square.
    penalty: float
    steps: int


WIDE, STRICT = Style(36, PENALTY, 400), Style(16, 1.5, 2000)
STRICT_SHARE = 0.25
"""Strict walks suit a few jobs a machine, where one job is a large part of a load."""

BLUR, FOUNDER_NOISE = 0.3, 0.05
"""Relative noise on the regrets of the pairs, when choosing those moves and a new member."""

AIM = 0.05
"""The share of the gap by which a walk's target is below the best makespan."""

FIRST_SIZE, GROWTH, MAX_SIZE = 8, 1.5, 200
"""A population that has stopped improving gives way to a new and larger one."""

PATIENCE = 10
"""Children a member with no new best member, after which it has stopped."""

RELATED = 8
"""Members that differ in fewer jobs than this compete for one place."""

POLISH = 0.1
"""The share of the walks that start from the best so far, and stay out of the population."""


class Population:
    """Each lane has a copy. When they meet, it takes in the children of all."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._newborn: list[tuple[float, Integers]] = []
        self._members: list[Integers] = []
        self._values: list[float] = []
        self._size, self._stale = FIRST_SIZE, 0

    def fork(self, state: State) -> Self:
        fork = copy(self)
        fork._state = state
        fork._catch_up(self)
        return fork

    def meet(self, forks: Sequence[Self]) -> None:
        for fork in forks:
            for value, child in fork._newborn:
                self._admit(value, child)
        for fork in forks:
            fork._catch_up(self)

    def shortlist(self, random: Random) -> Steps:
        """Find each job's cheapest machine, and the pairs of least *regret*, or extra cost."""
        times, price, parts, done = self._state.problem.times, self._state.price, [], 0
        longest = self._state.longest_times()
        for block in blocks(times):
            priced = np.where(block <= longest, block, np.inf) * price
            priced *= random.uniform(1, 1 + 1e-6, block.shape)  # to break ties
            regret = (priced - priced.min(axis=1, keepdims=True)).ravel()
            quota = len(block) + 2 * WIDE.moves * len(price) * len(block) // len(times)
            pairs = np.sort(regret.argpartition(min(quota, len(regret) - 1))[:quota])
            pairs = pairs[np.isfinite(regret[pairs])]
            parts.append((pairs + done, regret[pairs]))
            done += block.size
            yield block.size / STEP_PAIRS
        pairs, self._regret = (np.concatenate(column) for column in zip(*parts, strict=True))
        self._job, self._machine = np.divmod(pairs, len(price))

    def evolve(self, random: Random) -> Steps:
        state = self._state
        while True:
            polish = random.random() < POLISH
            child = state.best.solution.copy() if polish else self._child(random)
            moves = np.flatnonzero(self._machine != child[self._job])
            style = STRICT if random.random() < STRICT_SHARE else WIDE
            wanted = style.moves * len(state.price)
            if len(moves) > wanted:
                blurred = self._regret[moves] * random.lognormal(0, BLUR, len(moves))
                moves = np.sort(moves[blurred.argpartition(wanted)[:wanted]])
            job, to = self._job[moves], self._machine[moves]
            walk(state.costs(AIM, style.penalty), child, job, to, style.steps, random)
            value = state.offer(child)
            if not polish:
                self._admit(value, child)
                self._newborn.append((value, child))
            yield 1 + state.pass_steps

    def _catch_up(self, other: Self) -> None:
        self._members, self._values, self._newborn = other._members[:], other._values[:], []
        self._size, self._stale = other._size, other._stale

    def _child(self, random: Random) -> Integers:
        members = self._members
        if len(members) >= self._size:
            first = random.integers(len(members))
            second = first - 1 - random.integers(len(members) - 1)
            from_first = random.random(len(members[first])) < 0.5
            return np.where(from_first, members[first], members[second])
        child = self._state.best.solution.copy()
        noise = (
            FOUNDER_NOISE * np.quantile(self._regret, 0.75) * random.gumbel(size=len(self._regret))
        )
        dearest_first = np.argsort(noise - self._regret)
        child[self._job[dearest_first]] = self._machine[dearest_first]  # the last one stands
        return child

    def _admit(self, value: float, child: Integers) -> None:
        """It replaces a worse member: a close relative if it has one, otherwise the worst."""
        members, values = self._members, self._values
        self._stale = 0 if value < min(values, default=np.inf) else self._stale + 1
        if len(members) < self._size:
            members.append(child)
            values.append(value)
        elif self._stale > PATIENCE * self._size:
            self._members, self._values = [], []
            self._size = min(int(self._size * GROWTH), MAX_SIZE)
        elif value < max(values):
            apart = [np.count_nonzero(member != child) for member in members]
            rival = np.argmin(apart) if min(apart) < RELATED else np.argmax(values)
            if value < values[rival]:
                members[rival], values[rival] = child, value
