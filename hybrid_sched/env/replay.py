"""From a finished state to checked results, and from a schedule back to actions."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np

from hybrid_sched.arrays import Integers
from hybrid_sched.env.state import State
from hybrid_sched.errors import InputError
from hybrid_sched.shop.checker import Timetable
from hybrid_sched.shop.result import Claims, Problem, Result, checked_results, met
from hybrid_sched.shop.timing import NONE


class _BoundLater(Result):
    """Its bound is proved when it is first read, since that takes longer than the schedule did."""

    @classmethod
    def like(cls, result: Result) -> Self:
        later = object.__new__(cls)
        vars(later).update({name: value for name, value in vars(result).items() if name != "bound"})
        return later

    @cached_property
    def bound(self) -> float:
        from hybrid_sched.search.general.bounds.opening import opening_bound

        proved = opening_bound(self.problem.as_shop().ticks, self.objectives[0])
        return met(proved, self.objective, finest=0)


def results_of(
    problems: Sequence[Problem], state: State, method: str, objectives: tuple[str, ...]
) -> list[Result]:
    """A result for each row of the `state`, whose `shop` is a place in `problems`."""
    if not state.done.all():
        raise InputError("An episode is not over yet. Step until state.done is true in every row.")
    if state.failed.any():
        row = int(state.failed.int().argmax())
        raise InputError(
            f"The episode in row {row} failed. Its action was outside the mask, or its pins and "
            "downtime had left no action."
        )
    machines, starts = (
        part.cpu().numpy().astype(np.int64) for part in (state.machine, state.start)
    )
    results: list[Result] = []
    for number, machine, start in zip(state.shop.tolist(), machines, starts, strict=True):
        ticks = problems[number].as_shop().ticks
        own = np.s_[: len(ticks.stages), : len(ticks)]
        claims = Claims.one(problems[number], method, 0, ticks.scale.per_unit)
        (checked,) = checked_results(claims, objectives, ticks, Timetable(machine[own], start[own]))
        results.append(_BoundLater.like(checked))
    return results


def operations_in_turn(result: Result) -> tuple[Integers, Integers]:
    """The stage and the job of each operation, in an order in which they can be placed."""
    stage, job = at = np.nonzero(result.machine != NONE)
    order = np.lexsort((stage, result.end[at], result.start[at]))
    return stage[order], job[order]


def actions_in(result: Result, padded_jobs: int) -> Integers:
    """The actions that build its schedule, or one in which no operation starts later."""
    stage, job = operations_in_turn(result)
    actions: Integers = result.machine[stage, job] * padded_jobs + job
    return actions
