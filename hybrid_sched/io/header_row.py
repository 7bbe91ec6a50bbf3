"""Finding a table's header among the titles and notes that people put above it."""

import re
from collections.abc import Collection, Sequence

from hybrid_sched.io.cells import HEAD_ROWS, Cell, Grid, as_text
from hybrid_sched.io.headings import key

Wanted = Sequence[Collection[str]]
"""For each column that the header should have, the `key`s under which it may appear."""

Row = Sequence[Cell]


def header_row(grid: Grid, wanted: Wanted) -> int:
    """The row with the most wanted headings, or else the first that is no title."""
    if grid.framed:
        return 0
    head = grid.rows[:HEAD_ROWS]
    # pandas writes a single column under an empty corner, so that its header has one cell only.
    if max(map(len, head)) == 2 and head[0][0] == "":
        return 0
    # Any other row with a single cell is a title or a note.
    candidates = [index for index, row in enumerate(head) if _width(row) > 1] or [0]
    found = {index: _headings_found(head, index, wanted) for index in candidates}
    # A line such as "Due, 4 March" above the table can match too, but it is the narrower.
    best = max(candidates, key=lambda index: (found[index], _width(head[index]), -index))
    if found[best]:
        return best
    # The last row cannot be the header, which needs a row below it.
    return next((index for index in candidates[:-1] if not _is_title(head, index)), candidates[0])


def count_wanted(row: Row, wanted: Wanted) -> int:
    """How many of the wanted columns have a heading in that row."""
    keys = {key(as_text(cell)) for cell in row if cell != ""}
    return sum(not keys.isdisjoint(names) for names in wanted)


def _headings_found(head: Sequence[Row], index: int, wanted: Wanted) -> int:
    """A row of data may match one heading by chance, as with a "no" under `Rush`. That is not
    counted where a row of words above it is wide enough to be its header."""
    row = head[index]
    found = count_wanted(row, wanted)
    has_header = any(
        not _has_numbers(above) and _width(above) >= _width(row) for above in head[:index]
    )
    return 0 if found == 1 and has_header and _is_data(row, wanted) else found


def _is_data(row: Row, wanted: Wanted) -> bool:
    """It has numbers. So has a header such as "Job, 1, 2, 3", but that begins with its match."""
    first = next(cell for cell in row if cell != "")
    return _has_numbers(row) and not (_is_word(first) and count_wanted([first], wanted) > 0)


def _is_title(head: Sequence[Row], index: int) -> bool:
    """It fills at most half of the table's width, or a wider row of words follows it."""
    row, below = head[index], head[index + 1]
    narrow = 2 * _width(row) <= max(map(_width, head))
    return narrow or (all(map(_is_word, below)) and _width(below) > _width(row))


def _width(row: Row) -> int:
    """Its filled cells."""
    return len(row) - row.count("")


def _has_numbers(row: Row) -> bool:
    return any(re.fullmatch(r"[\d.,:]+", as_text(cell)) for cell in row)


def _is_word(cell: Cell) -> bool:
    return isinstance(cell, str) and not re.match(r"[-+]?\d", cell)
