"""A solved problem. Every schedule is checked, and its objective recomputed from its times."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from hybrid_sched.arrays import FLOAT_NOISE, Floats, Integers, least_positive, noise
from hybrid_sched.assignment.problem import AssignmentProblem
from hybrid_sched.flowshop.problem import FlowShopProblem
from hybrid_sched.io.files import PathLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


class ScheduleError(RuntimeError):
    """A method gave an infeasible schedule or a false bound. That is a bug in the method."""


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A feasible schedule, and a proved lower bound on the best possible objective."""

    problem: FlowShopProblem | AssignmentProblem
    method: str
    objective: float
    bound: float
    machine: Integers  # [stages, jobs]
    start: Floats  # [stages, jobs]
    end: Floats  # [stages, jobs]
    tardy: NDArray[np.bool]  # [jobs]
    measure: str = "tardy"  # what the objective is; for an assignment, makespan or balance

    @classmethod
    def of_flow_shop(
        cls, shop: FlowShopProblem, method: str, machine: Integers, start: Integers, bound: float
    ) -> Self:
        """From each job's second-stage `machine` [jobs] and `start` [2, jobs] in ticks."""
        return cls.of_flow_shops([shop], [method], machine, start, [bound])[0]

    @classmethod
    def of_flow_shops(
        cls,
        shops: Sequence[FlowShopProblem],
        methods: Sequence[str],
        machine: Integers,
        start: Integers,
        bounds: Sequence[float],
    ) -> list[Self]:
        """Many at once, with the shops' jobs laid end to end."""
        ticks = np.concatenate([shop.ticks for shop in shops], axis=1)
        sizes = np.array([len(shop.jobs) for shop in shops])
        end, firsts = start + ticks[:2], sizes.cumsum() - sizes
        highest, used = np.maximum.reduceat(machine, firsts), np.stack([0 * machine, machine])
        known = machine.min() >= 0 and (highest < [shop.machines for shop in shops]).all()
        _require(known, "an unknown machine is used")
        _require(start.min() >= 0, "a job starts before time 0")
        _require((start[1] >= end[0]).all(), "a job starts stage 2 before it ends stage 1")
        lowest = ((highest + 1).cumsum() - highest - 1).repeat(sizes)  # apart from other shops'
        _require_no_overlap(lowest, start[0], end[0])
        _require_no_overlap(lowest + machine, start[1], end[1])
        tardy, scale = end[1] > ticks[2], np.repeat([float(shop.scale) for shop in shops], sizes)
        counts = np.add.reduceat(tardy, firsts, dtype=np.int64).tolist()
        starts, ends, results = start / scale, end / scale, []
        for shop, method, bound, first, count in zip(
            shops, methods, bounds, firsts.tolist(), counts, strict=True
        ):
            own = slice(first, first + len(shop.jobs))
            value, finest = count, 1.0
            if shop.weight is not None:
                value, finest = math.fsum(shop.weight[tardy[own]]), least_positive(shop.weight)
            times = used[:, own], starts[:, own], ends[:, own]
            proved = _met(bound, value, finest)
            results.append(cls(shop, method, value, proved, *times, tardy[own]))
        return results

    @classmethod
    def of_assignment(
        cls,
        problem: AssignmentProblem,
        method: str,
        objective: str,
        machine: Integers,
        bound: float,
    ) -> Self:
        """From each job's `machine` [jobs]. A machine runs its jobs in input order, unbroken.

        The `bound` is that of `problem.from_zero`.
        """
        count, machines = problem.times.shape
        _require(machine.shape == (count,), "a job has no machine")
        _require(machine.min() >= 0 and machine.max() < machines, "an unknown machine is used")
        work = problem.times[np.arange(count), machine]
        _require(np.isfinite(work).all(), "a job is on a machine that cannot run it")
        start, loads = np.empty(count), problem.from_zero.busy_until.tolist()
        for job, (where, time) in enumerate(zip(machine.tolist(), work.tolist(), strict=True)):
            start[job] = loads[where]
            loads[where] += time
        first, value = problem.first_free, problem.from_zero.cost(machine, objective)
        origin = first if objective == "makespan" else 0
        starts, ends = (np.where(work > 0, first + each, 0)[None] for each in (start, start + work))
        bound = origin + _met(bound, value, problem.finest(objective))
        tardy = np.zeros(count, dtype=bool)
        times = machine[None], starts, ends
        return cls(problem, method, origin + value, bound, *times, tardy, objective)

    @property
    def optimal(self) -> bool:
        """Whether the bound proves that no schedule is better."""
        return bool(self.objective <= self.bound)

    @cached_property
    def operations(self) -> tuple[Integers, Integers]:
        """The stage, from 0, and the job of each operation, by stage, machine and start."""
        stage, job = np.indices(self.start.shape).reshape(2, -1)
        order = np.lexsort((self.end.ravel(), self.start.ravel(), self.machine.ravel(), stage))
        return stage[order], job[order]

    @cached_property
    def schedule(self) -> "DataFrame":
        """A row an operation, by stage, machine and start: job, stage, machine, start, end."""
        import pandas as pd

        machines, (stage, job) = self.problem.machines, self.operations
        names: Sequence[Hashable] = range(machines) if isinstance(machines, int) else machines
        columns = {
            "job": [self.problem.jobs[index] for index in job.tolist()],
            "stage": stage + 1,
            "machine": [names[index] for index in self.machine[stage, job].tolist()],
        }
        return pd.DataFrame(
            columns | {"start": self.start[stage, job], "end": self.end[stage, job]}
        )

    def summary(self) -> str:
        """What was read, the late jobs, the machines' loads, and how far from optimal it can be."""
        from hybrid_sched.planning.summary import summary

        return summary(self)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """A Gantt chart, with tardy jobs marked."""
        from hybrid_sched.planning.handout import chart

        return chart(self, ax)

    def save(self, path: PathLike, overwrite: bool = False) -> None:
        """Write the schedule (.csv, .xlsx, .json) or its chart (.png, .svg, .pdf).

        A problem that was read from a table gives it that table's dates and extra columns.
        """
        from hybrid_sched.planning.handout import save

        save(self, path, overwrite)

    def __str__(self) -> str:
        proof = "optimal" if self.optimal else f"lower bound {self.bound:,.10g}"
        return f"{self.method}: objective {self.objective:,.10g}, {proof}"

    def __repr__(self) -> str:
        return f"<Result {self}>"


def _require(holds: Any, fault: str) -> None:
    if not holds:
        raise ScheduleError(f"The schedule failed its check: {fault}. Please report this.")


def _require_no_overlap(machine: Integers, start: Integers, end: Integers) -> None:
    span = 2 * int(end.max()) + 2
    if span * (int(machine.max()) + 1) < 2**63:  # one key sorts several times faster than three
        order = np.argsort(machine * span + 2 * start + (end > start))
    else:
        order = np.lexsort((end, start, machine))
    apart = (np.diff(machine[order]) != 0) | (start[order[1:]] >= end[order[:-1]])
    _require(apart.all(), "two jobs overlap on a machine")


def _met(bound: float, objective: float, finest: float) -> float:
    """The bound; the objective itself where only rounding parts them."""
    _require(bound <= objective * (1 + FLOAT_NOISE), "the bound is above the objective")
    return objective if objective - bound <= noise(objective, finest) else bound
