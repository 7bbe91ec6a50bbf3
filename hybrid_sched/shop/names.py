"""From the names in a pin or a schedule to the indices of jobs, stages and machines."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, Self

from hybrid_sched.errors import unknown
from hybrid_sched.io.headings import MOST_LISTED
from hybrid_sched.shop.stage import Stage


class Lookup:
    """A name's index. It also finds 7 as "7" and the reverse, since a CSV file loses the type."""

    def __init__(self, what: str, names: Sequence[Hashable]) -> None:
        self._what, self._names = what, names

    @classmethod
    def of_stages(cls, stages: Sequence[Stage]) -> Self:
        """By their numbers from 1, or by a name that only one of them has."""
        lookup = cls("stage", range(1, len(stages) + 1))
        names = [stage.name for stage in stages]
        unique = {name: at for at, name in enumerate(names) if name and names.count(name) == 1}
        lookup._by_text.update(unique)
        return lookup

    def __getitem__(self, name: Any) -> int:
        if (index := self.get(name)) is None:
            raise unknown(self._what, name, islice(self._by_text, MOST_LISTED))
        return index

    def get(self, name: Any) -> int | None:
        if isinstance(self._names, range) and isinstance(name, int) and name in self._names:
            return self._names.index(name)  # without a table, as there may be millions
        if isinstance(name, Hashable) and name in self._by_name:
            return self._by_name[name]
        return self._by_text.get(str(name))

    @cached_property
    def _by_name(self) -> dict[Hashable, int]:
        return {name: index for index, name in enumerate(self._names)}

    @cached_property
    def _by_text(self) -> dict[str, int]:
        return {str(name): index for index, name in enumerate(self._names)}
