"""The search of a special case: its own engine first, then the general one for what remains.

That is any later objectives, staying near an initial plan, and breaking ties.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from hybrid_sched.arrays import Floats
from hybrid_sched.assignment.problem import AssignmentProblem
from hybrid_sched.errors import InputError
from hybrid_sched.search.race import Leg
from hybrid_sched.search.routing import as_result_of
from hybrid_sched.search.task import Task
from hybrid_sched.shop.checker import Timetable
from hybrid_sched.shop.objectives import BALANCE
from hybrid_sched.shop.result import Problem, Result
from hybrid_sched.shop.timing import NONE

if TYPE_CHECKING:
    from hybrid_sched.search.general import GeneralSearch

MAX_TIE_JOBS, MAX_TIE_PAIRS = 50_000, 500_000
"""On a larger problem, setting the general engine up would take the time that ties may have."""


def needs_general(task: Task, special: Problem) -> bool:
    if task.initial is not None or len(task.objectives) > 1:
        return True
    pairs = special.times.size if isinstance(special, AssignmentProblem) else 0
    small = len(special) <= MAX_TIE_JOBS and pairs <= MAX_TIE_PAIRS
    return task.break_ties and small and task.objectives != (BALANCE,)


def _ranks(task: Task, special: AssignmentProblem) -> Floats | None:
    """By which each machine orders its jobs: as in the initial plan, or the shortest first."""
    if task.initial is not None:
        start = np.where(task.initial.machine == NONE, np.inf, task.initial.start)
        return np.broadcast_to(start.T, special.times.shape)
    return special.times if task.break_ties or len(task.objectives) > 1 else None


class SpecialSearch:
    """The `engine` works on `special`, which is the task's problem or was made from it."""

    def __init__(self, task: Task, special: Problem, engine: Any) -> None:
        self._task, self._special, self._engine = task, special, engine
        self._goes_on = needs_general(task, special)
        self._general: GeneralSearch | None = None
        self._handed_over: Result | None = None
        if task.objectives == (BALANCE,) and task.initial is not None:
            self._goes_on = False  # the general engine knows nothing of balance
            engine.offer(self._general_search(replace(task, objectives=("makespan",))).repaired())

    def legs(self) -> Iterator[Leg]:
        if not self._goes_on:
            yield Leg(self._engine)
            return
        yield self._task.leg(0, self._engine)
        self._hand_over()
        if self._general is not None:
            yield from self._general.legs()

    def standing(self) -> tuple[float, float]:
        value, bound = self._engine.standing()
        task = self._task
        in_ticks = self._special is not task.problem and task.objectives[0] == "makespan"
        per_unit = task.problem.as_shop().ticks.scale.per_unit if in_ticks else 1
        return value / per_unit, bound / per_unit

    def result(self) -> Result:
        task = self._task
        if self._goes_on and task.initial is not None and self._general is None:
            self._hand_over()  # however little time there was, it may not be worse than that
        own = self._handed_over or self._own_result()
        if self._general is None:
            return own
        later = self._general.result()
        if isinstance(task.problem, AssignmentProblem):
            if task.initial is None:  # its times are kept as they were given, and not in ticks
                self._engine.offer(later.machine[0])
                return self._own_result()
            balance = task.problem.from_zero.cost(later.machine[0], BALANCE)
            later = replace(later, scores={**later.scores, BALANCE: balance})
        elif task.problem is self._special and not own.bound <= later.objective <= own.objective:
            return own  # a flow shop has ticks of its own, and the two roundings disagree
        bound = later.objective if own.optimal else max(own.bound, later.bound)
        return replace(later, bound=min(bound, later.objective))

    def _own_result(self) -> Result:
        """That of the special engine alone, for the task's problem."""
        task, special = self._task, self._special
        ranks = [_ranks(task, special)] if isinstance(special, AssignmentProblem) else []
        result: Result = self._engine.result(*ranks)
        if special is task.problem:
            return replace(result, objectives=task.objectives)
        return as_result_of(task.problem.as_shop(), result, task.objectives)

    def _hand_over(self) -> None:
        self._handed_over = own = self._own_result()
        with suppress(InputError):  # times that no ticks can hold; it has a plan all the same
            self._general = self._general_search(self._task, Timetable(own.machine, own.start))

    @staticmethod
    def _general_search(task: Task, found: Timetable | None = None) -> "GeneralSearch":
        from hybrid_sched.search.general import GeneralSearch

        return GeneralSearch(task, found)
