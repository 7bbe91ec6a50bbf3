"""Algorithm ST of Gupta, Sexton and Tunc, run on many job lists in step.

Jobs are taken in list order. When the newcomer would be late, a rule names a job to drop.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import torch
from torch import Tensor

from hybrid_sched.flowshop.simulator.dispatch import Machines, advance, idle, step
from hybrid_sched.threads import stop_if_told


@dataclass(frozen=True)
class JobLists:
    """One job list a lane, in a type that holds `horizon` plus any first-stage time."""

    jobs: Tensor  # [3, places, lanes]: stage1, stage2 and 1; all three are 0 in a gap
    due: Tensor  # [places, lanes], clamped to -1 .. horizon; horizon in a gap
    machines: Tensor  # [lanes]
    horizon: int


class Conflict:
    """What a rule sees: the lanes whose newcomer would be late.

    Tensors are [places, lanes], in ticks. The last row is the newcomer. Jobs that were filtered
    out or dropped leave a gap, with zero times.
    """

    def __init__(
        self, lists: JobLists, place: int, lanes: Tensor, clock: Tensor, first_free: Tensor
    ) -> None:
        self._lists, self.lanes, self._clock, self._first_free = lists, lanes, clock, first_free
        self.newcomer = place
        self.horizon = lists.horizon
        self.machines = lists.machines[lanes]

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
        return self.stage1.cumsum(0, dtype=self.stage1.dtype)

    @cached_property
    def newcomer_due(self) -> Tensor:
        """[lanes]"""
        return self._lists.due[self.newcomer, self.lanes]

    @cached_property
    def clock(self) -> Tensor:
        """When the first stage is free for the newcomer: [lanes]."""
        return self._clock[self.lanes]

    @cached_property
    def first_free(self) -> Tensor:
        """When a second-stage machine is: [lanes]."""
        return self._first_free[self.lanes]

    @cached_property
    def places(self) -> Tensor:
        """The row numbers: [places, 1]."""
        due = self._lists.due
        return torch.arange(self.newcomer + 1, dtype=due.dtype, device=due.device)[:, None]

    def gather(self, rows: Tensor) -> Tensor:
        """These lanes and places of a table that covers them all."""
        return rows[: self.newcomer + 1].gather(1, self.lanes.expand(self.newcomer + 1, -1))


Rule = Callable[[Conflict], Tensor]
"""Names the row to drop in each lane, [lanes]. If the newcomer stays late, it goes instead."""


def simulate(lists: JobLists, rules: Sequence[tuple[Rule | None, int]]) -> Tensor:
    """How many jobs each lane places on time. The jobs that it drops become gaps in `lists`.

    `rules` pairs each rule with its number of lanes, in lane order. Where the rule is None,
    late jobs stay in the list and use the machines.
    """
    free = idle(lists.machines, lists.horizon, lists.due.dtype)
    before, after = Machines.of(free), Machines.of(free.clone())
    clock, on_time, end = (torch.zeros_like(before.first) for _ in range(3))
    stops = list(accumulate(count for _, count in rules))
    for place, (stage1, stage2, present, due) in enumerate(
        zip(*lists.jobs, lists.due, strict=True)
    ):
        late = torch.maximum(clock + stage1, before.first).add_(stage2) > due
        on_time.add_(present).add_(late, alpha=-1)
        if late.any():
            stop_if_told()
            proposals = []
            for (rule, count), stop in zip(rules, stops, strict=True):
                if rule is not None and len(lanes := late[stop - count : stop].nonzero()[:, 0]):
                    conflict = Conflict(lists, place, lanes + (stop - count), clock, before.first)
                    proposals.append((conflict, rule(conflict).long()))
            _drop(lists, proposals, clock, before.lower)
        step(before, clock.add_(stage1), stage2, end, after.lower)
        before, after = after, before
    return on_time.long()


def _drop(
    lists: JobLists, proposals: list[tuple[Conflict, Tensor]], clock: Tensor, free: Tensor
) -> None:
    """Turn one job a late lane into a gap, and bring `clock` and `free` up to date."""
    trials = []
    for conflict, victim in proposals:
        place = conflict.newcomer
        if (victim != place).any():
            trials.append((conflict.lanes, victim, *_without(conflict, victim)))
        else:
            lists.jobs[:, place].scatter_(1, conflict.lanes.expand(3, -1), 0)
    if not trials:
        return
    lanes, victim, arrival, work = (torch.cat(part, dim=-1) for part in zip(*trials, strict=True))
    start = idle(lists.machines[lanes], lists.horizon, free.dtype)
    replayed = advance(start, arrival[:-1], work[:-1])[:-1]
    end = torch.maximum(arrival[-1], replayed[0]) + work[-1]
    helps = (end <= lists.due[place, lanes]) & (victim != place)
    helped = helps.nonzero()[:, 0]
    clock[lanes[helped]] = arrival[-2, helped]
    free[: len(replayed), lanes[helped]] = replayed[:, helped]
    cells = torch.where(helps, victim, place) * len(clock) + lanes
    lists.jobs.view(3, -1).scatter_(1, cells.expand(3, -1), 0)


def _without(conflict: Conflict, victim: Tensor) -> tuple[Tensor, Tensor]:
    """Arrivals and second-stage times with a gap at row `victim` [lanes]."""
    arrival, row = conflict.arrival, victim[None]
    behind = torch.ge(conflict.places, row.to(arrival.dtype), out=torch.empty_like(arrival))
    earlier = torch.addcmul(arrival, behind, conflict.stage1.gather(0, row), value=-1)
    return earlier, conflict.stage2.scatter(0, row, 0)
