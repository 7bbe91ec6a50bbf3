"""Running searches until the bound is met, the budget ends or the user presses Ctrl-C.

A search has one or more *legs*, such as one for the objective and one for the ties. A leg is run in
*lanes*, each a thread with its own copy of the engine. The lanes hear of each other only when they
meet, between rounds. So if the rounds are counted in steps, the threads' timing changes nothing.
"""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from typing import NamedTuple, Protocol, Self

import numpy as np

from hybrid_sched.budget import Budget, cores
from hybrid_sched.errors import InputError
from hybrid_sched.search.lane import STEP_SECONDS, Lane, Steps, in_turns
from hybrid_sched.search.progress import Progress
from hybrid_sched.shop.result import Result
from hybrid_sched.threads import in_threads

COUNTED_LANES = 4
"""The lanes of a search that counts its steps, on any number of cores. More would use more cores,
but leave each annealing run less time."""

SOLO_STEPS = 8
"""The first lane takes this many before any thread starts, which settles a tiny problem."""

ROUND_GROWTH, ROUND_STEPS = 0.25, (2, 50)
"""A round is this share of the leg so far, within these limits: short at first, so that a met bound
is soon noticed, and later long, so that the lanes seldom wait for each other."""


class Engine(Protocol):
    """What works on one leg."""

    @property
    def closed(self) -> bool:
        """Whether the best solution is proved optimal."""

    def opening(self) -> Steps:
        """What comes before the lanes, on one core."""

    def fork(self) -> Self:
        """A copy for one lane. It shares nothing that changes."""

    def strategies(self, lane: Lane) -> list[Steps]:
        """What a fork then does, in turns. One that is listed twice gets two turns."""

    def meet(self, forks: Sequence[Self]) -> None:
        """Pool what the forks have found, in this engine and in each of them."""


class Leg(NamedTuple):
    """A part of a search.

    Attributes:
        most_steps: It takes no more, however large the budget.
        later_share: The share of the remaining budget that it leaves to the later legs.
        later_steps: The most that those would take.
    """

    engine: Engine
    most_steps: float = math.inf
    later_share: float = 0
    later_steps: float = 0


class Search(Protocol):
    """All the work on one problem. It has a solution from the start, if one is easy to find."""

    def legs(self) -> Iterator[Leg]:
        """Each is asked for once the one before has ended, and only if there is budget left."""

    def standing(self) -> tuple[float, float]:
        """The first objective's best value and bound so far, as the result would give them."""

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
    alone, threads = len(beginnings) == 1, max(cores() // len(beginnings), 1)

    def solve(number: int) -> Result:
        limits, progress = budget(), Progress(may_show=alone)
        search = beginnings[number]()
        # Making the result takes about as long as beginning did.
        limits = limits.sparing(time.perf_counter() - limits.start)
        run = _Run(search, limits, seed, threads, progress)
        with closing(progress):
            try:
                run.all_legs()
            except KeyboardInterrupt:  # a search that runs alone is on the caller's thread
                with suppress(InputError):  # it may have no schedule yet
                    finished[number] = run.result()
                raise
            finished[number] = run.result()
        return finished[number]

    def solve_one_of_many(number: int) -> Result:
        try:
            return solve(number)
        except InputError as error:
            raise InputError(f"Problem {number} of the list: {error}") from None

    if alone:
        return [solve(0)]  # starting a thread would take as long as a tiny search
    return in_threads(solve_one_of_many, range(len(beginnings)), cores())


class _Runner(NamedTuple):
    """A lane, with its copy of the engine and what is left of that one's work."""

    lane: Lane
    fork: Engine
    work: Steps


class _Run:
    """One search under way."""

    def __init__(
        self, search: Search, budget: Budget, seed: int, threads: int, progress: Progress
    ) -> None:
        self._search, self._budget, self._progress = search, budget, progress
        self._seed, self._threads, self._taken = seed, threads, 0.0
        self._counted = budget.steps < math.inf

    def all_legs(self) -> None:
        self._note()
        for number, leg in enumerate(self._search.legs()):
            budget = self._budget_for(leg)
            if self._open(leg.engine, budget):
                self._run_lanes(leg.engine, budget, number)
            if self._done >= 1:
                return

    def result(self) -> Result:
        result = self._search.result()
        self._progress.note(result.objective, result.bound, 1)
        return replace(result, milestones=tuple(self._progress.milestones))

    @property
    def _done(self) -> float:
        return max(self._taken / self._budget.steps, self._budget.spent)

    def _note(self) -> None:
        self._progress.note(*self._search.standing(), self._done)

    def _budget_for(self, leg: Leg) -> Budget:
        """Its `steps` are the count that the whole search may reach by the end of the leg."""
        whole = self._budget
        steps = whole.steps - self._taken
        if self._counted:
            steps -= min(leg.later_share * steps, leg.later_steps)
        elif leg.later_share:
            seconds = max(1 - whole.spent, 0) * whole.seconds
            later_seconds = leg.later_steps * STEP_SECONDS / self._threads
            whole = whole.sparing(min(leg.later_share * seconds, later_seconds))
        return replace(whole, steps=self._taken + min(steps, leg.most_steps))

    def _open(self, engine: Engine, budget: Budget) -> bool:
        """Returns whether the opening left both work and budget for the lanes."""
        opening = engine.opening()
        while not (engine.closed or self._taken >= budget.steps or budget.spent >= 1):
            if (steps := next(opening, None)) is None:
                return True
            self._taken += steps
            self._note()
        return False

    def _run_lanes(self, engine: Engine, budget: Budget, leg: int) -> None:
        count, before = COUNTED_LANES if self._counted else self._threads, self._taken
        each = replace(budget, steps=(budget.steps - before) / count)
        runners: list[_Runner] = []

        def add_lanes(total: int) -> None:
            for number in range(len(runners), total):
                lane = Lane(number, np.random.default_rng([self._seed, leg, number]), each)
                fork = engine.fork()
                runners.append(_Runner(lane, fork, in_turns(fork.strategies(lane))))

        add_lanes(1)
        mark, going = 0.0, True
        while going and not engine.closed and budget.spent < 1:
            length = float(np.clip(ROUND_GROWTH * mark, *ROUND_STEPS)) if mark else SOLO_STEPS
            if mark:
                add_lanes(count)
            mark += length
            try:
                going = self._round(runners, mark, length) or len(runners) < count
            finally:  # also on Ctrl-C
                engine.meet([runner.fork for runner in runners])
            self._taken = before + sum(runner.lane.taken for runner in runners)
            going = going and self._taken < budget.steps
            self._note()

    def _round(self, runners: list[_Runner], mark: float, length: float) -> bool:
        """Take each lane up to the `mark`, or else on for about `length` steps by the clock.

        Returns whether any of them could go on.
        """
        until = time.perf_counter() + length * STEP_SECONDS

        def advance(runner: _Runner) -> bool:
            lane, fork, work = runner
            while lane.left > 0 and lane.budget.spent < 1 and not fork.closed:
                if lane.taken >= mark if self._counted else time.perf_counter() >= until:
                    return True
                if (steps := next(work, None)) is None:
                    break
                lane.taken += steps
            return False

        if min(self._threads, len(runners)) == 1:
            return sum(map(advance, runners)) > 0
        return any(in_threads(advance, runners, self._threads))
