"""A table, and what each of its columns is used as."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from hybrid_sched.errors import InputError, Question
from hybrid_sched.io.column import Column
from hybrid_sched.io.headings import key, matches, quoted
from hybrid_sched.io.table import Table
from hybrid_sched.planning.settings import Settings, joined, listed
from hybrid_sched.planning.tables.vocabulary import OF_SHEETS, label
from hybrid_sched.planning.time.heading_units import heading_name


class Sheet:
    """Roles are given one by one, and a column that has one is no longer `free`.

    Attributes:
        name: Which of a plant's tables it is, such as `machines`.
        uses: What each column that plays a part is used as, in words.
    """

    def __init__(self, name: str, table: Table, settings: Settings) -> None:
        self.name, self.table, self._chosen = name, table, settings.columns
        self.columns = [Column(table, index) for index in range(len(table.names))]
        self.uses: dict[Column, str] = {}
        self._roles: dict[str, list[Column]] = {}
        self._ignored = {column for name in listed(settings.ignore) for column in self.called(name)}

    def __len__(self) -> int:
        return len(self.table)

    @property
    def free(self) -> list[Column]:
        """The columns that have no use so far, and that the user has not said to ignore."""
        taken = self._ignored | self.uses.keys()
        return [column for column in self.columns if column not in taken]

    def called(self, name: object) -> list[Column]:
        """The columns that a user may mean by that name."""
        found = matches(name, self.table.names)
        found = found or matches(name, self.table.names, lambda text: key(heading_name(str(text))))
        return [self.columns[index] for index in found]

    def named(self, name: object, setting: str) -> Column:
        """The one column of that name, or an error."""
        found = self.called(name)
        return found[0] if len(found) == 1 else self.columns[self.table.named(name, setting)]

    def labelled(self, labels: Sequence[str]) -> list[Column]:
        """The free columns that have something under one of those labels, the likeliest first."""
        found = [column for column in self.free if label(column.heading) in labels]
        filled = [column for column in found if column.filled]
        return sorted(filled, key=lambda column: labels.index(label(column.heading)))

    def use(self, column: Column, role: str, words: str | None = None) -> Column:
        self._roles.setdefault(role, []).append(column)
        self.uses[column] = words or role
        return column

    def drop(self, role: str) -> None:
        """That role's column turns out to play no part."""
        for column in self._roles.pop(role, []):
            del self.uses[column]
            self._ignored.add(column)

    def all(self, role: str) -> list[Column]:
        return self._roles.get(role, [])

    def get(self, role: str) -> Column | None:
        return next(iter(self.all(role)), None)

    def need(self, role: str) -> Column:
        if (column := self.get(role)) is None:
            headings = quoted([name for name in self.table.names if name], 30)
            beside = self.name in OF_SHEETS
            advice = (
                f"To go without it, set ignore={self.name}" if beside else f"See columns.{role}="
            )
            raise InputError(
                f"{self.table.place}, row {self.table.header_row}: the table of {self.name} needs "
                f"a filled column {role!r}, but has {headings}. {advice}."
            )
        return column

    def is_settled(self, role: str) -> bool:
        """Whether that role has its column, or the user has said that it has none."""
        return role in self._roles or (role in self._chosen and not self._chosen[role])

    def find(self, role: str, labels: Sequence[str], unless: Collection[Column] = ()) -> None:
        """Give the role to the one column with such a label. With several, ask."""
        found = [column for column in self.labelled(labels) if column not in unless]
        if role in self._chosen and not self._chosen[role]:
            self._ignored.update(found)
        if self.is_settled(role) or not found:
            return
        # A table often has an order's number and its name, or a work centre and its operation.
        if len(found) > 1 and role not in ("job", "stage", "step"):
            raise self._which(role, found)
        self.use(found[0], role)

    def _which(self, role: str, found: Sequence[Column]) -> InputError:
        first, second = found[:2]
        doubt = f"this or {first.heading!r} could be {role}."
        if first.heading == second.heading or self.name in OF_SHEETS:
            return second.error(None, f"{doubt} Rename one.")
        others = joined(column.heading for column in found[1:])
        return second.question(
            None,
            f"{doubt} Choose with columns.{role}=.",
            {f"columns.{role}": first.heading, "ignore": others},
        )


@contextmanager
def dispensable(column: Column) -> Iterator[None]:
    """Its role may have come from its heading alone, so a mistake in it says how to do without."""
    try:
        yield
    except Question:
        raise
    except InputError as error:
        advice = f"If {column.heading!r} means something else, name it in ignore=."
        raise InputError(f"{error} {advice}") from None
