"""The general search on the public hybrid flow shops, one shop at a time on all cores.

Usage: python benchmarks/general.py FOLDER_OF_PUBLIC_DATA
"""

import csv
import sys
from pathlib import Path

import numpy as np

import hybrid_sched as hs

SEED = 2027
RUNS = [
    ("hybrid_naderi", "naderi", (1, 10)),
    ("hybrid_viagas", "viagas", (1, 10)),
    ("setups_vallada", "vallada", (1, 10)),
    ("setups_cicirello", "cicirello", (1, 5)),
]
FFSP_SHOPS, FFSP_SECONDS = 500, 0.2


def solved(shops, seconds):
    """The objectives and the bounds."""
    hs.solve(shops[0], iterations=1)  # loads the kernels
    results = (hs.solve(shop, time_limit=seconds) for shop in shops)
    return np.array([(result.objective, result.bound) for result in results]).T


def public_sets(data):
    print("| Set | Seconds | Over the best known: mean | Sum | Better, equal, worse | Bound |")
    print("| --- " * 6 + "|")
    for folder, format, limits in RUNS:
        rows = list(csv.DictReader((data / folder / "best_known.csv").read_text().splitlines()))
        shops = [hs.Shop.read(data / folder / row["file"], format) for row in rows]
        best = np.array([float(row["best"]) for row in rows])
        for seconds in limits:
            found, bound = solved(shops, seconds)
            cells = [
                f"{np.mean((found - best) / np.maximum(best, 1)):+.2%}",
                f"{found.sum() / best.sum() - 1:+.2%}",
                f"{(found < best).sum()}, {(found == best).sum()}, {(found > best).sum()}",
                f"{bound.sum() / best.sum() - 1:+.1%}",
            ]
            print(f"| `{folder}` | {seconds} |", " | ".join(cells), "|", flush=True)


def ffsp(data):
    print(f"\n| FFSP, {FFSP_SECONDS} s | Mean makespan | Standard error | Mean bound | Proved |")
    print("| --- " * 5 + "|")
    sets = {20: hs.load_shops(data / "ffsp20.csv", "ffsp")}
    sets |= {jobs: hs.generate_shops("ffsp", FFSP_SHOPS, jobs, seed=SEED) for jobs in (50, 100)}
    for jobs, shops in sets.items():
        found, bound = solved(shops, FFSP_SECONDS)
        error, proved = found.std() / np.sqrt(len(found)), np.mean(found == bound)
        cells = f"{found.mean():.2f} | {error:.2f} | {bound.mean():.2f} | {proved:.0%}"
        print(f"| {jobs} jobs | {cells} |", flush=True)


if __name__ == "__main__":
    public_sets(Path(sys.argv[1]))
    ffsp(Path(sys.argv[1]))
