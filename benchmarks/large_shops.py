"""The general search on generated plants of growing size, each in a process of its own.

Usage: python benchmarks/large_shops.py
"""

import statistics
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from timing import peak_gigabytes, seconds

import hybrid_sched as hs

SEED, STAGES, MACHINES, FAMILIES = 2027, 10, 5, 30
SHIFTS, DAY = 960, 1440
SECONDS = 10


def plant(jobs):
    """Every stage has unrelated machines, setups between families, and two shifts a day."""
    random = np.random.default_rng([SEED, jobs])
    span = 25 * jobs + 2 * DAY  # about the makespan
    days = np.arange(0, 3 * span, DAY)
    nights = np.stack([days + SHIFTS, days + DAY], axis=1)
    stages = [
        hs.Stage(
            random.integers(10, 100, (jobs, MACHINES)),
            setup=random.integers(10, 60, (FAMILIES, FAMILIES)) * (1 - np.eye(FAMILIES)),
            down=[nights] * MACHINES,
        )
        for _ in range(STAGES)
    ]
    due, family = random.integers(DAY, span // 2, jobs), random.integers(FAMILIES, size=jobs)
    return hs.Shop(stages, due=due, family=family)


def row(jobs):
    shop = plant(jobs)
    hs.solve(shop, iterations=1)  # loads the kernels
    passes = [seconds(lambda: hs.solve(shop, iterations=1)) for _ in range(5)]
    cells = [f"{jobs:,}", f"{statistics.median(passes):.3f} s"]
    cells.append(f"{seconds(lambda: hs.solve(shop)):.1f} s")
    for objective in ("makespan", "tardiness"):
        first = hs.solve(shop, objective=objective, iterations=1).objective
        last = hs.solve(shop, objective=objective, time_limit=SECONDS).objective
        cells.append(f"{last / first - 1:.0%}")
    return [*cells, f"{peak_gigabytes():.2f} GB"]


if __name__ == "__main__":
    hs.solve(plant(50), objective="tardiness", iterations=1)  # compiling takes memory too
    print("| Jobs | First schedule | The default | Makespan | Tardiness | Peak memory |")
    print("| --- " * 6 + "|")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for cells in pool.map(row, (500, 5000, 50_000)):
            print("|", " | ".join(cells), "|", flush=True)
