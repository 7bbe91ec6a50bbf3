"""A result as a Gantt chart: a picture, or a page for a browser."""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

import numpy as np

from hybrid_sched.arrays import Floats
from hybrid_sched.errors import InputError, choice
from hybrid_sched.io.cells import as_text
from hybrid_sched.planning.report.figures import families, headline, lanes, source_of, span
from hybrid_sched.planning.report.lateness import causes, lateness
from hybrid_sched.planning.report.loads import effort
from hybrid_sched.planning.report.summary import summary
from hybrid_sched.planning.report.tables import schedule_table
from hybrid_sched.planning.time.clock import Clock
from hybrid_sched.planning.time.intervals import gaps, union
from hybrid_sched.planning.time.zones import DAY, from_wall
from hybrid_sched.plot.timeline import Spans, Timeline
from hybrid_sched.shop.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

COLOURS = ("late", "family")

MAX_TICKS = 11
_TICK_SECONDS = [60 * m for m in (1, 5, 15, 30, 60, 120, 180, 240, 360, 720)]
_TICK_SECONDS += [DAY * days for days in (1, 2, 7, 14, 28, 91, 364, 3640, 36_400)]
_ZERO, _MONDAY = datetime(1970, 1, 1), 4 * DAY

_MOST_DETAILS = 14
"""Lines that a page shows of one operation."""


def draw(result: Result, colour: str, ax: "Axes | None") -> "Axes":
    """With dates, the time in which the whole plant is closed is left out."""
    from hybrid_sched.plot.gantt import gantt

    source, timeline = source_of(result), _timeline(result, colour)
    clock, shown = source.clock, replace(source.clock, counted=source.open_hours)
    if clock != shown:
        timeline = timeline.mapped(lambda times, _: shown.elapsed(clock.instants(times)))
    ax = gantt(timeline, ax)
    ax.set_xlabel(f"Time ({clock.unit})" if clock.unit else "Time")
    if clock.dated:
        ticks = _ticks(shown, *ax.get_xlim())
        ax.set_xticks(list(ticks), list(ticks.values()))
        ax.set_xlabel(f"Working time: {shown.counted}"[:120])
    return ax


def as_image(result: Result, colour: str, format: str) -> bytes:
    from hybrid_sched.plot import gantt

    return gantt.as_image(lambda ax: draw(result, colour, ax), len(lanes(result).names), format)


def as_page(result: Result, colour: str) -> bytes:
    from hybrid_sched.plot.page import page

    clock, timeline = source_of(result).clock, _timeline(result, colour)
    if clock.dated:
        first, last = clock.instants(np.array([0, timeline.end]), ending=True)
        closed = _wall_milliseconds(clock, gaps(clock.counted.windows(first, last), first, last))
        timeline = timeline.mapped(lambda *when: _wall_milliseconds(clock, clock.instants(*when)))
        everywhere = Spans.of_lanes([closed] * len(timeline.lanes))
        timeline = replace(timeline, down=timeline.down.beside(everywhere))
    axis = "date" if clock.dated else f"Time ({clock.unit})" if clock.unit else "Time"
    return page(timeline, _details(result), axis, summary(result))


def check_colour(colour: str, has_families: bool) -> None:
    if choice("colour", colour, COLOURS) == "family" and not has_families:
        raise InputError("colour=family needs the jobs' families. Name them with columns.family=.")


def _timeline(result: Result, colour: str) -> Timeline:
    shop, shown, at = result.problem.as_shop(), lanes(result), result.operations
    check_colour(colour, bool(family := families(result)))
    job, lane, (_, setup, setup_start) = at[1], shown.of_operation, effort(result)
    start, end, busy = result.start[at], result.end[at], shown.busy_until.astype(np.float64)
    last = float(max(end.max(), busy.max()))
    down = Spans.of_lanes([union(each.clip(0, last)) for each in shown.down])
    # A job's due date is marked on the lane of its last operation.
    final = at[0] == len(shop.stages) - 1 - (result.machine[::-1] >= 0).argmax(axis=0)[job]
    due = np.full(len(job), np.inf) if shop.due is None else shop.due[job]
    return Timeline(
        title=headline(result),
        lanes=shown.names,
        bars=Spans(lane, start, end),
        job=job,
        names=list(map(str, shop.jobs)),
        late=result.tardy,
        families=family,
        by_family=colour == "family",
        due=np.where(final & (due <= 2 * last), due.clip(min=0), np.nan),
        setups=Spans(lane, setup_start, start).where(setup > 0),
        busy=Spans(np.arange(len(busy)), np.zeros_like(busy), busy).where(busy > 0),
        down=down,
    )


def _details(result: Result) -> dict[str, list[str]]:
    """What a page says of each operation."""
    clock, job, setup = source_of(result).clock, result.operations[1].tolist(), effort(result).setup
    table = schedule_table(result)
    details = {name: list(map(as_text, cells)) for name, cells in list(table.items())[3:]}
    if details.pop("late_by", None):
        why, by = causes(result), lateness(result)
        details["late"] = [f"by {span(clock, by[at])}; {why[at]}" if why[at] else "" for at in job]
    details = dict(list(details.items())[:_MOST_DETAILS])
    return details | {
        "setup before": [clock.amount(time) if time else "" for time in setup.tolist()]
    }


def _wall_milliseconds(clock: Clock, instants: Floats) -> Floats:
    """Since 1970, as the plant's clock shows them."""
    if (zone := clock.counted.zone) is None:
        return 1000 * instants
    moments = (datetime.fromtimestamp(each, zone) for each in instants.ravel().tolist())
    walls = [
        (moment.replace(tzinfo=None) - _ZERO) / timedelta(milliseconds=1) for moment in moments
    ]
    return np.array(walls).reshape(instants.shape)


def _ticks(clock: Clock, left: float, right: float) -> dict[float, str]:
    """Round moments between two times, and their labels."""
    first, last = _wall_milliseconds(clock, clock.instants(np.array([left, right]))) / 1000
    for step in (step for step in _TICK_SECONDS if (last - first) // step < 5000):
        walls = np.arange(first - (first - _MONDAY) % step, last + 1, step)
        times = np.unique(clock.elapsed(from_wall(walls, clock.counted.zone)).clip(left, None))
        if len(times) <= MAX_TICKS:
            break
    ticks: dict[float, str] = {}
    day = None
    for at, moment in zip(times.tolist(), clock.cells(times), strict=True):
        if not ticks or at - max(ticks) > (right - left) / 16:
            label = f"{moment:%H:%M}" if step < DAY else f"{moment:%Y}"
            ticks[at] = label if moment.date() == day else f"{label}\n{moment:%a %d %b}"
            day = moment.date()
    return ticks
