"""When an operation would run if it were the next on its machine. This is the rule in torch.

No objective gains from a later end, so each operation starts as early as it may. Some order of
such steps then gives an optimal schedule.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from hybrid_sched.env.calendars import Calendars
from hybrid_sched.env.state import State
from hybrid_sched.env.tables import ShopTables
from hybrid_sched.shop.timing import NONE


class Pairs(NamedTuple):
    """Some machines of one stage a row, each with some jobs."""

    stage: Tensor  # [rows]
    machine: Tensor  # [rows, machines]
    job: Tensor  # [rows, jobs]
    work: Tensor  # [rows, machines, jobs]


class Timing(NamedTuple):
    """[rows, machines, jobs]. The `end` is `never` or later if the pair would break a rule."""

    start: Tensor
    end: Tensor
    setup: Tensor


def all_pairs(tables: ShopTables, state: State, stage: Tensor) -> Pairs:
    """Every machine of each row's `stage`, with every job."""
    _, _, machines, jobs = tables.work.shape
    machine = torch.arange(machines, device=stage.device).expand(len(stage), -1)
    job = torch.arange(jobs, device=stage.device).expand(len(stage), -1)
    return Pairs(stage, machine, job, at_stage(tables.work, state.shop, stage))


def at_stage(table: Tensor, row: Tensor, stage: Tensor) -> Tensor:
    """`table[row, stage]`, by a much faster operation."""
    return table.flatten(0, 1).index_select(0, row * table.shape[1] + stage)


def timing_of(tables: ShopTables, state: State, pairs: Pairs, cautious: bool = False) -> Timing:
    """The timing of each of the `pairs`.

    Args:
        cautious: Whether an operation before a pinned one must leave time for the setup between
            them. The rules do not ask for that, since a third one in between may shorten it.
    """
    never, work = tables.never, pairs.work
    ready = state.ready.gather(1, pairs.job)
    ready = ready.masked_fill(state.stage.gather(1, pairs.job) != pairs.stage[:, None], never)
    pin = None
    if tables.pinned_start is not None:
        pin = at_stage(tables.pinned_start, state.shop, pairs.stage).gather(1, pairs.job)
        ready = torch.maximum(ready, pin)
    ready, free = ready[:, None], _of_rows(state.free, pairs)

    setup = work.new_zeros(()).expand_as(work)
    if tables.setups is not None:
        families = _of_rows(state.family, pairs), _family(tables, state, pairs.job)[:, None]
        setup = _setup(tables, state, pairs, *families) * (work > 0)

    if tables.downtimes is None:
        start = torch.maximum(ready, free if tables.setups is None else free + setup)
        start = torch.where(work > 0, start, ready)  # an operation of length 0 needs no machine
        end = start + work
    else:
        calendars = _calendars(tables, state, pairs)
        set_up = free if tables.setups is None else calendars.after(free, setup)
        unbroken = torch.where(_of_shops(tables.downtimes.pauses, state, pairs), 1, work)
        start = calendars.first_room(torch.maximum(ready, set_up), unbroken)
        start = torch.where(work > 0, start, ready).clamp(max=never)
        end = calendars.after(start, work)

    timing = Timing(start, end, setup)
    if pin is None:
        return timing
    kept = _keeps_pins(tables, state, pairs, timing, pin[:, None], cautious)
    return timing._replace(end=end.masked_fill(~kept, never))


def set_up_after(
    tables: ShopTables, state: State, pairs: Pairs, end: Tensor, next_job: Tensor
) -> Tensor:
    """When a machine is set up for its `next_job` [rows, machines], after each pair's `end`."""
    if tables.setups is None:
        return end
    before = _family(tables, state, pairs.job)[:, None]
    setup = _setup(tables, state, pairs, before, _family(tables, state, next_job)[..., None])
    end = end.clamp(max=tables.never)
    if tables.downtimes is None:
        return end + setup
    return _calendars(tables, state, pairs).after(end, setup)


def _keeps_pins(
    tables: ShopTables,
    state: State,
    pairs: Pairs,
    timing: Timing,
    pin: Tensor,
    cautious: bool,
) -> Tensor:
    """An operation must start at its own pin, and be over by the next pin on its machine."""
    assert tables.pinned_start is not None
    pins = at_stage(tables.pinned_start, state.shop, pairs.stage)
    pending = (pins != NONE) & (state.stage <= pairs.stage[:, None])
    _, stages, machines, _ = tables.work.shape
    lanes = (state.shop * stages + pairs.stage)[:, None] * machines + pairs.machine
    work = tables.work.flatten(0, 2)[lanes]
    here = pending[:, None] & (work > 0) & (work < tables.never)
    next_pin, pinned_job = torch.where(here, pins[:, None], tables.never).min(dim=2, keepdim=True)

    cleared = timing.end
    if cautious:
        cleared = set_up_after(tables, state, pairs, timing.end, pinned_job[..., 0])
        cleared = torch.where(next_pin < tables.never, cleared, timing.end)
    out_of_the_way = (cleared <= next_pin) | (pin == next_pin) | (pairs.work == 0)
    return out_of_the_way & ((pin == NONE) | (timing.start == pin))


def _setup(tables: ShopTables, state: State, pairs: Pairs, before: Tensor, after: Tensor) -> Tensor:
    """Each machine's setup time between those families."""
    assert tables.setups is not None
    times, first, families = tables.setups
    families = _of_shops(families, state, pairs)
    place = _of_shops(first, state, pairs) + before * families + after
    # A job that skips the stage may have a family that is not in its table.
    setup = times.take(place.clamp(0, len(times) - 1))
    return setup * ((families > 0) & (before != NONE))


def _calendars(tables: ShopTables, state: State, pairs: Pairs) -> Calendars:
    assert tables.downtimes is not None
    numbers = _of_shops(tables.downtimes.calendar_of, state, pairs)[..., 0]
    return tables.downtimes.calendars.rows(numbers)


def _family(tables: ShopTables, state: State, job: Tensor) -> Tensor:
    return tables.family.take(state.shop[:, None] * tables.family.shape[1] + job)


def _of_shops(table: Tensor, state: State, pairs: Pairs) -> Tensor:
    """From [shops, stages, machines] to [rows, machines, 1]."""
    return at_stage(table, state.shop, pairs.stage).gather(1, pairs.machine)[..., None]


def _of_rows(table: Tensor, pairs: Pairs) -> Tensor:
    """From [rows, stages, machines] to [rows, machines, 1]."""
    place = pairs.stage[:, None] * table.shape[2] + pairs.machine
    return table.flatten(1).gather(1, place)[..., None]
