"""ASlib's ARFF files, in which each row begins with an instance and a repetition."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import arff

from hybrid_sched.errors import InputError
from hybrid_sched.io.cells import as_text


class Arff(NamedTuple):
    names: list[str]  # of all the attributes
    rows: dict[str, list[list[Any]]]  # by instance

    @classmethod
    def read(cls, path: Path) -> Self:
        text = path.read_text("utf-8-sig")
        title = "" if "@relation" in text.lower() else "@relation untitled\n"  # the parser needs it
        try:
            table = arff.loads(title + text)
        except arff.ArffException as error:
            raise InputError(f"{path}: {error}") from None
        rows = defaultdict(list)
        for row in table["data"]:
            rows[as_text(row[0])].append(row)
        return cls([name for name, _ in table["attributes"]], dict(rows))

    def column(self, name: str) -> int | None:
        """Where the attribute of that name stands, in any case."""
        lowered = [each.lower() for each in self.names]
        if name in self.names:
            return self.names.index(name)
        return lowered.index(name.lower()) if name.lower() in lowered else None

    def cells(self, instance: str, column: int) -> list[Any]:
        """Those of its repetitions that are not missing."""
        found = (row[column] for row in self.rows.get(instance, ()))
        return [cell for cell in found if cell not in (None, "NA")]


def mean(cells: Sequence[Any], otherwise: float = math.nan) -> float:
    """Exact if all are equal, as a deterministic feature's repetitions are."""
    if not cells:
        return otherwise
    return float(cells[0]) if len(set(cells)) == 1 else sum(map(float, cells)) / len(cells)


def commonest(cells: Sequence[Any]) -> str:
    return as_text(Counter(cells).most_common(1)[0][0]) if cells else ""
