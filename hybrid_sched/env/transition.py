"""One step: an operation is placed, and the objective grows. Nothing here waits for the device."""

from typing import NamedTuple

import torch
from torch import Tensor

from hybrid_sched.env.state import State
from hybrid_sched.env.tables import ShopTables
from hybrid_sched.env.timing import Pairs, timing_of


class _Placed(NamedTuple):
    """The operation of each row: [rows]."""

    job: Tensor  # its place in the tables of [shops, jobs]
    end: Tensor
    setup: Tensor
    is_last: Tensor  # of its job


def advance(
    tables: ShopTables, objective: str, state: State, action: Tensor, worst: Tensor
) -> State:
    """The state after each row's `action`. A row that is done stays as it is.

    Args:
        worst: Each shop's `worst_cost`.
    """
    _, stages, machines, jobs = tables.work.shape
    known = action.clamp(0, machines * jobs - 1)
    machine, job = known // jobs, known % jobs
    stage = state.stage.gather(1, job[:, None])[:, 0].clamp(max=stages - 1)
    shop_stage = state.shop * stages + stage
    work = tables.work.take(shop_stage * (machines * jobs) + known)
    pair = Pairs(stage, machine[:, None], job[:, None], work[:, None, None])
    start, end, setup = (part[:, 0, 0] for part in timing_of(tables, state, pair))

    running = ~state.done
    placed = running & (end < tables.never) & (known == action)
    fails = running & ~placed
    occupies = placed & (work > 0)
    shop_job = state.shop * jobs + job
    next_stage = tables.next_visit.take((shop_stage + state.shop + 1) * jobs + job)
    ready = end + tables.wait.take(shop_stage * jobs + job)
    operation, lane = stage * jobs + job, stage * machines + machine

    cost = _cost(tables, objective, state, _Placed(shop_job, end, setup, next_stage == stages))
    cost = torch.where(placed, cost, state.cost)
    return State(
        shop=state.shop,
        stage=_with(state.stage, job, next_stage, placed),
        ready=_with(state.ready, job, ready, placed),
        free=_with(state.free, lane, end, occupies),
        family=_with(state.family, lane, tables.family.take(shop_job), occupies),
        machine=_with(state.machine, operation, machine.int(), placed),
        start=_with(state.start, operation, start, placed),
        left=state.left - placed.long(),
        cost=torch.where(fails, worst.take(state.shop), cost),
        failed=state.failed | fails,
    )


def worst_cost(tables: ShopTables, objective: str) -> Tensor:
    """More than any schedule of each shop costs: [shops]. A failed episode is charged this."""
    end = tables.horizon[:, None] + 1
    late_by = (end - tables.due).clamp(min=0)
    match objective:
        case "tardy_jobs":
            return tables.weight.sum(dim=1) + 1
        case "tardiness":
            ticks = (tables.weight * late_by).sum(dim=1)
        case "flow_time":
            ticks = (tables.weight * end).sum(dim=1)
        case "max_tardiness":
            ticks = late_by.amax(dim=1)
        case _:
            ticks = end[:, 0]
    return (ticks + 1) / tables.per_unit


def _cost(tables: ShopTables, objective: str, state: State, placed: _Placed) -> Tensor:
    """The objective with that operation added. A job counts once its last operation is placed."""
    per_unit = tables.per_unit.take(state.shop)
    if objective == "makespan":
        return torch.maximum(state.cost, placed.end / per_unit)
    if objective == "setup_time":
        return state.cost + placed.setup / per_unit
    weight = tables.weight.take(placed.job) * placed.is_last
    if objective == "flow_time":
        return state.cost + weight * (placed.end - tables.release.take(placed.job)) / per_unit
    late_by = (placed.end - tables.due.take(placed.job)).clamp(min=0) / per_unit
    if objective == "max_tardiness":
        return torch.maximum(state.cost, late_by)
    return state.cost + weight * (late_by if objective == "tardiness" else late_by > 0)


def _with(table: Tensor, place: Tensor, value: Tensor, changes: Tensor) -> Tensor:
    """A copy of `table` with a new `value` at one `place` of each row that `changes`."""
    flat, place = table.flatten(1), place[:, None]
    value = torch.where(changes[:, None], value[:, None], flat.gather(1, place))
    return flat.scatter(1, place, value).view_as(table)
