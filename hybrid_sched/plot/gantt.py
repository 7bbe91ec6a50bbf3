"""Gantt charts as pictures."""

import io
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from hybrid_sched.arrays import Floats
from hybrid_sched.io.text import distinct
from hybrid_sched.plot import timeline as style
from hybrid_sched.plot.lettering import Lettering
from hybrid_sched.plot.timeline import Spans, Timeline

MAX_LANE_LABELS = 40
MAX_SHAPES = 5000
"""More bars than this are drawn as pixels, also in SVG and PDF."""

_POINTS, _LANE = 8, 0.72  # the size of a name, and the share of its lane that a bar fills
_VEIL = "d9"  # an opacity of 85%, as the end of a colour
_KEYS_A_ROW = 9


def gantt(timeline: Timeline, ax: Axes | None) -> Axes:
    """A bar for each operation, named where the name fits."""
    bars, lanes, lettering = timeline.bars, timeline.lanes, Lettering()
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.figure(figsize=_size(len(lanes)), layout="constrained").subplots()
    end = timeline.end or 1
    # Time counts from 0, unless that would leave most of the chart empty, as timestamps do.
    first = bars.start.min(initial=end, where=bars.end > bars.start)
    left = first if end * 0.9 < first < end else 0
    ax.set(xlim=(left, end + (end - left) * 0.01), ylim=(len(lanes) - 0.5, -0.6))
    keys = _draw_bars(ax, timeline, end - left, lettering)
    keys += _draw_blocks(ax, timeline.setups, style.SETUP, "setup", _LANE / 2)
    keys += _draw_blocks(ax, timeline.busy, style.BUSY, "already busy", _LANE)
    # Downtime veils the bars, so that work which pauses is seen to do so.
    keys += _draw_blocks(ax, timeline.down, style.DOWN + _VEIL, "down", _LANE * 1.05)
    keys += _draw_due_dates(ax, timeline)

    stride = (len(lanes) - 1) // MAX_LANE_LABELS + 1
    if stride == 1:
        _name_bars(ax, timeline, end - left, lettering)
    labels = distinct([lettering.label(name) for name in lanes[::stride]])
    ax.set_yticks(range(0, len(lanes), stride), labels, parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(axis="x", color="#eeeeee")
    ax.set_axisbelow(True)
    key_rows = -(-len(keys) // _KEYS_A_ROW)
    ax.set_title(timeline.title, loc="left", parse_math=False, pad=8 + 18 * key_rows)
    if keys:
        _add_legend(ax, keys)
    lettering.warn()
    return ax


def as_image(draw: Callable[[Axes], Any], lanes: int, format: str) -> bytes:
    """A chart's file, made with no window."""
    figure, content = Figure(_size(lanes), layout="constrained"), io.BytesIO()
    draw(figure.subplots())
    figure.savefig(content, format=format, dpi=130)
    return content.getvalue()


def _size(lanes: int) -> tuple[float, float]:
    return 12, min(1.7 + 0.75 * lanes, 12)


def _draw_bars(ax: Axes, timeline: Timeline, span: float, lettering: Lettering) -> list[Artist]:
    """Returns their keys for the legend."""
    bars, late = timeline.bars, timeline.late[timeline.job]
    wide = bars.end - bars.start > span / 300
    edges, widths = np.full(len(late), "#ffffff"), wide * 0.7
    if timeline.by_family:
        names, number = np.unique(timeline.families, return_inverse=True)
        colours = np.array(style.FAMILIES)[number[timeline.job] % len(style.FAMILIES)]
        edges[late], widths[late] = style.MISSED, wide[late] * 1.2
        pairs = zip(names.tolist(), style.FAMILIES, strict=False)
        keys: list[Artist] = [Patch(color=own, label=lettering.label(name)) for name, own in pairs]
        keys = keys * (len(names) <= len(style.FAMILIES))
        keys += [Patch(fc="white", ec=style.MISSED, label="late")] * bool(late.any())
    else:
        shade = np.where(wide, late, np.arange(len(late)) % 2)
        colours = np.array([style.ON_TIME, style.LATE])[late.astype(int), shade]
        keys = [Patch(color=style.ON_TIME[0], label="on time")] * bool(late.any())
        keys += [Patch(color=style.LATE[1], label="late")] * bool(late.any())
    shapes = PolyCollection(list(_corners(bars, _LANE)), linewidths=widths)
    shapes.set(facecolor=list(colours), edgecolor=list(edges))
    shapes.set_rasterized(len(late) > MAX_SHAPES)
    ax.add_collection(shapes)
    return keys


def _draw_blocks(ax: Axes, spans: Spans, colour: str, name: str, height: float) -> list[Artist]:
    if not len(spans.lane):
        return []
    shapes = PolyCollection(list(_corners(spans, height)), facecolors=colour, linewidths=0)
    shapes.set_rasterized(len(spans.lane) > MAX_SHAPES)
    ax.add_collection(shapes)
    return [Patch(color=colour, label=name)]


def _draw_due_dates(ax: Axes, timeline: Timeline) -> list[Artist]:
    """A mark above the lane. A line leads from one that is missed to its job's end."""
    seen = timeline.due <= ax.get_xlim()[1]
    if not seen.any():
        return []
    due, bars = timeline.due[seen], timeline.bars.where(seen)
    late = timeline.late[timeline.job][seen]
    height, many = bars.lane - _LANE / 2 - 0.07, len(due) > MAX_SHAPES
    ax.hlines(height[late], due[late], bars.end[late], style.MISSED, linewidth=0.7, rasterized=many)
    for chosen, colour in ((~late, style.DUE), (late, style.MISSED)):
        ax.plot(due[chosen], height[chosen], "v", color=colour, markersize=4, rasterized=many)
    return [Line2D([], [], marker="v", linestyle="", color=style.DUE, label="due")]


def _add_legend(ax: Axes, keys: list[Artist]) -> None:
    # matplotlib would drop a label that begins with an underscore.
    labels = [
        str(key.get_label()).replace("_", " _", str(key.get_label())[:1] == "_") for key in keys
    ]
    place: Any = {
        "loc": "lower left",
        "bbox_to_anchor": (0, 1),
        "borderaxespad": 0,
        "frameon": False,
    }
    legend = ax.legend(keys, labels, ncols=_KEYS_A_ROW, fontsize=_POINTS + 1, **place)
    for text in legend.get_texts():
        text.set_parse_math(False)


def _corners(spans: Spans, height: float) -> Floats:
    (lane, start, end), half = spans, height / 2
    return np.array(
        [[start, start, end, end], [lane - half, lane + half, lane + half, lane - half]]
    ).T


def _name_bars(ax: Axes, timeline: Timeline, span: float, lettering: Lettering) -> None:
    """Each name lies along its bar if it fits there, or else stands upright if it fits so."""
    bars, box, letter = timeline.bars, ax.get_window_extent(), 0.62 * _POINTS * ax.figure.dpi / 72
    widths = (bars.end - bars.start) / span * box.width
    height = _LANE * box.height / len(timeline.lanes)
    look = {"ha": "center", "va": "center", "fontsize": _POINTS, "parse_math": False}
    for bar in np.flatnonzero(widths >= 1.5 * letter).tolist():
        name = lettering.label(timeline.names[timeline.job[bar]])
        along = widths[bar] >= letter * len(name)
        if along or 1.2 * height >= letter * len(name):
            middle = (bars.start[bar] + bars.end[bar]) / 2
            ax.text(
                middle, bars.lane[bar], name, look, rotation=0 if along else 90, in_layout=False
            )
