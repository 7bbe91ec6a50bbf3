"""Tables for a terminal."""

from collections.abc import Sequence

from tabulate import tabulate


def text_table(headings: Sequence[str], rows: Sequence[Sequence[str]], left: int = 1) -> str:
    """Aligned columns, of which the first `left` are flush left and the others flush right.

    A cell with control characters is shown quoted, so that a user's text cannot steer the terminal.
    """
    shown = [
        [cell if cell.isprintable() else repr(cell) for cell in row] for row in (headings, *rows)
    ]
    sides = ["left" if column < left else "right" for column in range(len(headings))]
    return tabulate(shown, tablefmt="plain", colalign=sides, disable_numparse=True)
