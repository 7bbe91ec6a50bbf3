"""The methods that need no torch: the search, and the greedy heuristics for assignments."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from typing import Any

from hybrid_sched.assignment import heuristics
from hybrid_sched.assignment.bounds import best_bound
from hybrid_sched.assignment.problem import OBJECTIVES, AssignmentProblem
from hybrid_sched.assignment.results import checked_result
from hybrid_sched.errors import InputError
from hybrid_sched.flowshop.problem import FlowShopProblem
from hybrid_sched.methods import Request
from hybrid_sched.search.race import Search, race
from hybrid_sched.search.routing import as_assignment, as_flow_shop
from hybrid_sched.search.special import SpecialSearch, needs_general
from hybrid_sched.search.task import ALWAYS_PROVED, Task
from hybrid_sched.shop.checker import Timetable
from hybrid_sched.shop.given import as_initial, remembered_initial
from hybrid_sched.shop.model import Shop
from hybrid_sched.shop.result import Problem, Result


def search(problems: Sequence[Problem], request: Request, *, initial: Any = None) -> list[Result]:
    """Each problem goes to the fastest engine for its structure and its objectives.

    Args:
        initial: A result or a schedule to start from and stay near. For a list of problems, a list
            with one for each, or None. By default, the plan that it was read with as `previous=`.
    """
    beginnings = []
    for problem, plan in zip(problems, _one_each(initial, len(problems)), strict=True):
        start: Timetable | None
        if plan is not None:
            start = as_initial(problem.as_shop(), plan)
        else:
            was_read = getattr(problem, "source", None) is not None
            start = remembered_initial(problem.as_shop()) if was_read else None
        task = Task(problem, request.objectives_of(problem), request.method == "auto", start)
        beginnings.append(_beginning(task))
    return race(beginnings, request.search_budget, request.seed, request.finished)


def greedy(
    problems: Sequence[AssignmentProblem], request: Request, *, objective: str = "makespan"
) -> list[Result]:
    """Min-Min or Sufferage. The objective decides only what is reported."""
    place = {"min_min": heuristics.min_min, "sufferage": heuristics.sufferage}[request.method]
    for number, problem in enumerate(problems):
        machine, bound = place(problem), best_bound(problem, objective)
        request.finished[number] = checked_result(
            problem, request.method, objective, machine, bound
        )
    return list(request.finished.values())


def _one_each(initial: Any, count: int) -> Sequence[Any]:
    if initial is None:
        return [None] * count
    is_list = isinstance(initial, list | tuple)
    is_list = is_list and not any(isinstance(row, dict | tuple) for row in initial)
    plans = initial if is_list else [initial]
    if len(plans) != count:
        raise InputError(
            f"initial needs a plan, or None, for each of the {count:,} problems, but has "
            f"{len(plans):,}."
        )
    return list(plans)


def _beginning(task: Task) -> Callable[[], Search]:
    """What begins its search. The engines are compiled here, before any clock has started."""
    special = _special_case(task)
    if special is None or needs_general(task, special):
        general = _engine("general")
        general.compile_for(task, after_special=special is not None)
    if special is None:
        return partial(general.GeneralSearch, task)
    if isinstance(special, FlowShopProblem):
        begin = partial(_engine("two_stage").TwoStageSearch, special)
    else:
        begin = partial(_engine("parallel").ParallelSearch, special, task.objectives[0])
    return lambda: SpecialSearch(task, special, begin())


def _special_case(task: Task) -> FlowShopProblem | AssignmentProblem | None:
    """The problem in the form that a faster engine takes, if its first objective has one."""
    problem, objectives = task.problem, task.objectives
    if isinstance(problem, FlowShopProblem) and objectives[0] == "tardy_jobs":
        return problem
    if isinstance(problem, AssignmentProblem):
        return problem if objectives[0] in OBJECTIVES else None
    if not isinstance(problem, Shop):
        return None
    if (task.break_ties or len(objectives) > 1) and problem.ticks.operations <= ALWAYS_PROVED:
        return None
    if objectives[0] == "tardy_jobs":
        return as_flow_shop(problem)
    return as_assignment(problem) if objectives[0] == "makespan" else None


def _engine(name: str) -> Any:
    return import_module(f"hybrid_sched.search.{name}")
