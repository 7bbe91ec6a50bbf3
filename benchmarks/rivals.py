"""The search beside CP-SAT, PyJobShop and HiGHS, with a chart of quality against time.

Usage: python benchmarks/rivals.py FOLDER_OF_PUBLIC_DATA
"""

import sys
from pathlib import Path

import numpy as np
import peers
from instances import published, suite
from matplotlib.figure import Figure

import hybrid_sched as hs

OURS, THEIRS = (0.01, 0.1, 1, 10), (1, 10)
CHART = Path(__file__).parents[1] / "docs" / "images" / "quality_against_time.png"


def compare(title, problems, excess, rivals, ax):
    """`excess` turns the objectives into percentages above the bounds."""
    found = {"hybrid_sched": {limit: [] for limit in OURS}}
    found |= {name: {limit: [] for limit in THEIRS} for name in rivals}
    for problem in problems:
        for name, runs in found.items():
            for limit, values in runs.items():
                if name in rivals:
                    values.append(peers.run(rivals[name], problem, limit))
                else:
                    values.append(hs.solve(problem, "search", time_limit=limit).objective)
    quick = np.array(found["hybrid_sched"][0.1])
    print(
        f"\n| {title} | Seconds | Over the bound | No schedule | Better, worse than ours at 0.1 s |"
    )
    print("| --- " * 5 + "|")
    for name, runs in found.items():
        means = {}
        for limit, values in runs.items():
            solved = np.isfinite(values)
            mean = excess(np.array(values))[solved].mean() if solved.any() else np.nan
            counts = f"{(~solved).sum()} | {(values < quick).sum()}, {(values > quick).sum()}"
            print(f"| {name} | {limit} | {mean:.2f}% | {counts} |", flush=True)
            means[limit] = mean
        ax.loglog(list(means), list(means.values()), "o-", label=name)
    ax.set(title=title, xlabel="Time limit (s)")
    ax.yaxis.set_major_formatter("{x:g}")
    ax.xaxis.set_major_formatter("{x:g}")
    ax.legend(frameon=False)


if __name__ == "__main__":
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    left, right = figure.subplots(1, 2)
    chosen = [
        entry for name, entry in suite().items() if name.endswith("d20-60") and len(entry[0]) >= 50
    ]
    shops, bounds = zip(*chosen, strict=True)
    sizes = [len(shop) for shop in shops]
    compare("Flow shops", shops, lambda v: 100 * (v - bounds) / sizes, peers.FLOW_SHOP, left)
    loads, lp = published(Path(sys.argv[1]), "braun")
    compare("Braun", loads, lambda v: 100 * (v / lp - 1), peers.ASSIGNMENT, right)
    left.set_ylabel("Tardy jobs over the bound (% of jobs)")
    right.set_ylabel("Makespan over the LP bound (%)")
    figure.savefig(CHART, dpi=110)
