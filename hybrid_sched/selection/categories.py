"""Categorical features. Each common level becomes a feature of 0 and 1, named `column=level`."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np

from hybrid_sched.arrays import Floats

MAX_LEVELS = 32
"""Only so many of a column's commonest levels get a feature. The others are 0 in all of them."""

MISSING = ("", "?", "-", "na", "n/a", "nan", "null")
"""How a missing value is written. In a column of numbers, `none` is one too."""


def level_of(text: str) -> str | None:
    """The text without its case, extra spaces or a closing full stop; None if it is missing."""
    level = " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")
    return None if level in MISSING else level


def common_levels(levels: Sequence[str | None]) -> list[str]:
    """In alphabetical order. Ties in frequency go the same way whatever the order of the rows."""
    counts = Counter(level for level in levels if level is not None)
    return sorted(sorted(counts, key=lambda level: (-counts[level], level))[:MAX_LEVELS])


def indicator(levels: Sequence[str | None], level: str) -> Floats:
    """1 where it is that `level`, 0 where it is another, and NaN where it is missing."""
    return np.array([np.nan if own is None else own == level for own in levels], np.float64)


def indicators(name: str, levels: Sequence[str | None]) -> dict[str, Floats]:
    """The features of the column with that `name`."""
    return {f"{name}={level}": indicator(levels, level) for level in common_levels(levels)}
