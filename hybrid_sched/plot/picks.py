"""Which algorithms a selector picks, and how often each pick is right."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from hybrid_sched.arrays import Floats


def picks_chart(algorithms: Sequence[str], best: Floats, hits: Floats, misses: Floats) -> Figure:
    """A bar an algorithm, from its shares of the instances."""
    rows = np.arange(len(algorithms))
    figure = Figure(figsize=(7.5, 1.4 + 0.26 * len(rows)), layout="constrained")
    axes = figure.subplots()
    axes.barh(rows, best, color="0.87", label="is best, or ties")
    axes.barh(rows, hits, height=0.5, color="tab:blue", label="picked, a hit")
    axes.barh(rows, misses, height=0.5, left=hits, color="tab:orange", label="picked, a miss")
    axes.set_yticks(rows, algorithms, parse_math=False)
    axes.set(xlabel="Share of instances", xlim=(0, 1), ylim=(len(rows) - 0.4, -0.6))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return figure
