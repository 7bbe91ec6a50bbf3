"""Random flow shops, as in §3.1 of Gupta, Sexton and Tunc."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from hybrid_sched.arrays import Integers
from hybrid_sched.errors import InputError, choice, real_number, seed_number, whole_number
from hybrid_sched.flowshop.problem import FlowShopProblem

CLASSES = ("non_dominant", "dominant")
MAX_GENERATED_JOBS = 100_000_000
"""Limit on the jobs of one call, which take 48 bytes each."""

_MAX_DRAWS = 1000


@dataclass(frozen=True)
class Suite:
    """A grid of instance settings. The defaults are the paper's 600 cells.

    Attributes:
        jobs: Numbers of jobs.
        machines: Numbers of second-stage machines.
        classes: In the `dominant` class, first-stage times are divided by the number of machines.
        due_from: The paper's λ. Due dates start at this share of the estimated makespan.
        due_to: The paper's ω. They end at this share; every pair with λ < ω is used.
        stage1: Least and greatest first-stage time.
        stage2: Least and greatest second-stage time.
    """

    jobs: tuple[int, ...] = tuple(range(10, 101, 10))
    machines: tuple[int, ...] = (2, 3, 5)
    classes: tuple[str, ...] = CLASSES
    due_from: tuple[float, ...] = (0.2, 0.4, 0.6, 0.8)
    due_to: tuple[float, ...] = (0.4, 0.6, 0.8, 1.0)
    stage1: tuple[int, int] = (1, 100)
    stage2: tuple[int, int] = (1, 100)

    def __post_init__(self) -> None:
        for name, given in vars(self).items():
            several = isinstance(given, Iterable) and not isinstance(given, str)
            values = tuple(_checked(name, value) for value in (given if several else [given]))
            if not values:
                raise InputError(f"{name} needs at least one value.")
            if name.startswith("stage") and (len(values) != 2 or values[0] > values[1]):
                raise InputError(f"{name} must be [least, greatest], not {list(values)}.")
            object.__setattr__(self, name, values)
        if not self.windows:
            raise InputError("No due_to is greater than a due_from, so no due date can be drawn.")

    @property
    def windows(self) -> list[tuple[float, float]]:
        """The (λ, ω) pairs."""
        return [(low, high) for low, high in product(self.due_from, self.due_to) if low < high]

    @property
    def cells(self) -> int:
        return len(self.classes) * len(self.jobs) * len(self.machines) * len(self.windows)

    def check_size(self, replicates: int) -> None:
        """Refuse a number of replicates that would not fit in memory."""
        total = (
            whole_number("replicates", replicates) * self.cells // len(self.jobs) * sum(self.jobs)
        )
        if total > MAX_GENERATED_JOBS:
            raise InputError(
                f"That suite has {total:,} jobs in all; the limit is {MAX_GENERATED_JOBS:,}. "
                "Use fewer replicates, or write a dataset with hybrid-sched generate."
            )

    def draw(self, replicates: int, random: np.random.Generator) -> list[FlowShopProblem]:
        """Instances by class, then jobs, machines, due-date window and replicate."""
        self.check_size(replicates)
        cells = list(product(self.machines, self.windows))
        machines = np.repeat([count for count, _ in cells], int(replicates))
        windows = np.repeat([window for _, window in cells], int(replicates), axis=0)
        shops = []
        for kind, jobs in product(self.classes, self.jobs):
            ticks = np.empty((len(machines), 3, jobs), dtype=np.int64)
            pending = np.arange(len(machines))
            for _ in range(_MAX_DRAWS):
                drawn = self._times(kind, jobs, machines[pending], windows[pending], random)
                ticks[pending] = drawn
                pending = pending[(drawn[:, 2] < drawn[:, 0] + drawn[:, 1]).all(axis=1)]
                if not len(pending):
                    break
            else:
                low, high = windows[pending[0]]
                raise InputError(
                    f"With jobs={jobs}, due_from={low} and due_to={high}, no job can be on time. "
                    "Use more jobs or later due dates."
                )
            shops += FlowShopProblem.from_ticks(ticks, machines)
        return shops

    def _times(
        self, kind: str, jobs: int, machines: Integers, windows: Any, random: np.random.Generator
    ) -> Integers:
        """One draw of stage1, stage2 and due for each shop: [shops, 3, jobs]."""
        shape, m = (len(machines), jobs), machines[:, None]
        least, greatest = self.stage1
        top = np.maximum(greatest // m, least) if kind == "dominant" else greatest
        a = random.integers(least, top, shape, endpoint=True)
        b = random.integers(*self.stage2, shape, endpoint=True)
        first, second = a.sum(axis=1, keepdims=True), b.sum(axis=1, keepdims=True) / m
        makespan = estimated_makespan(first, second, jobs)
        earliest = np.ceil(makespan * windows[:, :1]).astype(np.int64)
        latest = np.maximum(np.floor(makespan * windows[:, 1:]).astype(np.int64), earliest)
        return np.stack([a, b, random.integers(earliest, latest, shape, endpoint=True)], axis=1)


def generate(replicates: int = 10, seed: int = 0, **settings: Any) -> list[FlowShopProblem]:
    """Draw flow shops on a grid of settings; by default the paper's 6,000.

    Args:
        replicates: Shops for each cell of the grid.
        seed: It decides the shops.
        settings: The fields of `Suite`, each one value or several: `generate(jobs=[20, 50])`.

    Returns:
        The shops, by class, jobs, machines, due-date window and replicate.

    Raises:
        InputError: If a setting is unknown or out of range, or there would be too many jobs.

    Example:
        >>> import hybrid_sched as hs
        >>> shops = hs.generate(replicates=1, jobs=20, machines=3)
        >>> len(shops), shops[0]
        (20, FlowShopProblem(20 jobs, machines=3))
    """
    for name in settings:
        choice("generator setting", name, Suite.__dataclass_fields__)
    return Suite(**settings).draw(replicates, np.random.default_rng(seed_number("seed", seed)))


def estimated_makespan(first: Any, second: Any, jobs: Any) -> Any:
    """Eq. 6, from each stage's work for one of its machines."""
    return (first + second + (jobs - 1) * np.maximum(first, second)) / jobs


def _checked(name: str, value: object) -> Any:
    if name == "classes":
        return choice("class", value, CLASSES)
    if name.startswith("due"):
        return real_number(name, value, most=100)
    return whole_number(name, value, least=0 if name.startswith("stage") else 1, most=10**6)
