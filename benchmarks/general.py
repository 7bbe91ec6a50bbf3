"""The general search on the public hybrid flow shops, and on generated plants of growing size.

Usage: python benchmarks/general.py [FOLDER_OF_PUBLIC_DATA]
"""

import csv
import sys
import time
from pathlib import Path

import numpy as np
from timing import peak_gigabytes

import hybrid_sched as hs

SEED = 2027
SETS = {
    "hybrid_naderi": "naderi",
    "hybrid_viagas": "viagas",
    "setups_vallada": "vallada",
    "setups_cicirello": "cicirello",
}


def public_sets(data):
    print("| Set, 1 s each | Over the best known | Our bound, under it |\n| --- | --- | --- |")
    for folder, format in SETS.items():
        rows = list(csv.DictReader((data / folder / "best_known.csv").read_text().splitlines()))
        results = [hs.solve(hs.Shop.read(data / folder / row["file"], format)) for row in rows]
        best = sum(float(row["best"]) for row in rows)
        found, bound = np.sum([(each.objective, each.bound) for each in results], axis=0)
        print(f"| `{folder}` | {found / best - 1:.1%} | {1 - bound / best:.1%} |", flush=True)


def sizes():
    print(
        "\n| Plant of 5 stages | First schedule | With `time_limit=1` | `hs.check` | Peak memory |"
    )
    print("| --- " * 5 + "|")
    for jobs in (100, 1000, 10_000, 100_000):
        took = []
        for shop in hs.generate_shops("plant", 3, jobs, stages=5, machines=10, seed=SEED):
            marks = [time.perf_counter()]
            hs.solve(shop, iterations=1)
            marks.append(time.perf_counter())
            result = hs.solve(shop, time_limit=1)
            marks.append(time.perf_counter())
            hs.check(shop, result.schedule)
            took.append(np.diff([*marks, time.perf_counter()]))
        cells = (f"{seconds:.3f} s |" for seconds in np.median(took, axis=0))
        print(f"| {jobs:,} jobs |", *cells, f"{peak_gigabytes():.2f} GB |", flush=True)


if __name__ == "__main__":
    hs.solve(hs.generate_shops()[0], iterations=1).schedule  # noqa: B018 (loads the libraries)
    if sys.argv[1:]:
        public_sets(Path(sys.argv[1]))
    sizes()
