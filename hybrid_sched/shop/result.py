"""A solved problem. Every schedule is checked, and its objectives are computed from its times."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from hybrid_sched.arrays import FLOAT_NOISE, Floats, Integers, noise
from hybrid_sched.io.files import PathLike
from hybrid_sched.shop.checker import Breach, Ends, Timetable, verify
from hybrid_sched.shop.model import Shop
from hybrid_sched.shop.objectives import score
from hybrid_sched.shop.timing import NONE, ShopTicks

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


class Problem(Protocol):
    """A `Shop`, or one of its special cases."""

    @property
    def jobs(self) -> Sequence[Hashable]: ...

    @property
    def default_objective(self) -> str: ...

    def as_shop(self) -> Shop: ...

    def __len__(self) -> int: ...


class ScheduleError(RuntimeError):
    """A method gave an infeasible schedule or a false bound. That is a bug in the method."""


class Milestone(NamedTuple):
    """The first objective's best value and bound, some seconds into a search."""

    seconds: float
    objective: float
    bound: float


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A feasible schedule, and a proved lower bound on the best possible objective.

    Attributes:
        problem: What was solved, as it was given.
        method: The name of what ran.
        objectives: The names of those that were asked for, the most important first.
        scores: Every objective's value, by name.
        bound: No schedule has less than this of the first objective.
        machine: Each operation's machine, from 0, or −1 if the job skips the stage: [stages, jobs].
        start: When its work begins, after any setup, or `nan`: [stages, jobs].
        end: When it ends, likewise.
        tardy: Which jobs end after their due date: [jobs].
        milestones: The rows of `history`.

    Example:
        >>> import hybrid_sched as hs
        >>> shop = hs.Shop([hs.Stage([4, 2, 6], machines=2), hs.Stage([3, 5, 1])], due=[9, 8, 7])
        >>> result = hs.solve(shop, objective="makespan")
        >>> result.scores["makespan"], list(result.schedule.columns)
        (11.0, ['job', 'stage', 'machine', 'start', 'end'])
    """

    problem: Problem
    method: str
    objectives: tuple[str, ...]
    scores: Mapping[str, float]
    bound: float
    machine: Integers
    start: Floats
    end: Floats
    tardy: NDArray[np.bool]
    milestones: tuple[Milestone, ...] = ()

    @property
    def objective(self) -> float:
        """The value of the first objective."""
        return self.scores[self.objectives[0]]

    @property
    def optimal(self) -> bool:
        """Whether the bound proves that no schedule is better by the first objective."""
        return bool(self.objective <= self.bound)

    @cached_property
    def operations(self) -> tuple[Integers, Integers]:
        """The stage, from 0, and the job of each operation, by stage, machine and start."""
        stage, job = at = np.nonzero(self.machine != NONE)
        order = np.lexsort((self.end[at], self.start[at], self.machine[at], stage))
        return stage[order], job[order]

    @cached_property
    def schedule(self) -> "DataFrame":
        """A row an operation, by stage, machine and start: job, stage, machine, start, end."""
        import pandas as pd

        return pd.DataFrame(self.columns())

    @cached_property
    def history(self) -> "DataFrame":
        """A row for each gain of the search: seconds, objective, bound. Other methods have none."""
        import pandas as pd

        return pd.DataFrame(list(self.milestones), columns=Milestone._fields, dtype=float)

    def columns(self) -> dict[str, Any]:
        """The columns of `schedule`, as lists and arrays, which need no pandas."""
        shop, (stage, job) = self.problem.as_shop(), self.operations
        places = zip(stage.tolist(), self.machine[stage, job].tolist(), strict=True)
        return {
            "job": [shop.jobs[index] for index in job.tolist()],
            "stage": stage + 1,
            "machine": [shop.stages[number].machines[index] for number, index in places],
            "start": self.start[stage, job],
            "end": self.end[stage, job],
        }

    def summary(self) -> str:
        """What was read, the late jobs, the machines' loads, and how far from optimal it can be."""
        from hybrid_sched.planning.report.summary import summary

        return summary(self)

    def plot(self, ax: "Axes | None" = None, colour: str = "late") -> "Axes":
        """Draw a Gantt chart, with setups, downtime and due dates.

        Args:
            ax: Where to draw it; by default in a new figure.
            colour: What the bars are coloured by: `late` or `family`.

        Returns:
            The axes with the chart.
        """
        from hybrid_sched.planning.report.chart import draw

        return draw(self, colour, ax)

    def save(self, path: PathLike, overwrite: bool = False, colour: str = "late") -> None:
        """Write the schedule or its chart, in the dates and names of the table that was read.

        Args:
            path: Its ending picks the format: .csv, .xlsx or .json; or .html, .png, .svg or .pdf.
            overwrite: Whether an existing file may be replaced. The input never is.
            colour: As for `plot`.

        Raises:
            InputError: If the file may not be written, or the format cannot hold the schedule.
        """
        from hybrid_sched.planning.report.files import save

        save(self, path, overwrite, colour)

    def __str__(self) -> str:
        proof = "optimal" if self.optimal else f"lower bound {self.bound:,.10g}"
        return f"{self.method}: objective {self.objective:,.10g}, {proof}"

    def __repr__(self) -> str:
        return f"<Result {self}>"


class Claims(NamedTuple):
    """What a method says of each of some problems, beside their timetable."""

    problems: Sequence[Problem]
    methods: Sequence[str]
    bounds: Sequence[float]
    per_unit: Sequence[int]  # the ticks in its unit of time
    finest: Sequence[float]  # the least term of its objective; see `noise`

    @classmethod
    def one(
        cls, problem: Problem, method: str, bound: float, per_unit: int, proved: bool = False
    ) -> "Claims":
        """A bound that is not `proved` optimal must reach the objective to the last digit."""
        return cls([problem], [method], [bound], [per_unit], [np.inf if proved else 0])


def checked_results(
    claims: Claims,
    objectives: tuple[str, ...],
    shop: ShopTicks,
    timetable: Timetable,
    own_machines: Integers | None = None,
) -> list[Result]:
    """Check a method's timetable for some problems that are laid end to end as one shop.

    Args:
        own_machines: The timetable's machines as each problem numbers them, if that differs.

    Raises:
        ScheduleError: If it breaks a rule, or a bound is above the objective.
    """
    try:
        ends = verify(shop, timetable)
    except Breach as breach:
        raise _failed(f"job {breach.job} at stage {breach.stage + 1}: {breach.rule}") from None
    if own_machines is not None:
        timetable = timetable._replace(machine=own_machines)
    return scored_results(claims, objectives, shop, timetable, ends)


def scored_results(
    claims: Claims,
    objectives: tuple[str, ...],
    shop: ShopTicks,
    timetable: Timetable,
    ends: Ends,
    slack: float = 0,
) -> list[Result]:
    """The results for a timetable that `verify` has passed."""
    sizes = np.array([len(problem.jobs) for problem in claims.problems])
    stops, per_unit = sizes.cumsum(), np.array(claims.per_unit, np.float64)
    firsts = stops - sizes
    tardy, scores = score(shop, ends, firsts, per_unit, slack)
    machine, units = timetable.machine, per_unit.repeat(sizes)
    start, end = timetable.start / units, ends.operations / units
    if not all(stage.visited_by_all for stage in shop.stages):
        skipped = ~np.stack([stage.visits for stage in shop.stages])
        machine, start[skipped], end[skipped] = np.where(skipped, NONE, machine), np.nan, np.nan
    results = []
    parts = map(slice, firsts.tolist(), stops.tolist(), strict=True)
    for problem, method, bound, _, finest, own_scores, own in zip(
        *claims, scores, parts, strict=True
    ):
        # The constructor of a frozen dataclass would take as long as the whole check.
        results.append(result := object.__new__(Result))
        vars(result).update(
            problem=problem,
            method=method,
            objectives=objectives,
            scores=own_scores,
            bound=met(bound, own_scores[objectives[0]], finest),
            machine=machine[:, own],
            start=start[:, own],
            end=end[:, own],
            tardy=tardy[own],
        )
    return results


def met(bound: float, objective: float, finest: float) -> float:
    """The bound; the objective itself where only rounding parts them."""
    if bound < objective * (1 - FLOAT_NOISE):
        return bound
    if bound > objective * (1 + FLOAT_NOISE):
        raise _failed("the bound is above the objective")
    return objective if objective - bound <= noise(objective, finest) else bound


def _failed(fault: str) -> ScheduleError:
    return ScheduleError(f"The schedule failed its check: {fault}. Please report this.")
