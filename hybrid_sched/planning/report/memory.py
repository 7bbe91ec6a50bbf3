"""What a plan passes on to the next one beside its schedule, so that no work is lost or redone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hybrid_sched.io.cells import Cell, as_cell
from hybrid_sched.planning.report.figures import rounded, source_of
from hybrid_sched.planning.report.loads import effort
from hybrid_sched.shop.result import Result

BOOKED = "booked time"
"""The heading of each operation's time in the order book."""

FINISHED, SET_UP = "finished_operations", "set_up_for"
"""The keys of the two further tables in JSON."""

PASSED_ON = "for the next plan"
"""The heading of the column that holds those two in a CSV file."""


class Memory(NamedTuple):
    """Tables as columns by their headings.

    Attributes:
        booked: One more column for the schedule.
        finished: The operations that were left out as done.
        set_up: Each machine's family at the start, where the previous plan showed it.
    """

    booked: dict[str, Sequence[Cell]]
    finished: dict[str, Sequence[Cell]]
    set_up: dict[str, Sequence[Cell]]


def memory(result: Result) -> Memory:
    """A table with no rows has no columns either."""
    source, stages = source_of(result), result.problem.as_shop().stages
    replan, clock = source.replan, source.clock
    whole = replan.booked if replan else {}
    operations = zip(*(each.tolist() for each in result.operations), strict=True)
    times = (whole.get(at, work) for at, work in zip(operations, effort(result).work, strict=True))
    booked = [rounded(time) for time in times]

    def of_stages(numbers: Sequence[int]) -> dict[str, Sequence[Cell]]:
        names = [stages[number].name or "" for number in numbers]
        return {"stage": [number + 1 for number in numbers], "operation": names}

    finished, set_up = {}, {}
    if replan and replan.done:
        jobs, numbers, ends = zip(*replan.done, strict=True)
        finished = {"job": list(map(as_cell, jobs))} | of_stages(numbers)
        finished["end"] = clock.cells(np.array(ends), ending=True)
    if replan and replan.set_up:
        numbers, machines, families, since = zip(*replan.set_up, strict=True)
        set_up = of_stages(numbers) | {"machine": list(map(as_cell, machines)), "family": families}
        set_up["from"] = clock.cells(np.array(since, np.float64), ending=True)
    return Memory({f"{BOOKED} ({clock.unit})": booked} if clock.dated else {}, finished, set_up)
