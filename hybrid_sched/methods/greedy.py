"""Solving assignment problems with the classic heuristics. They need no torch."""

from collections.abc import Sequence

from hybrid_sched.assignment import heuristics
from hybrid_sched.assignment.bounds import checked_result
from hybrid_sched.assignment.problem import AssignmentProblem
from hybrid_sched.methods import Request
from hybrid_sched.result import Result


def greedy(
    problems: Sequence[AssignmentProblem], request: Request, *, objective: str = "makespan"
) -> list[Result]:
    place = {"min_min": heuristics.min_min, "sufferage": heuristics.sufferage}[request.method]
    for number, problem in enumerate(problems):
        machine = place(problem)
        request.finished[number] = checked_result(problem, request.method, objective, machine)
    return list(request.finished.values())
