"""A shop that was read from tables, as one of the two papers' problems."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from hybrid_sched.arrays import set_fields
from hybrid_sched.errors import InputError
from hybrid_sched.io.headings import quoted
from hybrid_sched.planning.reader import read_plant
from hybrid_sched.planning.source import Source
from hybrid_sched.shop.model import Shop


class TooGeneral(InputError):
    """The tables hold something that the special case cannot.

    Attributes:
        shop: What they hold.
    """

    def __init__(self, message: str, shop: Shop | None = None) -> None:
        super().__init__(message)
        self.shop = shop


def read_flow_shop[Problem](
    create: Callable[..., Problem], tables: Any, settings: Mapping[str, Any]
) -> Problem:
    """`create` is `FlowShopProblem`, which lies in a layer above this one."""
    return as_two_stages(create, read_plant(tables, "flowshop", settings))


def as_two_stages[Problem](create: Callable[..., Problem], shop: Shop) -> Problem:
    """The `shop` as a `FlowShopProblem`, in its own unit of time."""
    beyond = list(_beyond_both(shop))
    first, second = shop.stages[0], shop.stages[-1]
    if len(shop.stages) != 2:
        beyond.append(
            _in_columns(f"other than two stages, but here are {len(shop.stages)}", shop, "stage")
        )
    elif len(first.machines) > 1 or second.table.shape[1] > 1:
        beyond.append("several machines at the first stage, or unequal ones at the second")
    beyond += ["machines that are busy"] * any(s.busy_until is not None for s in shop.stages)
    skips = np.argwhere([np.isnan(stage.table[:, 0]) for stage in shop.stages])
    for stage, job in skips[:1].tolist():
        beyond.append(f"the empty time of job {shop.jobs[job]!r} at {shop.stage_title(stage)}")
    source = _source_unless("FlowShopProblem", shop, beyond)
    arguments = {
        "stage1": first.table[:, 0],
        "stage2": second.table[:, 0],
        "due": np.full(len(shop), np.inf) if shop.due is None else shop.due,
        "machines": len(second.machines),
        "weight": shop.weight,
        "jobs": shop.jobs,
    }
    only, names = (() if isinstance(s.machines, range) else s.machines for s in (first, second))
    problem = create(**arguments)
    set_fields(
        problem, source=replace(source, stages=(first.name, second.name), machines=(only, names))
    )
    return problem


def read_assignment[Problem](
    create: Callable[..., Problem], tables: Any, settings: Mapping[str, Any]
) -> Problem:
    """`create` is `AssignmentProblem`."""
    shop = read_plant(tables, "assignment", settings)
    beyond, stage = list(_beyond_both(shop)), shop.stages[0]
    beyond += ["more than one stage"] * (len(shop.stages) > 1)
    if shop.due is not None and np.isfinite(shop.due).any():
        beyond.append(_in_columns("due dates", shop, "due"))
    source = _source_unless("AssignmentProblem", shop, beyond)
    arguments = {
        "times": np.broadcast_to(stage.table, (len(shop), len(stage.machines))),
        "busy_until": stage.busy_until,
        "jobs": shop.jobs,
        "machines": stage.machines,
    }
    problem = create(**arguments)
    set_fields(problem, source=source)
    return problem


def _beyond_both(shop: Shop) -> Iterator[str]:
    if shop.release is not None and shop.release.any():
        yield _in_columns("release times", shop, "release")
    if shop.pinned:
        yield _in_columns(
            "operations that are fixed or running", shop, "machine", "start", "status"
        )
    for name, words in {"setup": "changeovers", "wait": "waits", "down": "downtime"}.items():
        if any(getattr(stage, name) is not None for stage in shop.stages):
            yield words


def _in_columns(what: str, shop: Shop, *roles: str) -> str:
    tables = shop.source.columns.values() if shop.source else ()
    found = [name for uses in tables for name, use in uses.items() if (use or "").startswith(roles)]
    return f"{what} ({quoted(found)})" if found else what


def _source_unless(problem: str, shop: Shop, beyond: list[str]) -> Source:
    if beyond:
        raise TooGeneral(
            f"{problem} cannot hold {'; '.join(beyond)}. Use Shop.read, or leave a column out "
            "with ignore=.",
            shop,
        )
    return shop.source or Source()
