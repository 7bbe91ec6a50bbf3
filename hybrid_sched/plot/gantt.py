"""Gantt charts."""

import io
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from numpy.typing import NDArray

from hybrid_sched.arrays import Floats, Integers

ON_TIME, LATE, BUSY = ("#9ecae1", "#6baed6"), ("#fdae6b", "#f16913"), "#d9d9d9"
"""Neighbours in a lane take two shades in turn, which parts them however thin they are."""

DOWN = "#969696"

MAX_LANE_LABELS, MAX_LETTERS = 40, 30
MAX_SHAPES = 5000
"""More bars than this are drawn as pixels, also in SVG and PDF."""

_POINTS, _LANE = 8, 0.8  # the size of a name, and the share of its lane that a bar fills


class Bars(NamedTuple):
    lane: Integers
    start: Floats
    end: Floats
    late: NDArray[np.bool]
    label: Sequence[str]


class Blocks(NamedTuple):
    """Intervals in which a lane's machine is down."""

    lane: Integers
    start: Floats
    end: Floats


def gantt(
    bars: Bars,
    lanes: Sequence[str],
    busy: Sequence[float],
    down: Blocks,
    title: str,
    ax: Axes | None,
) -> Axes:
    """A bar for each operation, named where the name fits. Lane i is taken until `busy[i]`."""
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.figure(figsize=_size(len(lanes)), layout="constrained").subplots()
    span = max([bars.end.max(), *busy]) or 1
    # Time counts from 0, unless that would leave most of the chart empty, as timestamps do.
    first = bars.start.min(initial=span, where=bars.end > bars.start)
    left = first if span * 0.9 < first < span else 0
    ax.set(xlim=(left, span + (span - left) * 0.01), ylim=(len(lanes) - 0.5, -0.5))
    _draw(ax, bars, span - left)
    keys = {"on time": ON_TIME[0], "late": LATE[1]} if bars.late.any() else {}
    if any(busy):
        ax.barh(range(len(busy)), busy, _LANE, color=BUSY)
        keys["already busy"] = BUSY
    if (seen := down.start < span).any():
        # It lies over the bars, so that work which pauses is seen to do so.
        corners = _corners(down.lane[seen], down.start[seen], down.end[seen].clip(max=2 * span))
        ax.add_collection(PolyCollection(list(corners), facecolors=DOWN, linewidths=0))
        keys["down"] = DOWN
    stride = (len(lanes) - 1) // MAX_LANE_LABELS + 1
    if stride == 1:
        _label(ax, bars, span - left, len(lanes))
    ax.set_yticks(range(0, len(lanes), stride), map(_short, lanes[::stride]), parse_math=False)
    ax.set_title(title, loc="left", parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(axis="x", color="#eeeeee")
    ax.set_axisbelow(True)
    if keys:
        patches = [Patch(color=colour, label=name) for name, colour in keys.items()]
        ax.legend(handles=patches, loc="lower right", bbox_to_anchor=(1, 1), ncols=4, frameon=False)
    return ax


def as_image(draw: Callable[[Axes], Any], lanes: int, format: str) -> bytes:
    """A chart's file, made with no window."""
    figure, content = Figure(_size(lanes), layout="constrained"), io.BytesIO()
    draw(figure.subplots())
    figure.savefig(content, format=format, dpi=130)
    return content.getvalue()


def _size(lanes: int) -> tuple[float, float]:
    return 12, min(1.4 + 0.75 * lanes, 12)


def _draw(ax: Axes, bars: Bars, span: float) -> None:
    order = np.lexsort((bars.start, bars.lane))
    lane, start, end, late = bars.lane[order], bars.start[order], bars.end[order], bars.late[order]
    corners = _corners(lane, start, end)
    wide = end - start > span / 300
    shade = np.where(wide, late, np.arange(len(lane)) % 2)
    colours = np.array([ON_TIME, LATE])[late.astype(int), shade]
    shapes = PolyCollection(list(corners), facecolors=list(colours), linewidths=wide * 0.7)
    shapes.set(edgecolor="white", rasterized=len(lane) > MAX_SHAPES)
    ax.add_collection(shapes)


def _corners(lane: Integers, start: Floats, end: Floats) -> Floats:
    top, bottom = lane - _LANE / 2, lane + _LANE / 2
    return np.array([[start, start, end, end], [top, bottom, bottom, top]]).T


def _label(ax: Axes, bars: Bars, span: float, lanes: int) -> None:
    """Each name lies along its bar if it fits there, or else stands upright if it fits so."""
    box, letter = ax.get_window_extent(), 0.62 * _POINTS * ax.figure.dpi / 72
    widths, height = (bars.end - bars.start) / span * box.width, _LANE * box.height / lanes
    for bar in np.flatnonzero(widths >= 1.5 * letter).tolist():
        name = _short(bars.label[bar])
        along = widths[bar] >= letter * len(name)
        if along or 1.2 * height >= letter * len(name):
            style = {"ha": "center", "va": "center", "fontsize": _POINTS, "parse_math": False}
            middle = (bars.start[bar] + bars.end[bar]) / 2
            ax.text(
                middle, bars.lane[bar], name, style, rotation=0 if along else 90, in_layout=False
            )


def _short(name: str) -> str:
    name = "".join(letter if letter.isprintable() else " " for letter in name)
    return name if len(name) <= MAX_LETTERS else f"{name[: MAX_LETTERS - 1]}…"
