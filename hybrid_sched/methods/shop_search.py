"""Solving flow shops by search."""

from collections.abc import Sequence

from hybrid_sched.flowshop.problem import FlowShopProblem
from hybrid_sched.flowshop.search import ShopSearch
from hybrid_sched.methods import Request
from hybrid_sched.result import Result
from hybrid_sched.search.race import race


def search(shops: Sequence[FlowShopProblem], request: Request) -> list[Result]:
    return race(shops, ShopSearch, request.search_budget, request.seed, request.finished)
