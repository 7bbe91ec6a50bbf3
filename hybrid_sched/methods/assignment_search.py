"""Solving assignment problems by search."""

from collections.abc import Sequence
from functools import partial

from hybrid_sched.assignment.problem import AssignmentProblem
from hybrid_sched.assignment.search import AssignmentSearch
from hybrid_sched.methods import Request
from hybrid_sched.result import Result
from hybrid_sched.search.race import race


def search(
    problems: Sequence[AssignmentProblem], request: Request, *, objective: str = "makespan"
) -> list[Result]:
    begin = partial(AssignmentSearch, objective=objective)
    return race(problems, begin, request.search_budget, request.seed, request.finished)
