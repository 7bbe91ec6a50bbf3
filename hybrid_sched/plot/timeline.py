"""What a Gantt chart shows, whether it is drawn as a picture or as a page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hybrid_sched.arrays import Floats, Integers

ON_TIME, LATE = ("#9ecae1", "#6baed6"), ("#fdae6b", "#f16913")
"""Neighbours in a lane take two shades in turn, which parts them however thin they are."""

BUSY, DOWN, SETUP, DUE, MISSED = "#bdbdbd", "#e6e6e6", "#525252", "#636363", "#cb181d"

FAMILIES = (
    *("#8dd3c7", "#ffed6f", "#bebada", "#fb8072", "#80b1d3", "#fdb462", "#b3de69", "#fccde5"),
    *("#bc80bd", "#ccebc5", "#c49c94", "#dbdb8d"),
)
"""Light enough for black names. With more families than colours, they repeat."""


class Spans(NamedTuple):
    """Intervals of time, each in one lane."""

    lane: Integers
    start: Floats
    end: Floats

    @classmethod
    def of_lanes(cls, intervals: Sequence[Floats]) -> Self:
        """From each lane's `(from, to)` rows."""
        lane = np.arange(len(intervals)).repeat([len(each) for each in intervals])
        return cls(lane, *np.concatenate(intervals).T)

    def beside(self, other: "Spans") -> "Spans":
        lane, start, end = (np.append(*pair) for pair in zip(self, other, strict=True))
        return Spans(lane, start, end)

    def where(self, chosen: Any) -> "Spans":
        return Spans(self.lane[chosen], self.start[chosen], self.end[chosen])


@dataclass(frozen=True)
class Timeline:
    """A lane for each machine, and a bar for each operation.

    Attributes:
        job: Each bar's, as an index into `names`, `late` and `families`.
        families: Empty if there are none.
        due: For a job's last bar, its due time; otherwise `nan`.
        busy: When a machine still has earlier work.
    """

    title: str
    lanes: Sequence[str]
    bars: Spans
    job: Integers
    names: Sequence[str]
    late: NDArray[np.bool]
    families: Sequence[str]
    by_family: bool
    due: Floats
    setups: Spans
    busy: Spans
    down: Spans

    @property
    def end(self) -> float:
        return float(max(self.bars.end.max(), self.busy.end.max(initial=0)))

    def mapped(self, convert: Callable[[Floats, bool], Floats]) -> Self:
        """On another axis. `convert` takes some times, and whether something ends at them."""

        def moved(spans: Spans) -> Spans:
            starts = convert(spans.start, False)
            return Spans(spans.lane, starts, np.maximum(convert(spans.end, True), starts))

        due = np.where(np.isnan(self.due), np.nan, convert(np.nan_to_num(self.due), True))
        down = moved(self.down)
        down = down.where(down.end > down.start)
        bars, setups, busy = map(moved, (self.bars, self.setups, self.busy))
        return replace(self, bars=bars, due=due, setups=setups, busy=busy, down=down)
