"""What removing each accepted job would do to the machines, for all the jobs at once.

Removing a job brings every later arrival forward by its first-stage time. A *trial* here keeps the
arrivals, and sets its machines back by that time instead. All the trials then share each step.

Where the second stage is often idle, it soon forgets what came before. A short pass over the last
jobs proves that, by running them from two starts: idle machines, and machines that are busier than
any trial's can be. Dispatch is monotone, so if both end alike, so does every start between them.
"""

import math

import torch
from torch import Tensor

from hybrid_sched.flowshop.simulator.conflict import Conflict
from hybrid_sched.flowshop.simulator.dispatch import Machines, step

LONG_LIST = 128
"""From this many rows, the short pass saves more than its own steps cost."""

FEWEST_RECENT, RECENT_SHARE = 32, 1 / 16
"""The rows of the short pass. In a longer list it can afford more, and so settles busier shops."""

_RUN = 256
"""A broadcast is fast only along runs of about this many numbers, so fewer lanes are repeated."""

_VIEW_CELLS = 30_000
"""Trials join the steps a block at a time. New views cost as much as a step on this many trials of
single lanes, and a block of n wastes about n² × lanes of those, so the two are made equal."""


def removals(conflict: Conflict) -> Tensor:
    """The machines that the newcomer finds in each row's trial: [machines, places - 1, lanes]."""
    jobs = conflict.arrival[:-1], conflict.stage2[:-1], conflict.stage1[:-1]
    if conflict.newcomer < LONG_LIST:
        return _trials(conflict.idle, *jobs)[:, 1:]
    recent = max(FEWEST_RECENT, int(RECENT_SHARE * conflict.newcomer))
    settled, outcome = _short_pass(conflict, recent)
    if not len(settled):
        return _trials(conflict.idle, *jobs)[:, 1:]
    free = outcome.new_empty(len(outcome), *jobs[0].shape)
    free[:, :-recent, settled], free[:, -recent:, settled] = outcome[:, :1], outcome[:, 1:]
    if len(settled) < len(conflict.lanes):
        rest = torch.ones_like(conflict.lanes).index_fill_(0, settled, 0).nonzero()[:, 0]
        free[..., rest] = _trials(*(table[:, rest] for table in (conflict.idle, *jobs)))[:, 1:]
    return free


def _short_pass(conflict: Conflict, recent: int) -> tuple[Tensor, Tensor]:
    """The lanes that their last rows settle, and `_trials` for those rows.

    In those lanes, the column without any removal also holds for every earlier row's trial.
    """
    busiest, hopeful = _busiest(conflict, conflict.newcomer - recent)
    if not len(lanes := hopeful.nonzero()[:, 0]):
        return lanes, busiest
    idle, tables = conflict.idle[:, lanes], (conflict.arrival, conflict.stage2, conflict.stage1)
    starts = torch.cat([idle, torch.maximum(idle, busiest[lanes].to(idle.dtype))], dim=1)
    ends = _trials(starts, *(table[-1 - recent : -1, lanes].repeat(1, 2) for table in tables))
    # A machine that is free before the newcomer arrives is as good as one that is free just then.
    low, high = (torch.maximum(half, conflict.arrival[-1, lanes]) for half in ends.chunk(2, dim=2))
    alike = (low == high).flatten(0, 1).all(0).nonzero()[:, 0]
    return lanes[alike], low[..., alike]


def _busiest(conflict: Conflict, early: int) -> tuple[Tensor, Tensor]:
    """When every trial's machines are done with the first `early` rows, at the latest: [lanes].

    A job starts by the last arrival that found a machine idle, plus the machines' share of the work
    since and of what they had in hand (Graham, 1966). The second result marks the lanes whose later
    rows leave enough idle time to work that off.
    """
    arrival, stage2 = conflict.arrival, conflict.stage2
    share = stage2.cumsum(0) // conflict.machines  # of the work up to and including each row
    backlog = (arrival[:early] - share[:early]).amax(0) + 3 * stage2.amax(0).long()
    backlog += conflict.stage1.amax(0) + 1  # a trial's setback, and the rounding
    return backlog + share[early - 1], backlog + share[-1] < arrival[-1]


def _trials(start: Tensor, arrival: Tensor, work: Tensor, shift: Tensor) -> Tensor:
    """`free[:-1]` after those jobs [jobs, lanes]: [machines, jobs + 1, lanes].

    Column 0 follows the whole list, and column k + 1 branches off it at job k. Until then it may
    hold anything. The columns are taken a tile at a time, with their lanes as one run of numbers.
    """
    (jobs, lanes), rows = arrival.shape, len(start)
    tile = min(math.ceil(_RUN / lanes), jobs + 1)
    tiles = math.ceil((jobs + 1) / tile)
    block = tile * math.ceil(math.sqrt(_VIEW_CELLS / lanes) / tile)
    buffers = start.new_empty(2, rows, tiles * tile, lanes)
    buffers[:, :, 0], buffers[:, -1] = start, torch.iinfo(start.dtype).max
    tiled = buffers.view(2, rows, tiles, tile * lanes)
    ends, whole = torch.empty_like(tiled[0, 0]), buffers[:, :-1, 0].unbind()
    # The two buffers take turns, so job k's branch is written to the one that step k writes.
    branches = buffers[1, :-1, 1::2].unbind(1), buffers[0, :-1, 2::2].unbind(1)
    steps = zip(arrival.repeat(1, tile), work.repeat(1, tile), shift, strict=True)
    for job, (ready, time, setback) in enumerate(steps):
        if not job % block:
            used = (job + block) // tile
            views, end = [Machines.of(each) for each in tiled[:, :, :used]], ends[:used]
        old = job % 2
        step(views[old], ready, time, end, views[1 - old].lower)
        torch.add(whole[old], setback, out=branches[old][job // 2])
    return buffers[jobs % 2, :-1, : jobs + 1]
