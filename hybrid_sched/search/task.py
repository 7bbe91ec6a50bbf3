"""What a search is to do for one problem, and how it shares its budget among the parts of that.

Each thing to minimise is a *level*. The objectives that were asked for come first, then staying
near an initial plan, then the ties.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hybrid_sched.search.race import Engine, Leg
from hybrid_sched.shop.checker import Timetable
from hybrid_sched.shop.result import Problem

ALWAYS_PROVED = 9
"""Branch and bound settles a shop of this many operations at once, ties and all."""

STAYING = ("moved", "reassigned")
"""The operations that are not where the initial plan had them, and those on another machine."""

TIE_BREAKS = ("tardiness", "makespan", "flow_time")
"""The objectives by which `auto` chooses among the schedules that are best by those asked for."""

FIRST_CLAIM, ASKED_CLAIM = 10, 5
LATER_CLAIMS = {
    "moved": 4,
    "reassigned": 0.5,
    "tardiness": 2.5,
    "makespan": 0.4,
    "flow_time": 0.4,
    "max_tardiness": 1,
}
"""The levels that are still to come share the budget in these proportions."""

LATER_STEPS, LATER_JOBS = 300, 100
"""A level that was not asked for gets at most this many steps for each unit of its claim. With
fewer jobs than this it gets less, by their square, so that a small problem is soon done."""


@dataclass(frozen=True)
class Task:
    """One problem, as it was given, and what is wanted for it.

    Attributes:
        objectives: What was asked for, the most important first.
        break_ties: Whether `TIE_BREAKS` follow.
        initial: A plan to start from, in ticks; see `as_initial`.
    """

    problem: Problem
    objectives: tuple[str, ...]
    break_ties: bool
    initial: Timetable | None = None

    @cached_property
    def levels(self) -> tuple[str, ...]:
        due = getattr(self.problem, "due", None)
        dated = due is not None and bool(np.isfinite(due).any())
        ties = tuple(name for name in TIE_BREAKS if dated or name != "tardiness")
        weight = getattr(self.problem, "weight", None)
        on_due_dates = dated and self.objectives in (("tardy_jobs",), ("tardiness",))
        if on_due_dates and weight is not None and not weight.all():
            ties = (ties[0], "max_tardiness", *ties[1:])  # no other sees a job with no weight
        staying = STAYING * (self.initial is not None)
        return tuple(dict.fromkeys(self.objectives + staying + ties * self.break_ties))

    def leg(self, level: int, engine: Engine) -> Leg:
        """That level's engine, with its part of the budget."""
        later = range(level + 1, len(self.levels))
        claims = sum(map(self._claim, later))
        share = claims / (claims + self._claim(level))
        return Leg(engine, self._most_steps(level), share, sum(map(self._most_steps, later)))

    def _claim(self, level: int) -> float:
        if level < len(self.objectives):
            return ASKED_CLAIM if level else FIRST_CLAIM
        return LATER_CLAIMS[self.levels[level]]

    def _most_steps(self, level: int) -> float:
        if level < len(self.objectives):
            return math.inf
        size = min(len(self.problem) / LATER_JOBS, 1)
        return 1 + LATER_STEPS * self._claim(level) * size**2
