"""What a drop rule sees when a newcomer would be late, and what it answers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor

_WIDE = 1500
"""From this many lanes, a CPU adds up the rows faster one by one than by `cumsum`."""


@dataclass(frozen=True)
class JobLists:
    """One job list a lane, in a type that holds `horizon` plus any first-stage time."""

    jobs: Tensor  # [3, places, lanes]: stage1, stage2 and 1; all three are 0 in a gap
    due: Tensor  # [places, lanes], clamped to -1 .. horizon; horizon in a gap
    machines: Tensor  # [lanes]
    horizon: int


class Now(NamedTuple):
    """All the lanes before the newcomer."""

    clock: Tensor  # [lanes]: when the first stage is free
    free: Tensor  # [machines, lanes]
    idle: Tensor  # [machines + 1, lanes]: `free` at the start
    places: Tensor  # [places, 1]: the row numbers


class Conflict:
    """What a rule sees: the lanes whose newcomer would be late.

    Tensors are [places, lanes], in ticks. The last row is the newcomer. Jobs that were filtered
    out or dropped leave a gap, with zero times.
    """

    def __init__(self, lists: JobLists, place: int, lanes: Tensor, now: Now) -> None:
        self._lists, self.lanes, self._now = lists, lanes, now
        self.newcomer = place
        self.horizon = lists.horizon

    @cached_property
    def machines(self) -> Tensor:
        """[lanes]"""
        return self._lists.machines.gather(0, self.lanes)

    @cached_property
    def idle(self) -> Tensor:
        """The machines before any job, as `dispatch` holds them: [machines + 1, lanes]."""
        return self._now.idle.gather(1, self.lanes.expand(len(self._now.idle), -1))

    @cached_property
    def stage1(self) -> Tensor:
        return self.gather(self._lists.jobs[0])

    @cached_property
    def stage2(self) -> Tensor:
        return self.gather(self._lists.jobs[1])

    @cached_property
    def present(self) -> Tensor:
        """1 for a job and 0 for a gap."""
        return self.gather(self._lists.jobs[2])

    @cached_property
    def due(self) -> Tensor:
        return self.gather(self._lists.due)

    @cached_property
    def arrival(self) -> Tensor:
        """When each job leaves the first stage."""
        if len(self.lanes) < _WIDE or not self.lanes.is_cpu:
            return self.stage1.cumsum(0, dtype=self.stage1.dtype)
        arrival = self.stage1.clone()
        for earlier, row in pairwise(arrival):
            row.add_(earlier)
        return arrival

    @cached_property
    def newcomer_due(self) -> Tensor:
        """[lanes]"""
        return self._lists.due[self.newcomer].gather(0, self.lanes)

    @cached_property
    def clock(self) -> Tensor:
        """When the first stage is free for the newcomer: [lanes]."""
        return self._now.clock.gather(0, self.lanes)

    @cached_property
    def first_free(self) -> Tensor:
        """When a second-stage machine is: [lanes]."""
        return self._now.free[0].gather(0, self.lanes)

    @cached_property
    def places(self) -> Tensor:
        """The row numbers: [places, 1]."""
        return self._now.places[: self.newcomer + 1]

    def gather(self, rows: Tensor) -> Tensor:
        """These lanes and places of a table that covers them all."""
        return rows[: self.newcomer + 1].gather(1, self.lanes.expand(self.newcomer + 1, -1))


class Removal(NamedTuple):
    """The answer of a rule that has worked out already what its choice leaves."""

    row: Tensor  # [lanes]
    free: Tensor  # [machines, lanes], as the newcomer then finds them


Rule = Callable[[Conflict], Tensor | Removal]
"""Names the row to drop in each lane, [lanes]. If the newcomer stays late, it goes instead."""


def skip(conflict: Conflict) -> Tensor:
    """L': the newcomer. `simulate` knows this answer, and does not ask."""
    return torch.full_like(conflict.machines, conflict.newcomer)


def blind_to_gaps[Kind: Rule](rule: Kind) -> Kind:
    """Mark a rule that chooses the same job whatever the gaps, so that some may be left out."""
    vars(rule)["blind_to_gaps"] = True
    return rule
