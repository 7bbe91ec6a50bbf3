"""Which columns of an assignment table are machines, and which names the jobs."""

import re
from collections.abc import Sequence
from datetime import date

from hybrid_sched.errors import InputError
from hybrid_sched.io.cells import Cell
from hybrid_sched.io.headings import key
from hybrid_sched.io.table import Table
from hybrid_sched.io.units import SPELLINGS, spaced, split_unit
from hybrid_sched.planning.settings import Settings
from hybrid_sched.planning.source import JOB_HEADINGS, job_column

BARRED = ("", "-", "–", "—", "inf", "∞")
"""What a cell may hold where the job cannot run."""

_NOT_MACHINES = frozenset(
    """amount anzahl area average avg batch best comment comments cost count customer client date
    deadline delivery description due fastest gesamt height index length lot material max maximum
    mean menge min minimum note notes order pcs pieces prio priority price product quantity quantite
    cantidad qty rank release remark remarks revenue row setup size sku status stuck stuckzahl sum
    summe total totals units value volume week weight width year anz diameter lead margin pos
    position quantities seq sequence start stk subtotal thickness unnamed urgency
    σ""".split()  # noqa: SIM905
)
_FILLERS = ("time", "times", "duration", "hours", "minutes", "of", "no", "id", "number")
_NUMBERED = re.compile(r"(?i)((\b|_)(no|nr|number|id|code)\.?|#|nummer)$")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_TIME_LIKE = re.compile(
    rf"(?i)[-+]?[.,]?\d[\d.,:'\s]*(e[-+]?\d+|({'|'.join(SPELLINGS)})(?![a-z]).*)?"
)
PICK = "Name the machines' columns with machines=A,B,C."


def _holds_times(cells: Sequence[Cell]) -> bool:
    """Whether some cell is a time, or all say that the job cannot run."""
    distinct = [cell for cell in dict.fromkeys(cells) if cell not in BARRED]
    return not distinct or any(
        _TIME_LIKE.fullmatch(cell) if isinstance(cell, str) else not isinstance(cell, date)
        for cell in distinct
    )


def id_column(table: Table, settings: Settings, picked: list[int], framed: bool) -> int | None:
    """The column with a job's heading, or else the first if it cannot be a machine's."""
    job = job_column(table, settings.columns, picked)
    first = next(filter(table.filled, range(len(table.names))))
    if job is not None or "job" in settings.columns or first in picked:
        return job
    if key(table.names[first]) in ("machine", "machines"):
        advice = "Give each job a row and each machine a column, or name the ids with columns.job=."
        raise table.error(first, None, f"the rows seem to be machines. {advice}")
    if _NUMBERED.search(spaced(table.names[first])):
        return first
    headings = [name for name in table.names[first + 1 :] if name]
    if table.names[first] and not framed and all(map(_TIME_LIKE.fullmatch, headings)):
        raise InputError(
            f"{table.place}, row {table.header_row}: this does not look like a header. It needs "
            "'job' and then the machines' names. For a benchmark file, give its format=."
        )
    if picked or not table.names[first] or not _holds_times(table.columns[first]):
        return first
    if framed:
        return None
    advice = "Name the column of ids with columns.job=, or the machines' with machines=."
    raise table.error(first, None, f"this could hold job ids or a machine's times. {advice}")


def machine_columns(table: Table, job: int | None) -> list[int]:
    """Those that hold times, unless their headings say that they are something else."""
    columns = []
    for column, name in enumerate(table.names):
        words = [key(word) for word in _WORD.findall(spaced(split_unit(name)[0]))]
        other = [word in _NOT_MACHINES for word in words if word not in _FILLERS]
        if column == job or key(name) in JOB_HEADINGS or not _holds_times(table.columns[column]):
            continue
        if not name:
            if table.filled(column) and column > (job or 0):
                raise table.error(column, None, f"it holds times but has no heading. {PICK}")
        elif other and not any(other):
            columns.append(column)
        elif not other or not all(other):
            raise table.error(column, None, f"this may not be a machine. {PICK}")
    return columns
