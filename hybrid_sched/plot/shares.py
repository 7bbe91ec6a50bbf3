"""An assignment matrix while it is still soft, beside the machines' loads."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hybrid_sched.arrays import Floats


def shares_chart(shares: Floats, loads: Floats, ideal_load: float) -> Figure:
    """From each job's share of each machine [machines, jobs], and `loads` [machines]."""
    figure = Figure(figsize=(8, 3), dpi=90)
    matrix, bars = figure.subplots(1, 2, sharey=True, width_ratios=[3, 1])
    figure.subplots_adjust(left=0.08, right=0.98, bottom=0.17, top=0.95, wspace=0.06)
    matrix.imshow(shares, aspect="auto", cmap="Blues", vmin=0, vmax=1, interpolation="nearest")
    matrix.set(xlabel="Job", ylabel="Machine")
    for axis in (matrix.xaxis, matrix.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True))
    bars.barh(np.arange(len(loads)), loads, color="0.7")
    bars.axvline(ideal_load, color="black", linestyle=":")
    bars.set(xlabel="Load (dotted: ideal)")
    return figure
