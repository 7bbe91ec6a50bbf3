"""`solve`, and its table of methods. A method's libraries are imported only when it runs."""

from collections.abc import Iterable
from inspect import Parameter, signature
from pkgutil import resolve_name
from typing import Any, cast, overload

from hybrid_sched.assignment.problem import OBJECTIVES, AssignmentProblem
from hybrid_sched.errors import InputError, choice, real_number, seed_number, whole_number
from hybrid_sched.flowshop.names import HEURISTICS, spelled_out
from hybrid_sched.flowshop.problem import FlowShopProblem
from hybrid_sched.methods import Request
from hybrid_sched.result import Result

Problem = FlowShopProblem | AssignmentProblem

METHODS: dict[type, dict[str, str]] = {
    FlowShopProblem: {
        "auto": "shop_search:search",
        "search": "shop_search:search",
        "selector": "flowshop:selector",
        "policy": "flowshop:policy",
    }
    | dict.fromkeys(HEURISTICS, "flowshop:heuristic"),
    AssignmentProblem: {
        "auto": "assignment_search:search",
        "search": "assignment_search:search",
        "hopfield": "networks:hopfield",
        "rbf_hopfield": "networks:rbf_hopfield",
        "min_min": "greedy:greedy",
        "sufferage": "greedy:greedy",
    },
}


@overload
def solve(problem: Problem, method: str = ..., **settings: Any) -> Result: ...
@overload
def solve(problem: Iterable[Problem], method: str = ..., **settings: Any) -> list[Result]: ...
def solve(
    problem: Problem | Iterable[Problem],
    method: str = "auto",
    *,
    time_limit: float | None = None,
    iterations: int | None = None,
    seed: int = 0,
    device: Any = "cpu",
    **options: Any,
) -> Result | list[Result]:
    """A checked schedule with a proved bound; for a list of problems, a list of them.

    Args:
        method: See `METHODS`. A named network or heuristic runs alone.
        time_limit: Seconds for each problem, for the methods that iterate.
        iterations: Their number of steps. With a seed, and no time limit, the result is repeatable.
        options: Those of the method, such as `objective="balance"` or `model=`.

    Raises:
        KeyboardInterrupt: On Ctrl-C. Its `results` lists each problem's best result so far, or
            None where there is none yet.
    """
    single = (
        not isinstance(problem, Iterable) or isinstance(problem, str) or hasattr(problem, "columns")
    )
    request = Request(
        spelled_out(str(method)),
        None if time_limit is None else real_number("time_limit", time_limit, least=0.001),
        None if iterations is None else whole_number("iterations", iterations),
        seed_number("seed", seed),
        device,
    )
    if device != "cpu":  # also for the methods that stay on the CPU; only this check needs torch
        resolve_name("hybrid_sched.compute:resolve_device")(device)
    problems = [problem] if single else list(cast(Iterable[Problem], problem))
    if not problems:
        return []
    kinds = [kind for kind in METHODS if all(isinstance(each, kind) for each in problems)]
    if not kinds:
        found = " and ".join(sorted({type(each).__name__ for each in problems}))
        raise InputError(f"solve takes FlowShopProblems or AssignmentProblems, but got {found}.")
    table = METHODS[kinds[0]]
    if kinds[0] is FlowShopProblem and request.method.count("-") == 2:  # it may be a user's own
        table = table | {request.method: "flowshop:heuristic"}
    home = table[choice("method", request.method, table)]
    try:
        run = resolve_name(f"hybrid_sched.methods.{home}")
        _check_options(request.method, run, options)
        results: list[Result] = run(problems, request, **options)
    except KeyboardInterrupt as interrupt:
        vars(interrupt)["results"] = [request.finished.get(n) for n in range(len(problems))]
        raise
    return results[0] if single else results


def _check_options(method: str, run: Any, options: dict[str, Any]) -> None:
    parameters = signature(run).parameters.values()
    own = [each.name for each in parameters if each.kind is Parameter.KEYWORD_ONLY]
    for name in options:
        choice(f"{method} option", name, [*own, "time_limit", "iterations", "seed", "device"])
    if "objective" in options:
        choice("objective", options["objective"], OBJECTIVES)
