"""Shops of any sizes as one set of padded tensors, in ticks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from hybrid_sched.arrays import Integers
from hybrid_sched.env.calendars import ALWAYS_UP, Calendars
from hybrid_sched.errors import InputError
from hybrid_sched.shop.timing import FORBIDDEN, NONE, SKIPPED, ShopTicks, StageTicks
from hybrid_sched.ticks import NEVER

NARROW_NEVER = 2**28
"""It stands for infinity in 32 bits, which are used where they suffice: they are twice as fast."""

MAX_PAIRS = 10**8
"""The limit on shops × stages × machines × jobs in a batch, once it is padded."""


class Setups(NamedTuple):
    """All setup tables end to end. From a to b is at `first` + a × `families` + b."""

    times: Tensor
    first: Tensor  # [shops, stages, machines]
    families: Tensor  # [shops, stages, machines]; 0 where there are no setups


class Downtimes(NamedTuple):
    calendars: Calendars
    calendar_of: Tensor  # [shops, stages, machines]
    pauses: Tensor  # [shops, stages, machines]


@dataclass(frozen=True)
class ShopTables:
    """What never changes during an episode. A feature that no shop of the batch has is None.

    Padded jobs and stages are skipped, and padded machines can do no job.
    """

    never: int  # a time that no schedule reaches
    work: Tensor  # [shops, stages, machines, jobs]; `never` where the pair is not allowed
    has_machine: Tensor  # [shops, stages, machines]
    next_visit: Tensor  # [shops, stages + 1, jobs]: the job's first stage from this one on
    wait: Tensor  # [shops, stages, jobs]; 0 after a job's last operation
    busy_until: Tensor  # [shops, stages, machines]
    set_up_for: Tensor  # [shops, stages, machines]
    release: Tensor  # [shops, jobs]
    family: Tensor  # [shops, jobs]
    due: Tensor  # [shops, jobs], float64
    weight: Tensor  # [shops, jobs], float64
    per_unit: Tensor  # [shops], float64: the ticks in the shop's unit of time
    horizon: Tensor  # [shops], float64: no schedule without needless waiting ends later
    setups: Setups | None
    downtimes: Downtimes | None
    pinned_start: Tensor | None  # [shops, stages, jobs]; `NONE` for the others
    has_dead_ends: bool  # whether a start is pinned, or a machine goes down for good

    @classmethod
    def of(cls, shops: Sequence[ShopTicks], device: torch.device) -> Self:
        padded = _Padded(shops)
        horizon = padded.horizon()
        narrow = horizon.max() < NARROW_NEVER
        never, ticks = (NARROW_NEVER, torch.int32) if narrow else (NEVER, torch.int64)

        def tensor(values: Any, dtype: torch.dtype | None = None) -> Tensor:
            return torch.as_tensor(values, dtype=dtype, device=device)

        setups = downtimes = pinned_start = None
        if len(padded.setup_tables) > 1:
            pooled = tensor(np.concatenate(padded.setup_tables), ticks)
            setups = Setups(pooled, tensor(padded.setup_first), tensor(padded.setup_families))
        if len(padded.calendars) > 1:
            calendars = Calendars.of(padded.calendars, never, tensor(0, ticks))
            downtimes = Downtimes(calendars, tensor(padded.calendar_of), tensor(padded.pauses))
        if (padded.pinned_start != NONE).any():
            pinned_start = tensor(padded.pinned_start, ticks)
        next_visit = padded.next_visit()
        goes_on = next_visit[:, 1:] < padded.work.shape[1]
        return cls(
            never=never,
            work=tensor(np.where(padded.work < 0, never, padded.work), ticks),
            has_machine=tensor(padded.has_machine),
            next_visit=tensor(next_visit),
            wait=tensor(padded.wait * goes_on, ticks),
            busy_until=tensor(padded.busy_until, ticks),
            set_up_for=tensor(padded.set_up_for),
            release=tensor(padded.release, ticks),
            family=tensor(padded.family),
            due=tensor(padded.due),
            weight=tensor(padded.weight),
            per_unit=tensor([float(shop.scale.per_unit) for shop in shops], torch.float64),
            horizon=tensor(horizon),
            setups=setups,
            downtimes=downtimes,
            pinned_start=pinned_start,
            has_dead_ends=pinned_start is not None
            or any(calendar.ends[-1] >= NEVER for calendar in padded.calendars),
        )


def padded_size(shops: Sequence[ShopTicks]) -> tuple[int, int, int]:
    """The most stages, machines at a stage, and jobs."""
    machines = max(stage.machines for shop in shops for stage in shop.stages)
    return max(len(shop.stages) for shop in shops), machines, max(map(len, shops))


class _Padded:
    """The shops, copied into arrays of the largest one's size."""

    def __init__(self, shops: Sequence[ShopTicks]) -> None:
        count, (stages, machines, jobs) = len(shops), padded_size(shops)
        if (pairs := count * stages * machines * jobs) > MAX_PAIRS:
            raise InputError(
                f"An environment takes shops × stages × machines × jobs up to {MAX_PAIRS:,}, each "
                f"counted for the largest shop, but these have {pairs:,}."
            )
        by_job, by_operation = (count, jobs), (count, stages, jobs)
        by_machine = count, stages, machines
        self.work = np.full((*by_machine, jobs), SKIPPED)
        self.wait, self.pinned_start = np.zeros(by_operation, np.int64), np.full(by_operation, NONE)
        self.has_machine, self.pauses = np.zeros(by_machine, bool), np.ones(by_machine, bool)
        self.busy_until, self.calendar_of = np.zeros((2, *by_machine), np.int64)
        self.setup_first, self.setup_families = np.zeros((2, *by_machine), np.int64)
        self.set_up_for = np.full(by_machine, NONE)
        self.release, self.family = np.zeros((2, *by_job), np.int64)
        self.due, self.weight = np.full(by_job, np.inf), np.zeros(by_job)
        # The first of each stands for the machines that have none.
        self.setup_tables, self.calendars = [np.zeros(1, np.int64)], [ALWAYS_UP]
        self._pooled, self._all_setups, self._last_down = 1, np.zeros(count), np.zeros(count)
        for number, shop in enumerate(shops):
            self._add_jobs(number, shop)
            for place, stage in enumerate(shop.stages):
                self._add_operations(number, place, stage)
                self._add_machines(number, place, stage)

    def next_visit(self) -> Integers:
        count, stages, _, jobs = self.work.shape
        own = np.where(self.work[:, :, 0] == SKIPPED, stages, np.arange(stages)[:, None])
        own = np.concatenate([own, np.full((count, 1, jobs), stages)], axis=1)
        return np.minimum.accumulate(own[:, ::-1], axis=1)[:, ::-1].copy()

    def horizon(self) -> Any:
        """After the last given moment, some operation, setup or wait is always under way."""
        moments = self.release, self.busy_until, self.pinned_start, self._last_down
        last = np.max([each.reshape(len(each), -1).max(axis=1) for each in moments], axis=0)
        longest = self.work.max(axis=2).clip(min=0) + self.wait
        return last + longest.sum(axis=(1, 2), dtype=np.float64) + self._all_setups

    def _add_jobs(self, number: int, shop: ShopTicks) -> None:
        own = number, slice(len(shop))
        self.weight[own] = 1 if shop.weight is None else shop.weight
        if shop.release is not None:
            self.release[own] = shop.release
        if shop.due is not None:
            self.due[own] = shop.due
        if any(stage.setup is not None for stage in shop.stages):
            self.family[own] = shop.families

    def _add_operations(self, number: int, place: int, stage: StageTicks) -> None:
        own = number, place, slice(len(stage.time))
        work = self.work[number, place, : stage.machines, : len(stage.time)]
        work[:] = stage.time.T
        if stage.wait is not None:
            self.wait[own] = stage.wait
        if (pinned := stage.pinned_machine) is not None:
            work[(pinned != NONE) & (pinned != np.arange(stage.machines)[:, None])] = FORBIDDEN
            self.pinned_start[own] = stage.pinned_start

    def _add_machines(self, number: int, place: int, stage: StageTicks) -> None:
        own = number, place, slice(stage.machines)
        self.has_machine[own] = True
        if stage.busy_until is not None:
            self.busy_until[own] = stage.busy_until
        if stage.set_up_for is not None:
            self.set_up_for[own] = stage.set_up_for
        if stage.setup is not None:
            tables, families, _ = stage.setup.shape
            self.setup_first[own] = self._pooled + np.arange(stage.machines) % tables * families**2
            self.setup_families[own] = families
            self.setup_tables.append(stage.setup.ravel())
            self._pooled += stage.setup.size
            self._all_setups[number] += len(stage.time) * float(stage.setup.max())
        if stage.down is not None:
            self.calendar_of[own] = len(self.calendars) + stage.down.calendar_of
            self.pauses[own] = stage.pause
            self.calendars += stage.down.calendars
            for calendar in stage.down.calendars:
                last = calendar.ends[-1] if calendar.ends[-1] < NEVER else calendar.begins[-1]
                self._last_down[number] = max(self._last_down[number], last)
