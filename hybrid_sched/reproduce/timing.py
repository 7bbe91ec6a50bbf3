"""Gupta, Sexton and Tunc's Figure 3: the time to select, to select and run, and to run all 20."""

import statistics
import timeit
from collections.abc import Callable
from functools import partial

from pandas import DataFrame

from hybrid_sched.flowshop.generator import Suite, generate
from hybrid_sched.flowshop.heuristics import label
from hybrid_sched.flowshop.problem import FlowShopProblem
from hybrid_sched.nn import Selector

ROUNDS = 3


def timings(model: Selector, replicates: int) -> DataFrame:
    """Median microseconds a shop, by number of jobs. Each size's shops are one batch."""
    ways: dict[str, Callable[[list[FlowShopProblem]], object]] = {
        "select": model.select,
        "select and run": partial(_select_and_run, model),
        "run all 20": label,
    }
    rows = {}
    for jobs in Suite().jobs:
        shops = generate(replicates, jobs=jobs)
        rows[jobs] = {
            name: 1e6 * _median_seconds(partial(way, shops)) / len(shops)
            for name, way in ways.items()
        }
    return DataFrame(rows).T.rename_axis("jobs")


def _select_and_run(model: Selector, shops: list[FlowShopProblem]) -> None:
    names = model.select(shops)
    for picked in set(names):
        label([shop for shop, name in zip(shops, names, strict=True) if name == picked], [picked])


def _median_seconds(work: Callable[[], object]) -> float:
    return statistics.median(timeit.repeat(work, number=1, repeat=ROUNDS))
