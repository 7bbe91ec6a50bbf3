"""Users' names as labels, and tables for a terminal."""

from collections import Counter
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


def printable(text: str) -> str:
    """With a space for each control character."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else " " for letter in text)


def distinct(labels: Sequence[str]) -> list[str]:
    """Labels that are alike get their place among all, from 1, to tell them apart."""
    uses = Counter(labels)
    if len(uses) == len(labels):
        return list(labels)
    return distinct(
        [f"{text} ({at})" if uses[text] > 1 else text for at, text in enumerate(labels, 1)]
    )
