"""From the draft of today's order book to the shop that is still to be planned."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hybrid_sched.arrays import Integers
from hybrid_sched.errors import InputError
from hybrid_sched.planning.replanning.carry_over import CarryOver, Running
from hybrid_sched.planning.replanning.earlier import Earlier, as_it_went
from hybrid_sched.planning.replanning.hold import hold
from hybrid_sched.planning.replanning.progress import State, settled_states, stated_states
from hybrid_sched.planning.source import Frozen, Replan
from hybrid_sched.planning.tables.draft import Draft
from hybrid_sched.planning.tables.layout import Layout
from hybrid_sched.planning.time.clock import Clock
from hybrid_sched.planning.time.intervals import outside
from hybrid_sched.shop.model import Shop
from hybrid_sched.shop.timing import NONE


class Remaining(NamedTuple):
    """What a draft has left to do, once `remaining` has changed it. Tables are [stages, jobs].

    Attributes:
        kept: The indices of the jobs that have work left.
        done: Which operations are finished.
        went: The earlier plan, as it has gone until now.
    """

    kept: Integers
    states: Integers
    running: dict[tuple[int, int], Running]
    done: NDArray[np.bool]
    went: Earlier


def remaining(
    draft: Draft, layout: Layout, told: Mapping[str, str], earlier: Earlier, clock: Clock
) -> Remaining | None:
    """Take what is finished or on hold out of the draft. None if nothing speaks of any progress.

    Args:
        told: The setting `status`.
    """
    went = as_it_went(earlier, draft, _slack(clock))
    stated = stated_states(draft, layout, told, went)
    if not earlier.exists and not stated.any():
        return None
    visits = draft.visits
    states = settled_states(draft, stated, went, clock.dated)
    running = CarryOver(draft, went, stated, states, _slack(clock)).apply()
    kept = np.flatnonzero((states < State.DONE).any(axis=0))
    if not len(kept):
        raise InputError("Every job is finished or on hold, so there is nothing to plan.")
    return Remaining(kept, states, running, visits & (states == State.DONE), went)


def replanned(
    draft: Draft, left: Remaining, earlier: Earlier, clock: Clock, frozen_until: float
) -> tuple[Shop, Replan]:
    """The shop, with what is running or frozen pinned; and what the report needs to know of it."""
    kept, waiting = left.kept, left.states == State.WAITING
    machine = np.where(waiting, earlier.machine, NONE)
    start = np.where(waiting, earlier.start, np.nan)
    for at, run in left.running.items():
        machine[at], start[at] = run.machine, 0
    machine, start, loose = machine[:, kept], start[:, kept], draft.shop(kept)
    running = {(stage, int(kept.searchsorted(job))): job for stage, job in left.running}
    # What should have begun by now, and has not, cannot be held where it was.
    still_ahead = np.where(start >= 0, machine, NONE)
    held = hold(loose, still_ahead, start, running, frozen_until, _slack(clock))

    began = {}
    for (stage, job), index in running.items():
        at, own = (stage, index), left.running[stage, index].machine
        as_planned = at in earlier.dates and left.went.start[at] == earlier.start[at]
        waits = outside(draft.stages[stage].machines[own].down, 0, held.start[stage, job])
        if as_planned and earlier.machine[at] == own and waits <= _slack(clock):
            began[stage, job] = earlier.dates[at]
    gone = np.setdiff1d(np.arange(len(draft.jobs)), kept).tolist()
    on_hold = (left.states == State.HELD).any(axis=0)
    again = ((earlier.end <= 0) & (left.states < State.DONE) & clock.dated).any(axis=0)
    # Where no plan shows when an operation ended, it is taken to have ended just now.
    ends = np.where(np.isfinite(left.went.end), np.fmin(left.went.end, 0), 0)
    return held.shop, Replan(
        finished=[draft.jobs[job] for job in gone if not on_hold[job]],
        held=[draft.jobs[job] for job in np.flatnonzero(on_hold).tolist()],
        gone=earlier.gone,
        behind=[draft.jobs[job] for job in np.flatnonzero(again).tolist()],
        done=[
            (draft.jobs[job], at, ends[at, job]) for job, at in np.argwhere(left.done.T).tolist()
        ],
        set_up=[
            (number, each.name, each.set_up_for, each.set_up_at)
            for number, stage in enumerate(draft.stages)
            for each in stage.machines
            if each.set_up_for
        ],
        booked={at: left.running[at[0], index].booked for at, index in running.items()},
        began=began,
        frozen=Frozen(frozen_until, held.frozen, held.unfrozen),
        loose=loose,
        machine=machine if earlier.exists else None,
        start=held.start,
        ends=np.fmax.reduce(earlier.end[:, kept], axis=0),
    )


def _slack(clock: Clock) -> float:
    return 1 / clock.seconds if clock.dated else 0
