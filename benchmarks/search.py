"""The search on the paper's suite, on public instances and on huge ones, and what its parts add.

Usage: python benchmarks/search.py [FOLDER_OF_PUBLIC_DATA]
"""

import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import numpy as np
from instances import orlib, published
from timing import peak_gigabytes

import hybrid_sched as hs
from hybrid_sched.assignment.generator import KINDS

SEED = 2027
SHOP_PARTS = {
    "Everything": [],
    "No branch and bound": ["exact.exhaust"],
    "No annealing": ["improve"],
    "Only the relaxations' schedules": ["exact.exhaust", "improve"],
}
LOAD_PARTS = {
    "Everything": [],
    "No Hopfield prices": ["State.refine_prices"],
    "No population of tabu walks": ["Population.evolve"],
    "No resplitting": ["resplit"],
    "No knapsacks or branch and bound": ["knapsacks.raise_bound", "exact.exhaust"],
}


def one_by_one(problems, limit, **options):
    """The objectives, how many are proved, and the most seconds that one took."""
    rows = []
    for problem in problems:
        start = time.perf_counter()
        result = hs.solve(problem, "search", time_limit=limit, **options)
        rows.append((result.objective, result.optimal, time.perf_counter() - start))
    values, proved, took = np.array(rows).T
    return values, int(proved.sum()), took.max()


def without(package, parts):
    stack = ExitStack()
    for part in parts:
        stack.enter_context(patch(f"hybrid_sched.search.{package}.{part}", lambda *_: iter(())))
    return stack


def paper_suite():
    shops = hs.generate(seed=SEED)
    sizes, best = np.array([len(shop) for shop in shops]), hs.label(shops).amin(dim=1).numpy()
    print(f"Best of the 20 heuristics: {np.mean(best / sizes):.2%} tardy\n")
    print("| 6,000 shops, 0.1 s | Tardy | Worse than the best of 20 | Proved | Longest call |")
    print("| --- " * 5 + "|")
    hs.solve(shops[0], "search")
    for name, parts in SHOP_PARTS.items():
        with without("two_stage", parts):
            tardy, proved, longest = one_by_one(shops, 0.1)
        cells = f"{np.mean(tardy / sizes):.2%} | {(tardy > best).sum()} | {proved / len(shops):.1%}"
        print(f"| {name} | {cells} | {longest:.3f} s |", flush=True)


def public(data):
    for weighted in (False, True):
        shops, optima = orlib(data, weighted)
        values, proved, longest = one_by_one(shops, 1)
        found = f"{(values == optima).sum()} optima of {len(shops)}, {proved} proved"
        print(f"\nOR-Library, {weighted=}: {found}, in at most {longest:.3f} s")
    families = {"braun": 1, "fanjul": 2, "identical": 2}
    print("\n| Excess; optima found, proved |", *(f"`{f}`, {t} s |" for f, t in families.items()))
    print("| --- " * 4 + "|")
    loaded = {family: published(data, family) for family in families}
    hs.solve(hs.AssignmentProblem([[1]]), "search")
    for name, parts in LOAD_PARTS.items():
        cells = []
        for family, (problems, known) in loaded.items():
            with without("parallel", parts):
                values, proved, _ = one_by_one(problems, families[family])
            counts = "" if family == "braun" else f"; {(values == known).sum()}, {proved}"
            cells.append(f"{np.mean(values / known) - 1:.2%}{counts} |")
        print(f"| {name} |", *cells, flush=True)


def huge(kind):
    if kind in KINDS:
        (problem,) = hs.generate_assignments(1, 100_000, 100, kind, seed=SEED)
        hs.solve(hs.AssignmentProblem([[1]]), "search")
    else:
        settings = {"machines": 5, "classes": "dominant", "due_from": 0.2, "due_to": 0.6}
        (problem,) = hs.generate(1, SEED, jobs=100_000, **settings)
        if kind == "weighted":
            problem = replace(problem, weight=np.random.default_rng(SEED).integers(1, 11, 100_000))
        hs.solve(hs.FlowShopProblem([1], [1], [1], 1), "search")
    start = time.perf_counter()
    result = hs.solve(problem, "search", time_limit=10)
    gap, took = result.objective / result.bound - 1, time.perf_counter() - start
    return f"| `{kind}` | {gap:.3%} | {took:.1f} s | {peak_gigabytes():.2f} GB |"


if __name__ == "__main__":
    print("| 100,000 jobs, 10 s | Over the bound | Took | Peak memory |\n" + "| --- " * 4 + "|")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        print(*pool.map(huge, ["dominant", "weighted", *KINDS]), "", sep="\n", flush=True)
    paper_suite()
    if sys.argv[1:]:
        public(Path(sys.argv[1]))
