"""Solving flow shops with a named heuristic, a selector's pick, or the best of the 20."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hybrid_sched.errors import InputError
from hybrid_sched.flowshop.heuristics import label, least_tardy, schedule
from hybrid_sched.flowshop.names import HEURISTICS
from hybrid_sched.flowshop.problem import FlowShopProblem
from hybrid_sched.methods import Request
from hybrid_sched.nn import Selector
from hybrid_sched.result import Result
from hybrid_sched.zoo.catalogue import create_model

Shops = Sequence[FlowShopProblem]


def heuristic(shops: Shops, request: Request) -> list[Result]:
    return _results(shops, shops, [request.method] * len(shops), request)


def selector(shops: Shops, request: Request, *, model: Selector | None = None) -> list[Result]:
    chooser = create_model("two_tier_selector", pretrained=True) if model is None else model
    if not isinstance(chooser, Selector):
        raise InputError(f"model must be a selector, as from load_model, not {model!r}.")
    return _results(shops, shops, chooser.select(shops), request)


def auto(shops: Shops, request: Request) -> list[Result]:
    counted = [replace(shop, weight=None) if shop.weighted else shop for shop in shops]
    best = label(counted, device=request.device).argmin(dim=1).tolist()
    return _results(shops, counted, [HEURISTICS[index] for index in best], request)


def _results(shops: Shops, counted: Shops, names: Sequence[str], request: Request) -> list[Result]:
    """Run each shop's heuristic on its unweighted twin in `counted`, a batch for each name."""
    counts, users, results = least_tardy(counted, request.device), defaultdict(list), {}
    for index, name in enumerate(names):
        users[name].append(index)
    for name, indices in users.items():
        plans = schedule([counted[index] for index in indices], name, request.device)
        for index, plan in zip(indices, plans, strict=True):
            shop, count = shops[index], counts[index]
            bound = count if shop.weight is None else float(np.sort(shop.weight)[:count].sum())
            results[index] = Result.of_flow_shop(shop, name, plan.machine, plan.start, bound)
    return [results[index] for index in range(len(shops))]
