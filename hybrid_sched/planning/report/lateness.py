"""By how much each job is late, and whether any plan could have helped that."""

from collections.abc import Sequence

import numpy as np

from hybrid_sched.arrays import Floats
from hybrid_sched.io.cells import Cell
from hybrid_sched.planning.report.figures import job_ends, source_of
from hybrid_sched.planning.time.zones import as_instants
from hybrid_sched.shop.alone import ends_alone
from hybrid_sched.shop.result import Result

OVERDUE, EVEN_ALONE, CROWDED = "overdue already", "late even alone", "on time if alone"
"""A late job was due before the start; or could not be on time even with the shop to itself; or
could, and is late because of the others."""


def due_dates(result: Result) -> Sequence[Cell]:
    """As they were read; empty for a job that has none."""
    source, due = source_of(result), result.problem.as_shop().due
    if due is None:
        return [""] * len(result.problem)
    if source.due:
        return [day or "" for day in source.due]
    cells = source.clock.cells(np.where(due == np.inf, 0, due), ending=True)
    return ["" if never else cell for cell, never in zip(cells, due == np.inf, strict=True)]


def lateness(result: Result) -> Floats:
    """How long after its due time each job ends. With dates, pauses count."""
    clock, due, late = source_of(result).clock, result.problem.as_shop().due, result.tardy
    by = np.zeros(len(late))
    if due is not None:
        ends = job_ends(result)[late]
        by[late] = ends - due[late]
        if source_of(result).due:
            seconds = clock.instants(ends, ending=True) - _due_instants(result)
            by[late] = np.maximum(by[late], seconds.round() / clock.seconds)
    return by


def causes(result: Result) -> list[str]:
    """One of the three for each late job, and nothing for the others."""
    replan, late = source_of(result).replan, np.flatnonzero(result.tardy)
    shop = replan.loose if replan else result.problem.as_shop()
    words = np.full(len(shop), "", dtype=object)
    if len(late) and shop.ticks.due is not None:
        due, origin = shop.ticks.due[late], source_of(result).clock.origin
        overdue = _due_instants(result) <= (origin or 0) if source_of(result).due else due <= 0
        hopeless = ends_alone(shop.ticks, late) > due
        words[late] = np.select([overdue, hopeless], [OVERDUE, EVEN_ALONE], CROWDED).tolist()
    listed: list[str] = words.tolist()
    return listed


def _due_instants(result: Result) -> Floats:
    """Of the late jobs."""
    source = source_of(result)
    days = (source.due[job] for job in np.flatnonzero(result.tardy).tolist())
    return as_instants(filter(None, days), source.clock.counted.zone)
