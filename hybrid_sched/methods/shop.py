"""Solving any shop in the batched environment: a dispatch rule, a selector's pick or a policy."""

from collections.abc import Callable, Sequence

import torch

from hybrid_sched.compute import resolve_device
from hybrid_sched.env import ShopEnv, State
from hybrid_sched.env.costs import batch_generator, in_environments
from hybrid_sched.env.replay import results_of
from hybrid_sched.env.rollout import MAX_SAMPLES, Policy, follow_rules, on_device, rollout
from hybrid_sched.errors import InputError, whole_number
from hybrid_sched.methods import Request
from hybrid_sched.nn import Selector
from hybrid_sched.shop.result import Problem, Result
from hybrid_sched.zoo.catalogue import create_model

Problems = Sequence[Problem]


def rule(problems: Problems, request: Request) -> list[Result]:
    return _picked(problems, [request.method] * len(problems), request)


def selector(
    problems: Problems, request: Request, *, model: Selector | None = None
) -> list[Result]:
    chooser = create_model("shop_selector", pretrained=True) if model is None else model
    if not isinstance(chooser, Selector):
        raise InputError(f"model must be a selector, as from load_model, not {model!r}.")
    objective = request.objectives and request.objectives[0]
    return _picked(problems, chooser.select_rules(problems, objective or None), request)


def policy(
    problems: Problems, request: Request, *, model: Policy | None = None, samples: int = 1
) -> list[Result]:
    network = create_model("shop_policy", pretrained=True) if model is None else model
    count = whole_number("samples", samples, most=MAX_SAMPLES)

    def run(env: ShopEnv, members: list[int]) -> State:
        return rollout(env, ready, count, batch_generator(env, members, request.seed))

    with on_device(network, resolve_device(request.device)) as ready:
        _solve(problems, range(len(problems)), "policy", run, request, count)
    return [request.finished[number] for number in range(len(problems))]


def _picked(problems: Problems, rules: Sequence[str], request: Request) -> list[Result]:
    for name in dict.fromkeys(rules):
        numbers = [number for number, own in enumerate(rules) if own == name]
        _solve(problems, numbers, name, lambda env, _, r=name: follow_rules(env, [r]), request)
    return [request.finished[number] for number in range(len(problems))]


def _solve(
    problems: Problems,
    numbers: Sequence[int],
    method: str,
    run: Callable[..., State],
    request: Request,
    samples: int = 1,
) -> None:
    """Put the best of each of those problems' samples in `request.finished`."""
    chosen = [problems[number] for number in numbers]

    def finish(env: ShopEnv, members: list[int]) -> None:
        last, objectives = run(env, members), request.objectives_of(env.shops[0])
        if (failed := last.failed.view(-1, samples).all(dim=1)).any():
            number = numbers[members[int(failed.int().argmax())]]
            raise InputError(
                f"{method} found no schedule that fits the pins and the downtime"
                f"{f' of shop {number}' * (len(problems) > 1)}. Use method='auto'."
            )
        best = last.rows(_best_rows(last.cost.view(-1, samples), with_ties=len(objectives) > 1))
        results = results_of(env.shops, best, method, objectives)
        ranked = sorted(
            zip(best.shop.tolist(), results, strict=True),
            key=lambda entry: [entry[1].scores[name] for name in objectives],
        )
        for shop, result in ranked:
            request.finished.setdefault(numbers[members[shop]], result)

    objectives = [request.objectives_of(problem)[0] for problem in chosen]
    in_environments(finish, chosen, objectives, samples, resolve_device(request.device))


def _best_rows(costs: torch.Tensor, with_ties: bool) -> torch.Tensor:
    """Each shop's first best row; or all its best, for later objectives to choose among."""
    least, sample = costs.min(dim=1, keepdim=True)
    if with_ties:
        return torch.isclose(costs, least, rtol=1e-12, atol=0).flatten().nonzero()[:, 0]
    return torch.arange(len(costs), device=costs.device) * costs.shape[1] + sample[:, 0]
