"""The general hybrid flow shop."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from hybrid_sched.arrays import (
    MAX_TIME,
    Floats,
    Integers,
    as_floats,
    as_names,
    check_order,
    row_labels,
    set_fields,
)
from hybrid_sched.errors import InputError, whole_number
from hybrid_sched.shop.checker import Breach
from hybrid_sched.shop.feasibility import check_possible
from hybrid_sched.shop.names import Lookup
from hybrid_sched.shop.pins import Pin, as_pins
from hybrid_sched.shop.stage import Stage
from hybrid_sched.shop.timing import NONE, ShopTicks, to_ticks

if TYPE_CHECKING:
    from hybrid_sched.planning.source import Source

MAX_STAGES, MAX_OPERATIONS = 1000, 100_000_000
"""Limits on the stages, and on jobs × stages."""


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Shop:
    """Jobs that pass the stages in order, and use one machine at each stage that they visit.

    Args:
        stages: The stages, each with a time for every job.
        due: Each job's due date. With `inf` or None, a job is never late.
        release: The time before which no operation of each job starts.
        weight: What each job counts for in `tardy_jobs`, `tardiness` and `flow_time`.
        family: Each job's row and column in the setup tables. By default, job j is family j.
        pinned: Operations as `(job, stage, machine, start)`, with stages from 1 or by name. A start
            of None fixes only the machine. Rows of a result's `schedule` will do.
        jobs: Their names. By default they are numbered from 0.

    Attributes:
        source: The units, dates and extra columns of the table that it was read from, if any.

    Raises:
        InputError: If a value is out of range, or no schedule can exist. It names the job, stage
            and machine at fault.

    Example:
        >>> import hybrid_sched as hs
        >>> shop = hs.Shop([hs.Stage([4, 2, 6], machines=2), hs.Stage([3, 5, 1])], due=[9, 8, 7])
        >>> len(shop), shop.default_objective
        (3, 'tardiness')
    """

    stages: tuple[Stage, ...]
    due: Floats | None
    release: Floats | None
    weight: Floats | None
    family: Integers | None
    pinned: tuple[Pin, ...]
    jobs: Sequence[Hashable]
    source: "Source | None" = field(default=None, init=False)

    def __init__(
        self,
        stages: Iterable[Stage],
        due: ArrayLike | None = None,
        release: ArrayLike | None = None,
        weight: ArrayLike | None = None,
        family: ArrayLike | None = None,
        pinned: Iterable[Sequence[Any]] | None = None,
        jobs: Iterable[Hashable] | None = None,
    ) -> None:
        listed = _checked_stages(stages)
        set_fields(self, stages=listed, jobs=as_names("jobs", jobs, len(listed[0].times)))
        labelled = {self.stage_title(at): stage.job_labels for at, stage in enumerate(listed)}
        columns = {"due": due, "release": release, "weight": weight, "family": family}
        labelled |= {name: row_labels(values) for name, values in columns.items()}
        _check_one_order({"jobs": None if jobs is None else self.jobs} | labelled)
        set_fields(
            self,
            due=self._per_job("due", due),
            release=self._per_job("release", release),
            weight=self._per_job("weight", weight),
            family=self._families(family),
            pinned=as_pins(pinned, self.jobs, listed),
        )
        self._check_routes()
        if self.pinned or any(stage.down for stage in listed):
            try:
                check_possible(self.ticks)
            except Breach as breach:
                raise InputError(f"No schedule is possible. {self.explain(breach)}") from None

    @classmethod
    def read(
        cls, source: Any, format: str | None = None, index: int | None = None, **settings: Any
    ) -> "Shop":
        """The shop in a plant's tables, in JSON lines, or in a published benchmark format.

        Args:
            source: A workbook, a CSV file or a folder of them; a DataFrame, or a dict of them by
                the tables' names; or a file whose name ends in `.jsonl`.
            format: The name of a benchmark format; see `load_shops`.
            index: Which shop to take, from 0, if such a file has several.
            settings: `machines`, `start`, `calendar`, `previous` and the others of `hybrid-sched
                solve`. Those with a dot there are dicts here.

        Returns:
            The shop, which remembers the tables' dates and names for its results.

        Raises:
            InputError: If the source cannot be read, or could be read in more than one way. It then
                lists all that is open, with the settings to add.
        """
        from hybrid_sched.planning.shop_files import read_shop

        return read_shop(source, format, index, settings)

    @property
    def default_objective(self) -> str:
        """`tardiness` if some job has a due date, and otherwise `makespan`."""
        return "makespan" if self.due is None or np.isinf(self.due).all() else "tardiness"

    @cached_property
    def ticks(self) -> ShopTicks:
        """All its times as whole numbers, as the checker and the searches take them."""
        return self.ticks_holding()

    def ticks_holding(self, *moments: Floats) -> ShopTicks:
        """Its `ticks`, made finer where that is needed.

        Args:
            moments: Arrays of further times that they should hold.

        Returns:
            All its times as whole numbers.
        """
        jobs, pins = Lookup("job", self.jobs), []
        machines = [Lookup("machine", stage.machines) for stage in self.stages]
        for job, stage, machine, start in self.pinned:
            pins.append((jobs[job], stage - 1, machines[stage - 1][machine], start))
        parts = self.stages, self.due, self.release, self.weight, self.family
        return to_ticks(*parts, pins, moments)

    def as_shop(self) -> Self:
        """Itself. Every kind of problem has this method."""
        return self

    def stage_title(self, stage: int) -> str:
        """The `stage` at that index, as messages name it: stage 2 ('sew')."""
        name = self.stages[stage].name
        return f"stage {stage + 1}" + ("" if name is None else f" ({name!r})")

    def explain(self, breach: Breach) -> str:
        """A `breach` of the rules, in the names of this shop."""
        place, machines = self.stage_title(breach.stage), self.stages[breach.stage].machines
        if 0 <= breach.machine < len(machines):
            place += f", machine {machines[breach.machine]!r}"
        rule = breach.rule if breach.other < 0 else f"{breach.rule} job {self.jobs[breach.other]!r}"
        return f"Job {self.jobs[breach.job]!r} at {place}: {rule}."

    def __len__(self) -> int:
        return len(self.jobs)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Shop) and _same(self, other)

    def __hash__(self) -> int:
        return hash((len(self), len(self.stages), self.pinned))

    def __repr__(self) -> str:
        return f"Shop({len(self)} jobs, machines={[len(each.machines) for each in self.stages]})"

    def _per_job(self, what: str, values: Any) -> Floats | None:
        if values is None:
            return None
        numbers = as_floats(what, values)
        if len(numbers) != len(self):
            raise InputError(f"{what} has {len(numbers):,} values for {len(self):,} jobs.")
        if what == "due" and np.isnan(numbers).any():
            numbers = as_floats(what, np.where(np.isnan(numbers), np.inf, numbers))
        return check_per_job(what, numbers, self.jobs)

    def _families(self, family: Any) -> Integers | None:
        numbers = self._per_job("family", family)
        if numbers is not None and (broken := numbers != np.rint(numbers)).any():
            job = self.jobs[broken.argmax()]
            raise InputError(f"The family of job {job!r} must be a whole number, from 0.")
        families = np.arange(len(self)) if numbers is None else numbers.astype(np.int64)
        for number, stage in enumerate(self.stages):
            if stage.setup is None:
                continue
            size = stage.setup.shape[-1]
            if (outside := (families >= size) & ~np.isnan(stage.table[:, 0])).any():
                job = int(outside.argmax())
                raise InputError(
                    f"Job {self.jobs[job]!r} has the family {families[job]}, but the setup table "
                    f"of {self.stage_title(number)} has only {size:,} families, from 0."
                )
        families.flags.writeable = False
        return None if numbers is None else families

    def _check_routes(self) -> None:
        """Each job must visit a stage, and have a machine at each one that it visits."""
        visits = np.zeros(len(self), dtype=bool)
        for number, stage in enumerate(self.stages):
            skips, allowed = np.isnan(stage.table), np.isfinite(stage.table).any(axis=1)
            if (mixed := skips.any(axis=1) & ~skips.all(axis=1)).any():
                job = int(mixed.argmax())
                rule = "it has no time. Use inf where a job cannot run, or nan on every machine"
                raise InputError(self.explain(Breach(number, job, int(skips[job].argmax()), rule)))
            if (stranded := ~allowed & ~skips[:, 0]).any():
                names = ", ".join(map(repr, stage.machines[:5]))
                if len(stage.machines) > 5:
                    names += ", ..."
                rule = f"no machine can do it ({names}). Give it a time, or nan to skip the stage"
                raise InputError(self.explain(Breach(number, int(stranded.argmax()), NONE, rule)))
            visits |= allowed
        if not visits.all():
            name = self.jobs[int(visits.argmin())]
            raise InputError(f"Job {name!r} skips every stage. Give it a time, or leave it out.")


def check_per_job(what: str, values: Floats, jobs: Sequence[Hashable]) -> Floats:
    """`values`, if each is from 0 to `MAX_TIME`. A due date may also be negative, or inf."""
    least, never = (-MAX_TIME, ", or inf for never late") if what == "due" else (0, "")
    valid = (values >= least) & (values <= MAX_TIME)
    if never:
        valid |= values == np.inf
    if not valid.all():
        job = int(valid.argmin())
        raise InputError(
            f"Job {jobs[job]!r} has {what} = {values[job]:g}; "
            f"it must be a number from {least:g} to {MAX_TIME:g}{never}."
        )
    return values


def _checked_stages(stages: Any) -> tuple[Stage, ...]:
    listed = tuple(stages) if isinstance(stages, Iterable) else (stages,)
    if not all(isinstance(stage, Stage) for stage in listed):
        raise InputError("stages must be a list of Stage, as in Shop([Stage([4, 2, 6])]).")
    whole_number("The number of stages", len(listed), most=MAX_STAGES)
    counts = [len(stage.times) for stage in listed]
    if len(set(counts)) > 1:
        raise InputError(f"Each stage needs a time for every job, but they have {counts} times.")
    if not counts[0]:
        raise InputError("A shop needs at least one job.")
    whole_number("Jobs × stages", sum(counts), most=MAX_OPERATIONS)
    return listed


def _check_one_order(labelled: dict[str, Any]) -> None:
    """The jobs' names, and the indexes of any Series or DataFrames, must agree on the order."""
    given = [(what, labels) for what, labels in labelled.items() if labels is not None]
    for what, labels in given:
        for other, reference in given[:2]:  # the names, if there are any, and the first index
            check_order(what, labels, other, reference)


def _same(one: Any, other: Any) -> bool:
    """Equality of shops and their parts, where two skipped operations are equal."""
    if isinstance(one, Shop | Stage):
        names = [each.name for each in fields(one) if each.init]
        return all(_same(getattr(one, name), getattr(other, name)) for name in names)
    if isinstance(one, np.ndarray) or isinstance(other, np.ndarray):
        return type(one) is type(other) and np.array_equal(one, other, equal_nan=True)
    if isinstance(one, tuple | range) and isinstance(other, tuple | range):
        return len(one) == len(other) and all(map(_same, one, other, strict=True))
    return bool(one == other)
