"""`solve`, and its table of methods. A method's libraries are imported only when it runs."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from inspect import Parameter, signature
from pkgutil import resolve_name
from typing import Any, cast, overload

from hybrid_sched.assignment.problem import OBJECTIVES, AssignmentProblem
from hybrid_sched.errors import InputError, choice, real_number, seed_number, whole_number
from hybrid_sched.flowshop.names import HEURISTICS, spelled_out
from hybrid_sched.flowshop.problem import FlowShopProblem
from hybrid_sched.methods import Request
from hybrid_sched.search.routing import as_assignment, as_flow_shop, as_result_of
from hybrid_sched.shop.model import Shop
from hybrid_sched.shop.objectives import BALANCE, as_objectives
from hybrid_sched.shop.result import Result
from hybrid_sched.shop.rule_names import DISPATCH_RULES

Problem = Shop | FlowShopProblem | AssignmentProblem

_SEARCHES = dict.fromkeys(("auto", "search"), "sequential:search")

_GENERAL = (
    _SEARCHES
    | {"selector": "shop:selector", "policy": "shop:policy"}
    | dict.fromkeys(DISPATCH_RULES, "shop:rule")
)

METHODS: dict[type, dict[str, str]] = {
    Shop: dict(_GENERAL),
    FlowShopProblem: _GENERAL
    | {"selector": "flowshop:selector", "policy": "flowshop:policy"}
    | dict.fromkeys(HEURISTICS, "flowshop:heuristic"),
    AssignmentProblem: _GENERAL
    | {"hopfield": "networks:hopfield", "rbf_hopfield": "networks:rbf_hopfield"}
    | dict.fromkeys(("min_min", "sufferage"), "sequential:greedy"),
}
"""For each kind of problem, its methods' names and their functions in `hybrid_sched.methods`. A
`Shop` that is one of the special cases has that case's methods too."""

_SPECIAL_CASES: dict[type, tuple[Callable[[Shop], Any], str]] = {
    FlowShopProblem: (as_flow_shop, "one machine before identical ones"),
    AssignmentProblem: (as_assignment, "one stage"),
}


@overload
def solve(problem: Problem, method: str = ..., **settings: Any) -> Result: ...
@overload
def solve(problem: Iterable[Problem], method: str = ..., **settings: Any) -> list[Result]: ...
def solve(
    problem: Problem | Iterable[Problem],
    method: str = "auto",
    *,
    objective: str | Iterable[str] | None = None,
    time_limit: float | None = None,
    iterations: int | None = None,
    seed: int = 0,
    device: Any = "cpu",
    **options: Any,
) -> Result | list[Result]:
    """Find a schedule, check it, and prove a bound on how much better one could be.

    Args:
        problem: A `Shop`, a `FlowShopProblem` or an `AssignmentProblem`, or a list of one kind.
        method: See `METHODS`. A named network, heuristic or dispatch rule runs alone.
        objective: One of `OBJECTIVES`, or a list of them with the most important first. By
            default it is the problem's `default_objective`.
        time_limit: Seconds for each problem, for the methods that iterate. Without it the search
            does a counted amount of work, about a second's, and always gives the same result.
        iterations: Their number of steps, in place of the default.
        seed: It decides the random choices.
        device: Where the networks and the batched heuristics run.
        options: Those of the method, such as `model=` or `restarts=`. The search takes `initial=`,
            a result or a schedule to start from and stay near.

    Returns:
        A `Result`; for a list of problems, a list of them.

    Raises:
        InputError: If a setting is wrong, or pins and downtime leave no schedule to be found.
        KeyboardInterrupt: On Ctrl-C. Its `results` lists each problem's best result so far, or
            None where there is none yet.

    Example:
        >>> import hybrid_sched as hs
        >>> shop = hs.Shop([hs.Stage([4, 2, 6], machines=2), hs.Stage([3, 5, 1])], due=[9, 8, 7])
        >>> result = hs.solve(shop)
        >>> result.objective, result.bound, result.optimal
        (3.0, 3.0, True)
        >>> hs.solve(shop, "edd").objective
        3.0
    """
    single = (
        not isinstance(problem, Iterable) or isinstance(problem, str) or hasattr(problem, "columns")
    )
    request = Request(
        spelled_out(str(method)),
        None if objective is None else as_objectives(objective, also=[BALANCE]),
        None if time_limit is None else real_number("time_limit", time_limit, least=0.001),
        None if iterations is None else whole_number("iterations", iterations),
        seed_number("seed", seed),
        device,
    )
    problems: list[Any] = []
    try:
        problems += [problem] if single else cast(Iterable[Problem], problem)
        if device != "cpu":  # also for the methods that stay on the CPU; only this needs torch
            resolve_name("hybrid_sched.compute:resolve_device")(device)
        results = _solve_all(problems, request, options) if problems else []
    except KeyboardInterrupt as interrupt:
        vars(interrupt)["results"] = [request.finished.get(n) for n in range(len(problems))]
        raise
    return results[0] if single else results


def _solve_all(problems: Sequence[Any], request: Request, options: dict[str, Any]) -> list[Result]:
    kind = _kind_of(problems)
    if request.objectives == (BALANCE,) and kind is not AssignmentProblem:
        raise InputError("The objective balance is for an AssignmentProblem.")
    homes = {name: (each, home) for each, name, home in _methods_for(kind, request.method)}
    method_kind, home = homes[choice("method", request.method, homes)]
    if request.method in ("selector", "policy") and options.get("model") is not None:
        # These two names serve both kinds of shop, and the model says which is meant.
        model, is_selector = options["model"], hasattr(options["model"], "algorithms")
        suits = is_selector == (request.method == "selector")
        method_kind = FlowShopProblem if suits and getattr(model, "for_flow_shops", False) else Shop
        home = METHODS[method_kind][request.method]
    run = resolve_name(f"hybrid_sched.methods.{home}")
    own = _options_of(run)
    for name in options:
        choice(
            f"{request.method} option", name, [*own, "time_limit", "iterations", "seed", "device"]
        )
    if "objective" in own and request.objectives and request.objectives[0] in OBJECTIVES:
        options = options | {"objective": request.objectives[0]}
    if home in _GENERAL.values() or (method_kind is kind and request.objectives is None):
        results: list[Result] = run(problems, request, **options)
        return results

    cases = (
        problems if method_kind is kind else [_special(p, method_kind, request) for p in problems]
    )
    inner = replace(request, finished={})
    try:
        inner.finished.update(enumerate(run(cases, inner, **options)))
    finally:  # also on Ctrl-C
        for number, result in inner.finished.items():
            request.finished[number] = _as_asked(problems[number], result, request)
    return [request.finished[number] for number in range(len(problems))]


@cache
def _options_of(run: Callable[..., Any]) -> list[str]:
    parameters = signature(run).parameters.values()
    return [each.name for each in parameters if each.kind is Parameter.KEYWORD_ONLY]


def _kind_of(problems: Sequence[Any]) -> type:
    for kind in METHODS:
        if all(isinstance(each, kind) for each in problems):
            return kind
    found = " and ".join(sorted({type(each).__name__ for each in problems}))
    raise InputError(
        f"solve takes Shops, FlowShopProblems or AssignmentProblems, one kind at a time, but got "
        f"{found}."
    )


def _methods_for(kind: type, asked: str) -> Iterable[tuple[type, str, str]]:
    """The kind of problem that each method takes, its name and its function. The last one holds."""
    for each in [*_SPECIAL_CASES, Shop] if kind is Shop else [kind]:
        if each is FlowShopProblem and asked.count("-") == 2:  # it may be a user's own heuristic
            yield each, asked, "flowshop:heuristic"
        yield from ((each, name, home) for name, home in METHODS[each].items())


def _special(problem: Problem, kind: type, request: Request) -> Any:
    convert, shape = _SPECIAL_CASES[kind]
    if (case := convert(problem.as_shop())) is None:
        raise InputError(
            f"{request.method} is for a shop of {shape}, without releases, waits, setups, downtime "
            "or pins. Use method='auto'."
        )
    return case


def _as_asked(problem: Problem, result: Result, request: Request) -> Result:
    """A method that has an objective of its own is scored by the one that was asked for."""
    objectives = request.objectives_of(problem)
    if result.problem is not problem:
        return replace(as_result_of(problem.as_shop(), result, objectives), problem=problem)
    if objectives == result.objectives:
        return result
    bound = result.bound if objectives[0] == result.objectives[0] else 0
    return replace(result, objectives=objectives, bound=bound)
