"""Matching the names that a user types with the headings in a file."""

import unicodedata
from collections.abc import Callable, Sequence

from hybrid_sched.io.units import split_unit


def key(heading: object) -> str:
    """A heading without its unit of time, case, accents, spaces or punctuation."""
    letters = unicodedata.normalize("NFKD", split_unit(str(heading))[0].casefold())
    return "".join(filter(str.isalnum, letters)) or str(heading)


def spelling(heading: object) -> str:
    """A heading without its case or spacing. For features, where `x-y` is not `x+y`."""
    return "".join(str(heading).casefold().replace("_", " ").split())


def matches(
    name: object, headings: Sequence[str], simplified: Callable[[object], str] = key
) -> list[int]:
    """Where that name stands as typed; or else wherever it does once both are `simplified`."""
    typed, simple = str(name), simplified(name)
    exact = [place for place, heading in enumerate(headings) if heading == typed]
    return exact or [place for place, each in enumerate(headings) if simplified(each) == simple]
