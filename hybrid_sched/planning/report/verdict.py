"""What the bound proves about a plan, in plain words."""

from hybrid_sched.planning.report.figures import source_of
from hybrid_sched.shop.result import Result

WEAK_BOUND = 0.5
"""A bound under this share of the objective says more about the bound than about the plan."""

_TIMES = {
    "tardiness": "total tardiness",
    "flow_time": "total flow time",
    "max_tardiness": "worst tardiness",
    "setup_time": "total setup time",
}
"""What the objectives that are lengths of time are called, but for the makespan."""


def verdict(result: Result) -> str:
    gap, clock = result.objective - result.bound, source_of(result).clock
    least, share = f"{result.bound:,.10g}", f"{gap / (result.objective or 1):.2%}"
    objective, weighted = result.objectives[0], result.problem.as_shop().weight is not None
    if objective == "balance":
        better = f"loads the machines more evenly (balance {result.objective:,.10g})"
        limit = f"has a balance below {least}; this one has {result.objective:,.10g}"
    elif objective == "makespan":
        better = "ends sooner"
        limit = f"ends more than {clock.amount(float(f'{gap:.4g}'))} ({share}) sooner"
    elif objective in _TIMES:
        weighs = weighted and objective in ("tardiness", "flow_time")
        name = _TIMES[objective].replace("total", "weighted" if weighs else "total")
        better = f"has a {name} below {clock.amount(result.objective)}"
        if not result.objective:
            return f"This is optimal: the {name} is 0."
        limit = (
            f"has a {name} below {clock.amount(result.bound)}; "
            f"this one has {clock.amount(result.objective)}"
        )
    elif weighted:
        better = "has a lower weight of late jobs"
        limit = f"has a weight of late jobs below {least}, so this one is at most {share} off"
    else:
        better = "has fewer late jobs"
        limit = f"has fewer than {least} late jobs, so at most {gap:,.0f} more could be on time"
    if result.optimal:
        return f"This is optimal: no schedule {better}."
    longer = "A longer time_limit=" if result.method == "search" else "method=auto"
    if result.bound < WEAK_BOUND * result.objective:
        return (
            "This may not be the best, and the bound is too weak to say how far off it is.\n"
            f"{longer} may find a better plan."
        )
    return f"This may not be the best, but no schedule {limit}.\n{longer} may narrow that."
