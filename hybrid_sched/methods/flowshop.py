"""Solving flow shops in the batched simulator: a heuristic, a selector's pick or a policy."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from hybrid_sched.compute import resolve_device
from hybrid_sched.errors import InputError
from hybrid_sched.flowshop.heuristics import checked_shops, runner
from hybrid_sched.flowshop.lists import moore
from hybrid_sched.flowshop.problem import FlowShopProblem
from hybrid_sched.flowshop.results import flow_shop_results
from hybrid_sched.flowshop.schedules import Placed, lay_out
from hybrid_sched.flowshop.simulator.batch import ShopBatch, in_chunks
from hybrid_sched.methods import Request
from hybrid_sched.nn import DispatchPolicy, FlowShopSelector, Selector
from hybrid_sched.shop.result import Result
from hybrid_sched.zoo.catalogue import create_model

Shops = Sequence[FlowShopProblem]


def heuristic(shops: Shops, request: Request) -> list[Result]:
    return _picked(checked_shops(shops), [request.method] * len(shops), request)


def selector(
    shops: Shops,
    request: Request,
    *,
    model: Selector | None = None,
    time_weight: float | None = None,
) -> list[Result]:
    chooser = create_model("flowshop_selector", pretrained=True) if model is None else model
    if not isinstance(chooser, Selector):
        raise InputError(f"model must be a selector, as from load_model, not {model!r}.")
    checked_shops(shops)
    if isinstance(chooser, FlowShopSelector):
        return _picked(shops, chooser.select(shops, time_weight), request)
    if time_weight is not None:
        raise InputError("Only a flowshop_selector takes time_weight.")
    return _picked(shops, chooser.select(shops), request)


def policy(
    shops: Shops, request: Request, *, model: DispatchPolicy | None = None, samples: int = 1
) -> list[Result]:
    rule = create_model("dispatch_policy", pretrained=True) if model is None else model
    if not isinstance(rule, DispatchPolicy) or not rule.trained:
        raise InputError("model must be a trained dispatch_policy, as from load_model.")
    device = resolve_device(request.device)
    weights = {name: each.to(device) for name, each in rule.samples(samples, request.seed).items()}
    run, names = partial(rule.best_of, weights=weights), ["policy"] * len(shops)
    return _results(checked_shops(shops), range(len(shops)), names, run, request, int(samples))


def _picked(shops: Shops, names: Sequence[str], request: Request) -> list[Result]:
    by_rule, run = runner(names, len(shops))
    return _results(shops, by_rule.tolist(), names, run, request)


def _results(
    shops: Shops,
    order: Sequence[int],
    methods: Sequence[str],
    run: Callable[[ShopBatch], Placed],
    request: Request,
    copies: int = 1,
) -> list[Result]:
    """Run the shops in that order.

    The bound is the optimum if the second stage never kept a job waiting.
    """

    def solve(batch: ShopBatch) -> None:
        table, real = lay_out(batch, run(batch)).by_job.mT.cpu().numpy(), batch.real.T.cpu().numpy()
        machine, *start = (column[real] for column in table)
        members = [order[place] for place in np.asarray(batch.members).tolist()]
        counts = (batch.real & ~moore(batch)).sum(0)
        chunk = [shops[index] for index in members]
        bounds = [
            count if shop.weight is None else float(shop.weight[:count].sum())
            for shop, count in zip(chunk, counts.tolist(), strict=True)
        ]
        names = [methods[index] for index in members]
        found = flow_shop_results(chunk, names, machine, np.stack(start), bounds)
        request.finished.update(zip(members, found, strict=True))

    in_chunks(solve, [shops[index] for index in order], resolve_device(request.device), copies)
    return [request.finished[index] for index in range(len(shops))]
