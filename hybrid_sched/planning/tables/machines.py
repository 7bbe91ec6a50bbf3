"""Which stages and machines a plant has, from `stages=`, `machines=` and the table of machines."""

from collections.abc import Hashable, Mapping, Sequence
from numbers import Real
from typing import Any

from hybrid_sched.errors import InputError, whole_number
from hybrid_sched.io.headings import folded, index_of, key, matches, quoted
from hybrid_sched.planning.settings import Settings, listed
from hybrid_sched.planning.tables.sheet import Sheet
from hybrid_sched.planning.tables.vocabulary import stage_number

MAX_MACHINES = 5_000
"""Limit on those of one stage."""

_LEAST_NAME = 100
"""In a flow shop's `machines=101,102`, numbers from this on are names and not counts."""

Machines = int | list[str]
"""A stage's number of machines, or their names."""


class Declared:
    """What the user has said of the plant, before it is matched with the table of jobs.

    Attributes:
        stages: Those of `stages=`, or else of the table of machines, in their order.
        by_stage: The machines that are given under a stage's name.
        loose: The items of a `machines=` that names no stage, or a table's that has none.
    """

    def __init__(self, kind: str, settings: Settings, sheet: Sheet | None) -> None:
        self.kind, self.by_stage, self.loose = kind, dict[str, Machines](), list[Any]()
        if sheet is not None:
            self._read(sheet)
        self.stages = list(self.by_stage)
        if settings.stages is not None:
            self.stages = list(map(str, listed(settings.stages)))
        given = settings.machines
        if isinstance(given, Mapping):
            for stage, value in given.items():
                if matches(stage, list(self.by_stage)):
                    raise InputError(
                        f"Both the table of machines and machines.{stage}= give these."
                    )
                self.by_stage[str(stage)] = _count_or_names(f"machines.{stage}", value)
        elif given is not None:
            if self.by_stage or self.loose:
                raise InputError(
                    "There is a table of machines. Drop machines=, or ignore=machines."
                )
            if not (loose := listed(given)):
                raise InputError("machines= needs a number or some names.")
            self.loose = loose

    @property
    def counted(self) -> bool:
        """Whether the `loose` items are all numbers."""
        return all(map(_is_number, self.loose))

    def of(self, stage: str) -> Machines | None:
        found = matches(stage, list(self.by_stage))
        return list(self.by_stage.values())[found[0]] if found else None

    def for_stages(self, stages: Sequence[str]) -> list[Machines | None]:
        """For each of the stages that the plant turns out to have; None where nothing is said."""
        given: list[Machines | None] = [None] * len(stages)
        for name, machines in self.by_stage.items():
            given[stage_index(name, stages)] = machines
        loose = self.loose
        if not loose:
            return given
        two_stages = self.kind == "flowshop" and len(stages) == 2
        if self.counted and len(loose) == len(stages):
            counts = [_count("machines", item) for item in loose]
            if not (two_stages and min(counts) >= _LEAST_NAME):
                return list(counts)
        if two_stages or len(stages) == 1:
            last = _count_or_names("machines", loose)
            return [1, last] if two_stages else [last]
        if self.counted and [_count("machines", item) for item in loose] == [1]:
            return [1] * len(stages)
        raise InputError(
            f"machines= needs a number for each of the stages {quoted(stages)}, as in "
            f"machines={','.join('2' * len(stages))}. For names, use machines.STAGE=A,B."
        )

    def _read(self, sheet: Sheet) -> None:
        column, of_stage = sheet.need("machine"), sheet.get("stage")
        stages = [""] * len(sheet) if of_stage is None else of_stage.texts()
        spelled, groups = dict[str, str](), dict[str, dict[str, str]]()
        for index, (name, stage) in enumerate(zip(column.texts(), stages, strict=True)):
            if not name or (of_stage is not None and not stage):
                raise column.error(index, "each row needs a machine and its stage.")
            group = groups.setdefault(spelled.setdefault(key(stage), stage), {})
            if folded(name) in group:
                raise column.error(index, f"{name!r} is listed twice. Give each machine one row.")
            group[folded(name)] = name
        self.by_stage = {stage: list(group.values()) for stage, group in groups.items() if stage}
        self.loose = list(groups.get("", {}).values())


def stage_index(name: object, stages: Sequence[str]) -> int:
    """By its name, or by its number from 1, as in `2` or `stage2`."""
    if not matches(name, stages):
        number = int(str(name)) if str(name).isdecimal() else stage_number(str(name))
        if number and number <= len(stages):
            return number - 1
    return index_of("stage", name, stages)


def with_names(
    stage: str, machines: Machines, needed: Sequence[str], welcome: Sequence[str]
) -> list[Hashable]:
    """A stage's machines. Where only their number is given, they are numbered from 0.

    But they take the names that the tables use for them: all those `needed`, and the `welcome`
    ones while some machine is left.
    """
    if not isinstance(machines, int):
        return list(machines)
    numbers = set(map(str, range(machines)))
    names = list({folded(name): name for name in reversed(needed)}.values())[::-1]
    if len(names) > machines:
        raise InputError(
            f"{stage!r} has {machines:,} machines, but the tables name {quoted(names)}."
        )
    names += [name for name in dict.fromkeys(welcome) if not matches(name, names)]
    names = names[:machines]
    new = iter(name for name in names if folded(name) not in numbers)
    in_use = set(map(folded, names))
    return [number if str(number) in in_use else next(new, number) for number in range(machines)]


def _count_or_names(what: str, value: Any) -> Machines:
    items = listed(value)
    if len(items) == 1 and _is_number(items[0]):
        return _count(what, items[0])
    names = list(map(str, items))
    whole_number(f"The number of {what}", len(names), most=MAX_MACHINES)
    if len(set(names)) < len(names):
        raise InputError(f"{what}= has a name more than once; make each one unique.")
    return names


def _count(what: str, value: Any) -> int:
    return whole_number(what, float(value) if isinstance(value, str) else value, most=MAX_MACHINES)


def _is_number(item: Any) -> bool:
    return isinstance(item, Real) or str(item).lstrip("-").replace(".", "", 1).isdecimal()
