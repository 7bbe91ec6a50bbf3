"""A shop's times in ticks. This is the form in which the checker and the searches take a shop."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hybrid_sched.arrays import MAX_TIME, Floats, Integers, blocks
from hybrid_sched.errors import InputError
from hybrid_sched.shop.downtime import Downtime
from hybrid_sched.shop.stage import Stage
from hybrid_sched.ticks import FAR_DUE, Scale

Ticks = NDArray[Any]
"""Whole numbers, as a rule. The checker takes floats too, for a schedule that lies between them."""

FORBIDDEN, SKIPPED = -1, -2
"""In place of a time: that machine cannot do the job, or the job does not visit the stage."""

NONE = -1
"""In place of a machine, a family or a pinned start."""

_SHORTEST_TICKS = 1000
"""Where times are rounded, three quarters of the operations must take this many ticks or more."""

IndexedPin = tuple[int, int, int, float | None]
"""Job, stage and machine, each from 0, and the start."""


@dataclass(frozen=True)
class StageTicks:
    """What a stage does not have is None, and what its machines share is held once."""

    machines: int
    time: Ticks  # [jobs, machines or 1]
    wait: Ticks | None = None  # [jobs]
    setup: Ticks | None = None  # [machines or 1, families, families]
    set_up_for: Integers | None = None  # [machines]
    busy_until: Ticks | None = None  # [machines]
    down: Downtime | None = None
    pause: bool = True
    pinned_machine: Integers | None = None  # [jobs]
    pinned_start: Ticks | None = None  # [jobs]

    @property
    def visits(self) -> NDArray[np.bool]:
        visits: NDArray[np.bool] = self.time[:, 0] != SKIPPED
        return visits

    @cached_property
    def visited_by_all(self) -> bool:
        return bool(self.time[:, 0].min() != SKIPPED)

    def work(self, jobs: Integers | slice, machine: Integers) -> Ticks:
        """Those jobs' times, each on its `machine`."""
        if self.time.shape[1] == 1:
            return self.time[jobs, 0]
        return self.time[np.arange(len(self.time))[jobs], machine]


@dataclass(frozen=True)
class ShopTicks:
    stages: tuple[StageTicks, ...]
    scale: Scale
    due: Ticks | None = None  # [jobs]; floats, so that they can be far away or inf
    release: Ticks | None = None  # [jobs]
    weight: Floats | None = None  # [jobs]
    family: Integers | None = None  # [jobs]; without it, job j is family j

    def __len__(self) -> int:
        return len(self.stages[0].time)

    @property
    def operations(self) -> int:
        return sum(int(stage.visits.sum()) for stage in self.stages)

    @property
    def families(self) -> Integers:
        return np.arange(len(self)) if self.family is None else self.family


def to_ticks(
    stages: Sequence[Stage],
    due: Floats | None,
    release: Floats | None,
    weight: Floats | None,
    family: Integers | None,
    pins: Sequence[IndexedPin],
    others: Sequence[Floats] = (),
) -> ShopTicks:
    """The parts of a `Shop`, in the coarsest ticks that hold all its times, and those `others`."""
    starts = np.array([start for *_, start in pins if start is not None], dtype=np.float64)
    moments = [starts, *_present(release), *(each for s in stages for each in _moments(s))]
    span = max(map(_largest, moments)) + sum(map(_longest_pass, stages))
    if span > MAX_TIME:
        raise InputError(
            f"A schedule could take {span:g}, over the limit of {MAX_TIME:g}. Use a larger unit, "
            'and inf in place of a huge time that stands for "never".'
        )
    dates = np.empty(0) if due is None else due
    near = np.abs(dates) <= FAR_DUE * span
    durations = [each for s in stages for each in _present(s.times, s.wait, s.setup)]
    scale = Scale.fit(times := [*durations, *moments, dates[near], *others], span)
    if not scale.exact:
        scale = Scale.of_fractions(times, span) or scale
    if not scale.exact:
        _check_resolution(stages, scale, span)
    return ShopTicks(
        tuple(
            _stage_ticks(stage, scale, [pin for pin in pins if pin[1] == number])
            for number, stage in enumerate(stages)
        ),
        scale,
        None if due is None else _due_ticks(due, near, scale),
        None if release is None or not release.any() else scale.moments(release),
        weight,
        family,
    )


def _stage_ticks(stage: Stage, scale: Scale, pins: Sequence[IndexedPin]) -> StageTicks:
    jobs, setup, set_up_for = len(stage.times), None, None
    if stage.setup is not None and stage.setup.any():
        setup = scale.durations(stage.setup).reshape(-1, *stage.setup.shape[-2:])
    if setup is not None and stage.set_up_for is not None:
        set_up_for = np.array([NONE if each is None else each for each in stage.set_up_for])
    machine, start = np.full(jobs * bool(pins), NONE), np.full(jobs * bool(pins), NONE)
    for job, _, pinned_machine, pinned_start in pins:
        machine[job] = pinned_machine
        start[job] = NONE if pinned_start is None else scale.moments(np.array(pinned_start))
    return StageTicks(
        machines=len(stage.machines),
        time=_time_ticks(stage.table, scale),
        wait=None if stage.wait is None else scale.durations(stage.wait),
        setup=setup,
        set_up_for=set_up_for,
        busy_until=None if stage.busy_until is None else scale.moments(stage.busy_until),
        down=None if stage.down is None else Downtime.of(stage.down, scale),
        pause=stage.pause,
        pinned_machine=machine if pins else None,
        pinned_start=start if pins else None,
    )


def _due_ticks(due: Floats, near: NDArray[np.bool], scale: Scale) -> Floats:
    ticks = due * float(scale.per_unit)
    ticks[near] = scale.moments(due[near])
    return ticks


def _time_ticks(table: Floats, scale: Scale) -> Integers:
    ticks, first = np.empty(table.shape, np.int64), 0
    for block in blocks(table):
        # However short, an operation that takes time needs its machine.
        whole = scale.durations(np.where(np.isfinite(block), block, 0))
        whole = whole if scale.exact else np.maximum(whole, block > 0)
        whole[block == np.inf], whole[np.isnan(block)] = FORBIDDEN, SKIPPED
        ticks[first : first + len(block)] = whole
        first += len(block)
    return ticks


def _check_resolution(stages: Sequence[Stage], scale: Scale, span: float) -> None:
    times = np.concatenate([stage.times[stage.times > 0] for stage in stages])
    if len(times) and np.quantile(times, 0.25, method="lower") * scale.per_unit < _SHORTEST_TICKS:
        raise InputError(
            f"These times are too fine to be held in a schedule that could take {span:g}. Round "
            'them, count time from the start of the plan, and use inf for "never".'
        )


def _moments(stage: Stage) -> list[Floats]:
    distinct = {id(intervals): intervals for intervals in stage.down or ()}
    return [*_present(stage.busy_until), *(each.clip(min=0) for each in distinct.values())]


def _longest_pass(stage: Stage) -> float:
    """The time that the stage takes at most, once its machines are up for good."""
    table = stage.table
    work = table.max(axis=1, initial=0, where=np.isfinite(table)).sum()
    setups = 0 if stage.setup is None else len(table) * stage.setup.max()
    return float(work + setups + (0 if stage.wait is None else stage.wait.max()))


def _largest(values: Floats) -> float:
    return float(values.max(initial=0, where=np.isfinite(values)))


def _present(*arrays: Floats | None) -> list[Floats]:
    return [array for array in arrays if array is not None]
