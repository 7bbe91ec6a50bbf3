"""Plants with every feature, by each objective: one second of ours against twenty of PyJobShop's.

Usage: python benchmarks/plants.py [FOLDER_OF_PUBLIC_DATA]
"""

import math
import sys
from pathlib import Path

import numpy as np
from plant_peer import pyjobshop

import hybrid_sched as hs

SEED, STAGES, MACHINES = 2027, 4, 3
JOBS = 12, 16, 20, 30, 50, 100
OUR_SECONDS, PEER_SECONDS = 1, 20
DRAWS = 500
"""About one generated plant in fifty has every feature."""


def has_every_feature(shop):
    stages = shop.stages
    of_stages = all(
        any(getattr(stage, name) is not None for stage in stages)
        for name in ("wait", "setup", "busy_until", "down")
    )
    skips, bars = (any(test(each.table).any() for each in stages) for test in (np.isnan, np.isinf))
    of_jobs = shop.ticks.release is not None and shop.weight is not None and len(shop.pinned) > 0
    return of_stages and skips and bars and of_jobs


def plants(data):
    for jobs in JOBS:
        drawn = hs.generate_shops("plant", DRAWS, jobs, STAGES, MACHINES, seed=SEED + jobs)
        yield f"{jobs} jobs", next(filter(has_every_feature, drawn))
    if data is not None:
        yield "Steel", hs.Shop.read(data / "plants/steel_pt.csv", "steel")
        books = hs.load_shops(data / "plants/circuit_boards.xlsx", "circuit_boards")
        yield from ((f"Circuit boards {number}", book) for number, book in enumerate(books, 1))


if __name__ == "__main__":
    print("| Ours / PyJobShop's |", *(f"`{name}` |" for name in hs.OBJECTIVES))
    print("| --- " * (1 + len(hs.OBJECTIVES)) + "|")
    signs, claimed_better = [], 0
    for title, shop in plants(Path(sys.argv[1]) if sys.argv[1:] else None):
        cells = []
        for objective in hs.OBJECTIVES:
            ours = hs.solve(shop, objective=objective, time_limit=OUR_SECONDS).objective
            claimed, theirs = pyjobshop(shop, objective, PEER_SECONDS)
            signs.append(np.sign(ours - theirs))
            claimed_better += claimed < ours
            cells.append(f"{ours:,g} / " + ("none" if theirs == math.inf else f"{theirs:,g}"))
        print(f"| {title} |", " | ".join(cells), "|", flush=True)
    print("\nBetter, equal, worse:", *map(signs.count, (-1, 0, 1)))
    print("Worse than what PyJobShop claims under its looser rules:", claimed_better)
