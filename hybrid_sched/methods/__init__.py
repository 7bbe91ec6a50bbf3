"""The methods behind `solve`. Each takes a list of problems and a `Request`.

A method's options are its keyword-only parameters.
"""

import math
from dataclasses import dataclass, field
from typing import Any

from hybrid_sched.budget import Budget
from hybrid_sched.shop.result import Problem, Result

DEFAULT_TIME_CAP = 10.0
"""Seconds a problem after which a method cuts its default number of iterations short."""

SEARCH_STEPS = 1200
"""The search's default work: about a second's on two cores."""


@dataclass(frozen=True)
class Request:
    """What the caller asked of any method.

    Attributes:
        finished: Where a method puts each result as soon as it has it, under its problem's number,
            so that Ctrl-C loses none.
    """

    method: str
    objectives: tuple[str, ...] | None
    time_limit: float | None
    iterations: int | None
    seed: int
    device: Any
    finished: dict[int, Result] = field(default_factory=dict)

    def objectives_of(self, problem: Problem) -> tuple[str, ...]:
        """Those that were asked for, or else the problem's own."""
        return self.objectives or (problem.default_objective,)

    def budget(self, default_steps: int, problems: int = 1) -> Budget:
        """The limits for that many problems at once, starting now."""
        if self.time_limit is None and self.iterations is None:
            return Budget(default_steps, DEFAULT_TIME_CAP * problems)
        return Budget(self.iterations or math.inf, (self.time_limit or math.inf) * problems)

    def search_budget(self) -> Budget:
        """The limits for searching one problem, starting now."""
        default = math.inf if self.time_limit else SEARCH_STEPS
        return Budget(self.iterations or default, self.time_limit or math.inf)
