"""Gantt charts."""

from collections.abc import Collection, Hashable

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patches import Patch
from pandas import DataFrame

ON_TIME, LATE = "#9ecae1", "#fd8d3c"
MAX_ROW_LABELS = 40


def gantt(schedule: DataFrame, late: Collection[Hashable], title: str, ax: Axes | None) -> Axes:
    """A bar for each row of `schedule`, named where the name fits."""
    row, lanes = schedule.set_index(["stage", "machine"]).index.factorize()
    if ax is None:
        _, ax = plt.subplots(figsize=(10, min(1.4 + 0.4 * len(lanes), 10)), layout="constrained")
    start, end = schedule["start"].to_numpy(), schedule["end"].to_numpy()
    span = end.max() or 1
    corners = np.array([[start, start, end, end], [row - 0.4, row + 0.4, row + 0.4, row - 0.4]]).T
    colours = [LATE if job in late else ON_TIME for job in schedule["job"]]
    outlines = np.where(end - start > span / 300, 0.5, 0)
    ax.add_collection(
        PolyCollection(list(corners), facecolors=colours, edgecolors="white", linewidths=outlines)
    )
    stride = len(lanes) // (MAX_ROW_LABELS + 1) + 1
    if stride == 1:
        letter = span / (ax.get_window_extent().width / ax.figure.dpi * 13)  # at 8 points
        for job, left, right, level in zip(schedule["job"], start, end, row, strict=True):
            if right - left >= letter * len(str(job)):
                style = {"ha": "center", "va": "center", "fontsize": 8, "parse_math": False}
                ax.text((left + right) / 2, level, str(job), style)
    staged = schedule["stage"].nunique() > 1
    names = [f"Stage {stage}, machine {name}" if staged else str(name) for stage, name in lanes]
    ax.set_yticks(range(0, len(names), stride), names[::stride], parse_math=False)
    ax.set(xlim=(0, span * 1.01), ylim=(len(lanes) - 0.5, -0.5), xlabel="Time")
    ax.set_ylabel("" if staged else "Machine")
    ax.set_title(title, loc="left", parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)
    if late:
        keys = [Patch(color=ON_TIME, label="on time"), Patch(color=LATE, label="tardy")]
        ax.legend(handles=keys, loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False)
    return ax
