"""A Gantt chart as one web page, which carries plotly.js and so needs no network."""

import html
import json
import math
from collections.abc import Mapping, Sequence
from importlib.resources import files
from string import Template
from typing import Any

from plotly.offline import get_plotlyjs

from hybrid_sched.plot import timeline as style
from hybrid_sched.plot.timeline import Spans, Timeline


def page(
    timeline: Timeline, details: Mapping[str, Sequence[str]], axis: str, summary: str
) -> bytes:
    """The page's bytes.

    Args:
        details: Some lines about each bar, by their headings.
        axis: Its title; or `date`, if the times are milliseconds since 1970.
        summary: Text to show under the chart.
    """
    plan = {
        "axis": axis,
        "lanes": list(timeline.lanes),
        "bars": _columns(timeline.bars) | {"job": timeline.job.tolist()},
        "due": [None if math.isnan(due) else due for due in timeline.due.tolist()],
        "names": list(timeline.names),
        "late": timeline.late.tolist(),
        "families": list(timeline.families),
        "byFamily": timeline.by_family,
        "details": list(details.items()),
        **{name: _columns(getattr(timeline, name)) for name in ("setups", "busy", "down")},
        "colours": {name: value for name, value in vars(style).items() if name.isupper()},
    }
    folder = files(__package__)
    return (
        Template((folder / "page.html").read_text(encoding="utf-8"))
        .substitute(
            title=html.escape(timeline.title),
            summary=html.escape(summary),
            plan=json.dumps(plan).replace("<", "\\u003c"),  # so that no name can end the script
            plotly=get_plotlyjs(),
            script=(folder / "page.js").read_text(encoding="utf-8"),
        )
        .encode(errors="replace")
    )


def _columns(spans: Spans) -> dict[str, Any]:
    return {name: values.tolist() for name, values in spans._asdict().items()}
