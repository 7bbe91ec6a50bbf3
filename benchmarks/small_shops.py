"""How long the proof takes on shops of nine operations, once the search is loaded.

Usage: python benchmarks/small_shops.py [SHOPS_OF_EACH_SHAPE] [SEED]
"""

import sys
import time
from itertools import product

import numpy as np

import hybrid_sched as hs

SHAPES = {"9 jobs, 1 stage": [9], "8 jobs, 1 with a second stage": [8, 1], "6 + 3": [6, 3]}
SHAPES |= {
    "5 + 4": [5, 4],
    "3 + 6": [3, 6],
    "3 jobs, 3 stages": [3, 3, 3],
    "1 job, 9 stages": [1] * 9,
}
MACHINES = (1, 2, 3, 5, 10, 30)


def hard_shop(visitors, machines, random):
    """Tight due dates, long setups for each pair of jobs, and machines that differ little."""
    jobs, stages = max(visitors), []
    for count in visitors:
        times = random.integers(1, 100, (jobs, 1)) + random.integers(0, 20, (jobs, machines)) * 1.0
        times[count:] = np.nan
        begins = random.integers(0, 300, (machines, 3, 1))
        features = {
            "setup": random.integers(0, 60, (machines, jobs, jobs)),
            "set_up_for": random.integers(jobs, size=machines),
            "down": begins + np.array([0, 25]),
            "busy_until": random.integers(0, 40, machines),
        }
        chosen = {name: value for name, value in features.items() if random.random() < 0.6}
        identical = random.random() < 0.3
        stages.append(hs.Stage(times[:, 0] if identical else times, machines, **chosen))
    due = random.integers(30, 80 + 50 * 9 // machines, jobs)
    release = random.integers(0, 100, jobs) * (random.random() < 0.5)
    return hs.Shop(stages, due, release, weight=random.integers(1, 10, jobs))


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 10
    random = np.random.default_rng(int(sys.argv[2]) if sys.argv[2:] else 2027)
    for objective in hs.OBJECTIVES:
        for visitors in ([9], [5, 4]):
            hs.solve(hs.Shop([hs.Stage([1, 2])] * len(visitors), due=[0, 0]), objective=objective)
    print("| Operations at each stage | Solves | Proved | Median | Longest |")
    print("| --- " * 5 + "|")
    for title, visitors in SHAPES.items():
        took, proved = [], 0
        for machines, _ in product(MACHINES, range(count)):
            shop = hard_shop(visitors, machines, random)
            for objective in hs.OBJECTIVES:
                start = time.perf_counter()
                proved += hs.solve(shop, objective=objective, time_limit=10).optimal
                took.append(time.perf_counter() - start)
        cells = title, len(took), proved, f"{np.median(took):.3f} s", f"{max(took):.3f} s"
        print("|", " | ".join(map(str, cells)), "|", flush=True)
