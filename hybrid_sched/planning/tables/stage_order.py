"""The order of the stages, in an order book with a row for each operation."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

import numpy as np

from hybrid_sched.arrays import Floats, Integers
from hybrid_sched.io.column import Column
from hybrid_sched.io.headings import quoted
from hybrid_sched.planning.tables.vocabulary import stage_number


def stage_order(
    column: Column,
    names: Sequence[str],
    declared: int,
    job: Integers,
    stage: Integers,
    step: Floats | None,
) -> list[int]:
    """An order that fits every job's route.

    Args:
        column: Where the stages are named.
        names: The stages, of which the first few are `declared` in their order.
        job: Each row's.
        stage: Each row's, as an index into `names`.
        step: Each row's number within its job. Without any, the order of a job's rows counts,
            unless the stages are all declared or numbered.
    """
    numbers = [int(name) if name.isdecimal() else stage_number(name) for name in names]
    chain = list(range(declared))
    if not declared and step is None and None not in numbers:
        chain = np.argsort(np.array(numbers)).tolist()
    # For each pair of stages in turn: a row that shows it, or None if it is declared.
    shown_by: dict[tuple[int, int], int | None] = {}
    if step is not None or len(chain) < len(names):
        rows = np.argsort(job, kind="stable") if step is None else np.lexsort((step, job))
        moves = (np.diff(job[rows]) == 0) & (np.diff(stage[rows]) != 0)
        before, after = rows[:-1][moves], rows[1:][moves]
        pairs = zip(stage[before].tolist(), stage[after].tolist(), strict=True)
        shown_by = dict(zip(pairs, after.tolist(), strict=True))
    shown_by |= dict.fromkeys(pairwise(chain))

    sorter = TopologicalSorter[int]({number: [] for number in range(len(names))})
    for earlier, later in shown_by:
        sorter.add(later, earlier)
    try:
        return list(sorter.static_order())
    except CycleError as error:
        circle = error.args[1]
        row = next(shown_by[pair] for pair in pairwise(circle) if shown_by[pair] is not None)
        raise column.error(
            row,
            f"the routes lead in a circle: {quoted([names[each] for each in circle])}. In a flow "
            "shop all jobs pass the stages in one order, and each at most once. If the rows are "
            "just not in that order, give it with stages=A,B,C or columns.step=.",
        ) from None
