"""The methods that need no torch: the search, and the greedy heuristics for assignments."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from hybrid_sched.assignment import heuristics
from hybrid_sched.assignment.bounds import best_bound
from hybrid_sched.assignment.problem import OBJECTIVES, AssignmentProblem
from hybrid_sched.assignment.results import checked_result
from hybrid_sched.flowshop.problem import FlowShopProblem
from hybrid_sched.methods import Request
from hybrid_sched.search.race import Search, Steps, race
from hybrid_sched.search.routing import as_assignment, as_flow_shop, as_result_of
from hybrid_sched.shop.model import Shop
from hybrid_sched.shop.result import Problem, Result

ALWAYS_PROVED = 9
"""The general engine settles a shop of this many operations at once, and breaks its ties too."""


def search(problems: Sequence[Problem], request: Request) -> list[Result]:
    """Each problem goes to the fastest engine for its structure and its objectives."""
    beginnings = [_engine_for(problem, request) for problem in problems]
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


def _engine_for(problem: Problem, request: Request) -> Callable[[], Search]:
    """What begins its search. The engine is compiled here, before any clock has started."""
    objectives, special = request.objectives_of(problem), problem
    break_ties = request.method == "auto"
    if isinstance(problem, Shop) and not (break_ties and problem.ticks.operations <= ALWAYS_PROVED):
        if objectives == ("tardy_jobs",):
            special = as_flow_shop(problem) or problem
        elif objectives == ("makespan",):
            special = as_assignment(problem) or problem

    if isinstance(special, FlowShopProblem) and objectives == ("tardy_jobs",):
        begin = partial(_engine("two_stage").TwoStageSearch, special)
    elif isinstance(special, AssignmentProblem) and set(objectives) <= set(OBJECTIVES):
        begin = partial(_engine("parallel").ParallelSearch, special, *objectives)
    else:
        return partial(_engine("general").GeneralSearch, problem, objectives, break_ties)
    if special is problem:
        return begin
    return lambda: _ForShop(begin(), problem.as_shop(), objectives)


def _engine(name: str) -> Any:
    return import_module(f"hybrid_sched.search.{name}")


class _ForShop:
    """A search of a special case, whose result is for the shop that it was made from."""

    def __init__(self, search: Search, shop: Shop, objectives: tuple[str, ...]) -> None:
        self._search = search
        self._shop = shop
        self._objectives = objectives
        self.best = search.best

    def opening(self) -> Steps:
        return self._search.opening()

    def strategies(self, core: int, random: np.random.Generator) -> list[Steps]:
        return self._search.strategies(core, random)

    def result(self) -> Result:
        return as_result_of(self._shop, self._search.result(), self._objectives)
