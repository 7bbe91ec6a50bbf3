"""Matching the names that a user types with the headings in a file."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from itertools import islice

from hybrid_sched.errors import unknown
from hybrid_sched.io.units import split_unit

MOST_LISTED = 30
"""The most names that an error lists."""

_WHOLE = re.compile(r"(?<=\d)\.0$")
"""pandas writes 1 as 1.0 in a column that has an empty cell."""


def key(heading: object) -> str:
    """A heading without its unit of time, case, accents, spaces or punctuation."""
    return _key(str(heading))


@lru_cache(maxsize=2**16)
def _key(heading: str) -> str:
    letters = unicodedata.normalize("NFKD", split_unit(_WHOLE.sub("", heading))[0].casefold())
    return "".join(filter(str.isalnum, letters)) or heading


def spelling(heading: object) -> str:
    """A heading without its case or spacing. For features, where `x-y` is not `x+y`."""
    return "".join(str(heading).casefold().replace("_", " ").split())


def folded(name: str) -> str:
    """A name without its case, its spacing or a full stop after it. `M-1` is still not `M1`."""
    return "".join(unicodedata.normalize("NFKC", _WHOLE.sub("", name)).casefold().split()).rstrip(
        "."
    )


def matches(
    name: object, headings: Sequence[str], simplified: Callable[[object], str] = key
) -> list[int]:
    """Where that name stands as typed; or else wherever it does once both are `simplified`."""
    typed, simple = str(name), simplified(name)
    exact = [place for place, heading in enumerate(headings) if heading == typed]
    return exact or [place for place, each in enumerate(headings) if simplified(each) == simple]


def index_of(what: str, name: object, names: Sequence[object]) -> int:
    """The one place that `matches` finds for a name, or an error that lists the names."""
    texts = list(map(str, names))
    if len(found := matches(name, texts)) != 1:
        raise unknown(what, name, texts[:MOST_LISTED])
    return found[0]


def quoted(items: Collection[object], most: int = 12) -> str:
    """For a message: the first few names."""
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(repr, islice(items, most))) + more
