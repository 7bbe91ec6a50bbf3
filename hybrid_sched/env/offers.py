"""What can be dispatched at one stage. The dispatch rules and the policies both choose from this.

An offer is a legal action that does not put a pinned start at obvious risk.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from hybrid_sched.env.state import State
from hybrid_sched.env.tables import ShopTables
from hybrid_sched.env.timing import Pairs, all_pairs, set_up_after, timing_of
from hybrid_sched.shop.timing import NONE


class Offers(NamedTuple):
    """Every pair at each row's stage: [rows, machines, jobs], in ticks."""

    stage: Tensor  # [rows]
    work: Tensor
    start: Tensor
    end: Tensor  # `never` where the pair is not on offer
    setup: Tensor
    withdrawn: Tensor  # 1 there, and otherwise 0. Arithmetic on it is faster than masking.


def first_open_stage(tables: ShopTables, state: State) -> Tensor:
    """Each row's first stage that still has work: [rows]."""
    return state.stage.amin(dim=1).clamp(max=tables.work.shape[1] - 1)


def offers_at(tables: ShopTables, state: State, stage: Tensor) -> Offers:
    """The offers at each row's `stage`; or at an earlier one, which holds up a pinned start."""
    awaited = _later_pins(tables, state)
    if awaited is not None:
        stages = tables.work.shape[1]
        holding_up = state.stage.masked_fill(awaited == tables.never, stages).amin(dim=1)
        stage = torch.minimum(stage, holding_up)
    pairs = all_pairs(tables, state, stage)
    start, end, setup = timing_of(tables, state, pairs, cautious=True)
    end = end.clamp(max=tables.never)
    if awaited is not None:
        end = end.masked_fill(_in_the_way(tables, state, pairs, awaited, start, end), tables.never)
    return Offers(stage, pairs.work, start, end, setup, (end - (tables.never - 1)).clamp_(min=0))


def _later_pins(tables: ShopTables, state: State) -> Tensor | None:
    """Each job's first pinned start after its next operation, or `never`: [rows, jobs]."""
    if tables.pinned_start is None:
        return None
    pins = tables.pinned_start.index_select(0, state.shop)
    stages = torch.arange(pins.shape[1], device=pins.device)
    later = (stages[:, None] > state.stage[:, None]) & (pins != NONE)
    return torch.where(later, pins, tables.never).amin(dim=1)


def _in_the_way(
    tables: ShopTables, state: State, pairs: Pairs, awaited: Tensor, start: Tensor, end: Tensor
) -> Tensor:
    """The pairs that must wait, so that the jobs with a later pinned start get there in time.

    The job that is awaited soonest gets the machine that ends it first. Another may go before it
    only if that does not delay it, and only if no other awaited job could use the gap.
    """
    never, soonest_end = tables.never, end.amin(dim=1, keepdim=True)
    pin, job = awaited.masked_fill(soonest_end[:, 0] == never, never).min(dim=1, keepdim=True)
    is_first = (pairs.job == job)[:, None]
    chosen = is_first & (end == soonest_end)
    its_start = torch.where(chosen, start, never).amin(dim=(1, 2), keepdim=True)
    cleared = set_up_after(tables, state, pairs, end, job.expand_as(pairs.machine))
    fits_before = ~is_first & (cleared <= its_start)
    awaited_fits = fits_before & (awaited < never)[:, None] & (end == soonest_end)
    gap_is_needed = awaited_fits.any(dim=(1, 2), keepdim=True)
    allowed = torch.where(gap_is_needed, awaited_fits, fits_before | chosen)
    return (pin < never)[..., None] & ~allowed
