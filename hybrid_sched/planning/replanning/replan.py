"""From the draft of today's order book to the shop that is still to be planned."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hybrid_sched.arrays import Integers
from hybrid_sched.errors import InputError
from hybrid_sched.planning.replanning.carry_over import CarryOver, Running
from hybrid_sched.planning.replanning.hold import hold
from hybrid_sched.planning.replanning.previous import Earlier
from hybrid_sched.planning.replanning.progress import State, settled_states
from hybrid_sched.planning.source import Replan
from hybrid_sched.planning.tables.draft import Draft
from hybrid_sched.planning.time.clock import Clock
from hybrid_sched.shop.model import Shop
from hybrid_sched.shop.timing import NONE


class Remaining(NamedTuple):
    """What a draft has left to do, once `remaining` has changed it.

    Attributes:
        kept: The indices of the jobs that have work left.
        states: Those of all operations: [stages, jobs].
        done: Which operations are finished: [stages, jobs].
    """

    kept: Integers
    states: Integers
    running: Running
    done: NDArray[np.bool]


def remaining(draft: Draft, stated: Integers, earlier: Earlier, clock: Clock) -> Remaining:
    """Take what is finished or on hold out of the draft."""
    visits = np.array([stage.visits for stage in draft.stages])
    states = settled_states(draft, stated, earlier, clock.dated)
    running = CarryOver(draft, earlier, states, _slack(clock)).apply()
    kept = np.flatnonzero((states < State.DONE).any(axis=0))
    if not len(kept):
        raise InputError("Every job is finished or on hold, so there is nothing to plan.")
    return Remaining(kept, states, running, visits & (states == State.DONE))


def replanned(
    draft: Draft, left: Remaining, earlier: Earlier, clock: Clock, frozen_until: float
) -> tuple[Shop, Replan]:
    """The shop, with what is running or frozen pinned; and what the report needs to know of it."""
    kept, waiting = left.kept, left.states == State.WAITING
    machine = np.where(waiting, earlier.machine, NONE)
    start = np.where(waiting, earlier.start, np.nan)
    for at, own in left.running.items():
        machine[at], start[at] = own, 0
    machine, start = machine[:, kept], start[:, kept]
    running = {(stage, int(kept.searchsorted(job))): job for stage, job in left.running}
    # What should have begun by now, and has not, cannot be held where it was.
    still_ahead = np.where(start >= 0, machine, NONE)
    held = hold(draft.shop(kept), still_ahead, start, running, frozen_until, _slack(clock))

    began = {}
    for (stage, job), before in running.items():
        at = stage, before
        if earlier.start[at] < 0 and earlier.machine[at] == left.running[at]:
            began[stage, job] = earlier.dates[at]
    out = np.setdiff1d(np.arange(len(draft.jobs)), kept).tolist()
    on_hold = (left.states == State.HELD).any(axis=0)
    return held.shop, Replan(
        finished=[draft.jobs[job] for job in out if not on_hold[job]],
        held=[draft.jobs[job] for job in np.flatnonzero(on_hold).tolist()],
        gone=earlier.gone,
        done=[(draft.jobs[job], stage) for job, stage in np.argwhere(left.done.T).tolist()],
        running=len(running),
        frozen=(held.frozen, held.unfrozen),
        began=began,
        machine=machine if earlier.exists else None,
        start=held.start,
        ends=np.fmax.reduce(earlier.end[:, kept], axis=0),
    )


def _slack(clock: Clock) -> float:
    return 1 / clock.seconds if clock.dated else 0
