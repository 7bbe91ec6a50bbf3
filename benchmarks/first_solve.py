"""How long a first solve compiles, and what the default takes afterwards, each in a new process.

Usage: python benchmarks/first_solve.py
"""

import os
import statistics
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from timing import seconds

import hybrid_sched as hs

SEED = 2027
PROBLEMS = {
    "Flow shop, 1,000 jobs": lambda: hs.generate(1, SEED, jobs=1000, machines=3)[0],
    "Flow shop, 4 jobs": lambda: hs.FlowShopProblem([4, 2, 6, 1], [9, 5, 3, 2], [9, 8, 7, 6], 2),
    "Assignment, 512 × 16": lambda: hs.generate_assignments(1, 512, 16, seed=SEED)[0],
    "Identical machines, 100 jobs": lambda: hs.generate_shops("identical", 1, 100, 10, 3, SEED)[0],
    "Unrelated machines, 20 jobs": lambda: hs.generate_shops("ffsp", 1, 20, seed=SEED)[0],
    "Unrelated machines, 6 jobs": lambda: hs.generate_shops("ffsp", 1, 6, seed=SEED)[0],
    "Plant, 100 jobs": lambda: hs.generate_shops("plant", 1, 100, seed=SEED)[0],
}


def row(title):
    problem = PROBLEMS[title]()
    with tempfile.TemporaryDirectory() as empty_cache:
        os.environ["NUMBA_CACHE_DIR"] = empty_cache  # Numba is not loaded before the first solve
        first = seconds(lambda: hs.solve(problem))
    later = statistics.median(seconds(lambda: hs.solve(problem)) for _ in range(3))
    return f"| {title} | {first:.0f} s | {later:.3f} s |"


if __name__ == "__main__":
    print("| `hs.solve(problem)` | First | Later |\n| --- | --- | --- |")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for line in pool.map(row, PROBLEMS):
            print(line, flush=True)
