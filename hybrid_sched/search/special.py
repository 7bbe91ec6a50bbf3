"""The search of a special case: its own engine first, then the general one for what remains.

That is any later objectives, staying near an initial plan, and breaking ties.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from hybrid_sched.assignment.problem import AssignmentProblem
from hybrid_sched.errors import InputError
from hybrid_sched.search.race import Leg
from hybrid_sched.search.routing import as_result_of
from hybrid_sched.search.task import Task
from hybrid_sched.shop.checker import Timetable
from hybrid_sched.shop.objectives import BALANCE
from hybrid_sched.shop.result import Problem, Result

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
        yield Leg(self._engine, *self._task.effort(0))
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
        if self._general is None or self._handed_over is None:
            return self._handed_over or self._own_result()
        own, result = self._handed_over, self._general.result()
        if isinstance(task.problem, AssignmentProblem):
            if task.initial is None:  # its times are kept as they were given, and not in ticks
                self._engine.offer(result.machine[0])
                return self._own_result()
            balance = task.problem.from_zero.cost(result.machine[0], BALANCE)
            result = replace(result, scores={**result.scores, BALANCE: balance})
        elif not own.bound <= result.objective <= own.objective and task.problem is self._special:
            return own  # the two engines have rounded its times differently
        bound = result.objective if own.optimal else max(own.bound, result.bound)
        return replace(result, bound=min(bound, result.objective))

    def _own_result(self) -> Result:
        task = self._task
        shortest_first = task.break_ties and isinstance(self._special, AssignmentProblem)
        result: Result = self._engine.result(True) if shortest_first else self._engine.result()
        if self._special is task.problem:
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
