"""How a plan differs from the previous one."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from hybrid_sched.arrays import Integers
from hybrid_sched.io.cells import as_text
from hybrid_sched.io.headings import quoted
from hybrid_sched.planning.report.figures import job_ends, source_of
from hybrid_sched.planning.source import Replan
from hybrid_sched.planning.time.clock import Clock
from hybrid_sched.shop.result import Result
from hybrid_sched.shop.timing import NONE

_ROUNDING = 1.5
"""Seconds by which a start may differ and not have moved, as dates are written to the second."""


class Changes(NamedTuple):
    """Masks of operations, and indices of jobs.

    Attributes:
        reassigned: The operations that are on another machine: [stages, jobs].
        retimed: Those that only have another start.
        longer: The jobs that have not moved, and yet end later.
        new: The jobs that the previous plan did not have.
        now_late: Those that it ended by their due date, and this plan does not.
        now_on_time: The reverse.
    """

    reassigned: Any
    retimed: Any
    longer: Integers
    new: Integers
    now_late: Integers
    now_on_time: Integers

    @property
    def moved(self) -> Any:
        return self.reassigned | self.retimed


def changes(result: Result) -> Changes | None:
    """None if there is no previous plan."""
    source, due = source_of(result), result.problem.as_shop().due
    if (replan := source.replan) is None or replan.machine is None:
        return None
    slack = _ROUNDING / source.clock.seconds if source.clock.dated else 1e-9
    both = (result.machine != NONE) & ~np.isnan(replan.start) & (result.end > result.start)
    reassigned = both & (result.machine != replan.machine)
    retimed = both & ~reassigned & (np.abs(result.start - replan.start) > slack)
    new = np.isnan(replan.ends)
    was_late = replan.ends > (np.inf if due is None else due + slack / 3)
    longer = (job_ends(result) > replan.ends + slack) & ~(reassigned | retimed).any(axis=0)
    marks = longer, new, result.tardy & ~was_late & ~new, was_late & ~result.tardy
    return Changes(reassigned, retimed, *map(np.flatnonzero, marks))


def changes_in_words(result: Result) -> Iterator[str]:
    if (replan := source_of(result).replan) is None:
        return
    yield from _progress(replan, source_of(result).clock)
    if (changed := changes(result)) is None:
        return
    moved = np.flatnonzero(changed.moved.any(axis=0))
    if len(moved):
        yield (
            f"Operations that moved: {changed.reassigned.sum():,} to another machine, and "
            f"{changed.retimed.sum():,} to another time. Their jobs: {_names(result, moved)}."
        )
    elif not len(changed.longer):
        yield "Nothing has moved since the previous plan."
    lists = {
        "Ending later, though not moved": changed.longer,
        "New": changed.new,
        "Became late": changed.now_late,
        "No longer late": changed.now_on_time,
    }
    for title, jobs in lists.items():
        if len(jobs):
            yield f"{title}: {_names(result, jobs)}."
    if not len(changed.now_late):
        yield "No job of the previous plan became late."


def changes_record(result: Result) -> dict[str, Any]:
    """The same as plain values."""
    if (replan := source_of(result).replan) is None:
        return {}
    record: dict[str, Any] = {"finished": replan.finished, "on_hold": replan.held}
    record |= {"running": len(replan.booked), "frozen": replan.frozen.operations}
    if (changed := changes(result)) is not None:
        jobs = {"moved": np.flatnonzero(changed.moved.any(axis=0)), "new": changed.new}
        jobs |= {"became_late": changed.now_late, "no_longer_late": changed.now_on_time}
        record |= {name: _jobs(result, own) for name, own in jobs.items()} | {"gone": replan.gone}
    return {"changes": record}


def _progress(replan: Replan, clock: Clock) -> Iterator[str]:
    lists = {
        "Left out as finished": replan.finished,
        "On hold or cancelled, and not planned further": replan.held,
        "Not finished in the previous plan, but no longer in the order book": replan.gone,
        "Planned again, since their status says that they are not done": replan.behind,
    }
    yield from (f"{title}: {quoted(jobs)}." for title, jobs in lists.items() if jobs)
    if replan.done or replan.booked:
        yield f"Operations: {len(replan.done):,} done, {len(replan.booked):,} running."
    until, frozen, missed = replan.frozen
    if until:
        moment = as_text(clock.cells(np.array([until]), ending=True)[0])
        more = f"; {missed:,} more no longer fit there" * bool(missed)
        yield f"Frozen until {moment}: {frozen:,} operations{more}."


def _jobs(result: Result, indices: Integers) -> Sequence[Hashable]:
    return [result.problem.jobs[index] for index in indices.tolist()]


def _names(result: Result, indices: Integers) -> str:
    return quoted(_jobs(result, indices))
