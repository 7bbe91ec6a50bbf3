"""Solving flow shops with a named heuristic or a selector's pick."""

from collections import defaultdict
from collections.abc import Sequence

from hybrid_sched.errors import InputError
from hybrid_sched.flowshop.heuristics import least_tardy, schedule
from hybrid_sched.flowshop.problem import FlowShopProblem
from hybrid_sched.methods import Request
from hybrid_sched.nn import Selector
from hybrid_sched.result import Result
from hybrid_sched.zoo.catalogue import create_model

Shops = Sequence[FlowShopProblem]


def heuristic(shops: Shops, request: Request) -> list[Result]:
    return _results(shops, [request.method] * len(shops), request)


def selector(shops: Shops, request: Request, *, model: Selector | None = None) -> list[Result]:
    chooser = create_model("two_tier_selector", pretrained=True) if model is None else model
    if not isinstance(chooser, Selector):
        raise InputError(f"model must be a selector, as from load_model, not {model!r}.")
    return _results(shops, chooser.select(shops), request)


def _results(shops: Shops, names: Sequence[str], request: Request) -> list[Result]:
    """Run each shop's heuristic, a batch for each name."""
    counts, users, results = least_tardy(shops, request.device), defaultdict(list), {}
    for index, name in enumerate(names):
        users[name].append(index)
    for name, indices in users.items():
        plans = schedule([shops[index] for index in indices], name, request.device)
        for index, plan in zip(indices, plans, strict=True):
            shop, count = shops[index], counts[index]
            bound = count if shop.weight is None else float(shop.weight[:count].sum())
            results[index] = Result.of_flow_shop(shop, name, plan.machine, plan.start, bound)
    return [results[index] for index in range(len(shops))]
