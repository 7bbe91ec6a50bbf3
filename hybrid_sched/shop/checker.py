"""The one checker of schedules. It takes a machine and a start for each operation, and no more.

It shares no timing code with the searches or the simulator, so a fault in one of them cannot hide.
Each rule is tested on all of a stage's operations at once.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from hybrid_sched.arrays import Integers
from hybrid_sched.shop.downtime import Calendar
from hybrid_sched.shop.timing import FORBIDDEN, NONE, ShopTicks, StageTicks, Ticks
from hybrid_sched.ticks import NEVER


class Timetable(NamedTuple):
    """Where and when each operation starts: [stages, jobs]. Those that are skipped are not read."""

    machine: Integers
    start: Ticks


class Ends(NamedTuple):
    """What follows from a timetable."""

    operations: Ticks  # [stages, jobs]
    jobs: Ticks  # [jobs]: the end of each one's last operation
    setups: Ticks  # [jobs]: the setup time that is spent on each


class Breach(Exception):
    """A broken rule, with the indices of the operation. The rule may end in an `other` job."""

    def __init__(self, stage: int, job: int, machine: int, rule: str, other: int = NONE) -> None:
        super().__init__(stage, job, machine, rule, other)
        self.stage, self.job, self.machine, self.rule, self.other = stage, job, machine, rule, other


class Operations(NamedTuple):
    """Some of one stage's operations.

    Attributes:
        slack: By how many ticks a rule may be missed, where times were rounded.
    """

    number: int
    stage: StageTicks
    job: Integers
    machine: Integers
    start: Ticks
    slack: float = 0

    def require(self, holds: Any, rule: str, other: Integers | None = None) -> None:
        """Raise a `Breach` for the first operation for which the rule does not hold."""
        if not holds.all():
            at = int(holds.argmin())
            rival = NONE if other is None else int(other[at])
            raise Breach(self.number, int(self.job[at]), int(self.machine[at]), rule, rival)

    def rows(self, chosen: Any) -> "Operations":
        job, machine, start = self.job[chosen], self.machine[chosen], self.start[chosen]
        return Operations(self.number, self.stage, job, machine, start, self.slack)


def verify(shop: ShopTicks, timetable: Timetable, slack: float = 0) -> Ends:
    """The ends of a timetable's operations, or a `Breach` for the first rule that it breaks."""
    ends, everyone = np.zeros(timetable.start.shape, timetable.start.dtype), np.arange(len(shop))
    job_ends, setups, ready = np.zeros((3, len(shop)), ends.dtype)
    if shop.release is not None:
        ready += shop.release
    for number, (stage, machine, start) in enumerate(zip(shop.stages, *timetable, strict=True)):
        jobs: Any = slice(None) if stage.visited_by_all else np.flatnonzero(stage.visits)
        operations = Operations(number, stage, everyone[jobs], machine[jobs], start[jobs], slack)
        if not len(operations.job):
            continue
        if not (arrived := operations.start >= ready[jobs] - slack).all():
            rule = "it starts before its previous operation and any wait after that are over"
            released = (
                operations.start >= (0 if shop.release is None else shop.release[jobs]) - slack
            )
            operations.require(released, "it starts before the job's release")
            operations.require(arrived, rule)
        end = verify_stage(operations, shop.family, setups)
        ends[number, jobs] = job_ends[jobs] = end
        ready[jobs] = end if stage.wait is None else end + stage.wait[jobs]
    return Ends(ends, job_ends, setups)


def verify_stage(operations: Operations, family: Integers | None, setups: Ticks) -> Ticks:
    """The rules within a stage. Returns the ends, and adds each job's setup to `setups`."""
    stage, machine = operations.stage, operations.machine
    operations.require((machine >= 0) & (machine < stage.machines), "its machine is unknown")
    everyone = len(operations.job) == len(stage.time)
    work = stage.work(slice(None) if everyone else operations.job, machine)
    if (shortest := work.min(initial=1)) < 0:
        operations.require(work != FORBIDDEN, "that machine cannot do it")
    _check_pins(operations)

    # An operation of length 0 waits for no machine, so the other rules pass it by.
    end = operations.start + work
    rows: Any = slice(None) if shortest > 0 else np.flatnonzero(work)
    working = operations if shortest > 0 else operations.rows(rows)
    if len(working.job):
        if stage.down is not None:
            end[rows] = _ends_around_downtime(working, work[rows])
        _check_sequences(working, end[rows], family, setups)
    return end


def _check_pins(operations: Operations) -> None:
    stage = operations.stage
    if stage.pinned_machine is None or stage.pinned_start is None:
        return
    machine, start = stage.pinned_machine[operations.job], stage.pinned_start[operations.job]
    moved = np.abs(operations.start - start) > operations.slack
    operations.require(
        (machine == NONE) | (machine == operations.machine), "it is pinned elsewhere"
    )
    operations.require((start == NONE) | ~moved, "it is pinned to another start")


def _ends_around_downtime(operations: Operations, work: Ticks) -> Ticks:
    down, start, slack = operations.stage.down, operations.start, operations.slack
    assert down is not None
    ask = partial(down.each, machine=operations.machine)
    idle = ask(Calendar.is_down, times=start + slack) & ask(Calendar.is_down, times=start)
    operations.require(~idle, "it starts while the machine is down")
    worked = ask(Calendar.worked, times=start) + work
    end = ask(partial(Calendar.reached, slack=slack), times=worked)
    operations.require(end < NEVER, "the machine goes down for good before it ends")
    if not operations.stage.pause:
        operations.require(end - start <= work + 2 * slack, "it cannot pause, but meets downtime")
    return end


def _check_sequences(
    operations: Operations, end: Ticks, family: Integers | None, setups: Ticks
) -> None:
    """Each operation must follow the one before it on its machine, and the setup between them."""
    stage, slack = operations.stage, operations.slack
    order = _by_machine_and_start(operations, end)
    queued = operations.rows(order)
    first = queued.machine != _previous(queued.machine)
    free = _previous(end[order])
    free[first] = 0 if stage.busy_until is None else stage.busy_until[queued.machine[first]]
    if not (in_turn := queued.start >= free - slack).all():
        queued.require(in_turn | ~first, "it starts while the machine is still busy")
        queued.require(in_turn, "it overlaps with", _previous(queued.job))
    if stage.setup is None:
        return

    after = queued.job if family is None else family[queued.job]
    before = _previous(after)
    before[first] = NONE if stage.set_up_for is None else stage.set_up_for[queued.machine[first]]
    table = queued.machine if len(stage.setup) > 1 else 0
    needed = np.where(before == NONE, 0, stage.setup[table, before, after])
    gap = queued.start - free
    if stage.down is not None:
        worked = partial(stage.down.each, Calendar.worked, queued.machine)
        gap = worked(queued.start) - worked(free)
    enough = gap >= needed - slack
    queued.require(enough | ~first, "it leaves too little time for the machine's first setup")
    queued.require(enough, "it leaves too little time for the setup after", _previous(queued.job))
    setups[queued.job] += needed


def _by_machine_and_start(operations: Operations, end: Ticks) -> Integers:
    """Whole starts are packed with the machine and the row into one number, which sorts fastest."""
    machine, start = operations.machine, operations.start
    span, whole = int(start.max()) + 1, start.astype(np.int64, copy=False)
    fits = span * int(operations.stage.machines) << (bits := len(start).bit_length()) < 2**63
    if not fits or (whole is not start and (whole != start).any()):
        return np.lexsort((end, start, machine))
    packed: Integers = ((machine * span + whole) << bits) + np.arange(len(start))
    packed.sort()
    packed &= 2**bits - 1
    return packed


def _previous(values: Ticks) -> Ticks:
    """Each place gets the value before it, and the first gets `NONE`."""
    shifted = np.empty_like(values)
    shifted[0], shifted[1:] = NONE, values[:-1]
    return shifted
