"""What a planner starts from: a commented settings file, or an example workbook."""

import textwrap
from collections.abc import Iterator, Mapping
from datetime import date, datetime, time, timedelta
from typing import Any

import yaml

from hybrid_sched.io.output import Page, as_xlsx
from hybrid_sched.io.text import printable
from hybrid_sched.planning.questions import answers, trial
from hybrid_sched.planning.reader import Reader
from hybrid_sched.planning.settings import NAMES

_OFTEN_WANTED = {
    "start": ("now", "When work begins, such as 2027-03-01 06:00. The plan is then in dates."),
    "calendar.hours": ("06:00-22:00", "When the plant works. Without this, it never stops."),
    "calendar.weekdays": ("mon-fri", "On which days it does."),
    "calendar.holidays": ("2027-12-24..2027-12-31", "Days, or spans of time, without work."),
    "hours.NAME": ("mon-fri 06:00-14:00; sat 06:00-12:00", "One stage's or machine's own hours."),
    "timezone": ("Europe/Berlin", "The plant's, so that a change of the clocks is counted."),
    "changeover": ("30min", "The time that a machine takes between any two families."),
    "previous": ("plan.xlsx", "The plan to go on from."),
    "freeze": ("4h", "How much of that plan is to stay as it is."),
    "objective": ("tardiness", "Or makespan, tardy_jobs, flow_time, max_tardiness or setup_time."),
    "time_limit": ("10", "Seconds to search. Without it, about one, and always the same plan."),
}
"""Each with an example and what it is for."""

_GUIDE = """\
Replace the rows with your own, and empty the sheets that you do not need.

jobs         One row an order. Only job is needed. A date with no time is the end of that day when
             due, and its start when released. A status may be open, running, done, or a stage.
operations   One row for each stage that a job visits. The time is quantity × time per piece, plus
             the setup. To allow only some machines, give a row for each.
machines     The stages are passed in this order. A speed of 2 halves the time.
changeovers  The time from one family to another. * is any other family.
downtime     When a machine or a whole stage stops.
pinned       Operations that are fixed to a machine, and perhaps to a start.

Then: hybrid-sched solve shop plant.xlsx start=now out=plan.xlsx gantt=plan.html"""


def settings_file(source: Any, kind: str, given: Mapping[str, Any]) -> tuple[str, int]:
    """The text for a plant's tables, and how many guesses it has."""
    reading = {name: value for name, value in given.items() if name in NAMES}
    shop, questions = trial(Reader(source, kind, given.get("previous")).read, reading)
    guessed = answers(questions, reading)
    settled = {key: value for key, value in _dotted(given) if key not in guessed}
    parts = [_comment(f"Settings for: hybrid-sched solve {kind} {source} settings=THIS_FILE")]
    if shop is not None and shop.source is not None:
        parts.append("\n".join(map(_comment, ["With them, it is read so:", *shop.source.notes])))
    parts += [_as_yaml(settled)] * bool(settled)
    left = dict(guessed)
    for question in questions:
        own = {key: left.pop(key) for key in question.answer if key in left}
        parts.append("\n".join(filter(None, [_comment(f"CHECK. {question}"), _as_yaml(own)])))
    for key, (example, purpose) in _OFTEN_WANTED.items():
        if key not in settled and key not in guessed:
            parts.append(f"{_comment(purpose)}\n# {key}: {example}")
    return "\n\n".join(parts) + "\n", len(questions)


def example_workbook() -> bytes:
    """A small plant, whose dates lie in the coming week."""
    monday = date.today() + timedelta(days=7 - date.today().weekday())
    day = [monday + timedelta(days=count) for count in range(5)]
    noon = datetime.combine(day[1], time(12))
    tables: dict[str, list[list[Any]]] = {
        "jobs": [
            ["job", "due", "release", "weight", "family", "quantity", "status"],
            ["A-101", day[1], "", 1, "Red", 120, ""],
            ["A-102", day[2], day[0], 1, "White", 80, ""],
            ["A-103", noon, "", 3, "White", 40, ""],
            ["A-104", day[4], day[1], 1, "Red", 200, ""],
        ],
        "operations": [
            ["job", "stage", "time per piece (min)", "setup (min)", "machine"],
            *([job, "Cut", 0.5, 10, ""] for job in ("A-101", "A-102", "A-103", "A-104")),
            ["A-101", "Weld", 3, 20, ""],
            ["A-102", "Weld", 4, 20, "Robot"],
            ["A-104", "Weld", 2.5, 20, ""],
            *([job, "Paint", 1, 0, ""] for job in ("A-101", "A-102", "A-103", "A-104")),
        ],
        "machines": [
            ["machine", "stage", "speed", "hours", "busy until", "set up for"],
            ["Saw", "Cut", 1, "mon-fri 06:00-22:00", "", ""],
            ["Bench", "Weld", 1, "mon-fri 06:00-14:00", "", ""],
            ["Robot", "Weld", 2, "mon-fri 06:00-22:00; sat 06:00-12:00", "", ""],
            ["Booth", "Paint", 1, "mon-fri 06:00-22:00", "", "White"],
        ],
        "changeovers": [
            ["stage", "from", "to", "time (min)"],
            ["Paint", "*", "*", 20],
            ["Paint", "Red", "White", 45],
        ],
        "downtime": [["machine", "from", "to"], ["Robot", noon, noon + timedelta(hours=2)]],
        "pinned": [["job", "stage", "machine", "start"], ["A-101", "Weld", "Bench", ""]],
    }
    pages = [
        Page(name, {heading: cells for heading, *cells in zip(*rows, strict=True)})
        for name, rows in tables.items()
    ]
    return as_xlsx(pages, _GUIDE.splitlines())


def _dotted(settings: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in settings.items():
        if isinstance(value, Mapping):
            yield from ((f"{name}.{member}", each) for member, each in value.items())
        else:
            yield name, value


def _as_yaml(settings: Mapping[str, Any]) -> str:
    text = yaml.safe_dump(dict(settings), allow_unicode=True, sort_keys=False)
    return text.rstrip() if settings else ""


def _comment(text: str) -> str:
    return textwrap.fill(printable(text), 100, initial_indent="# ", subsequent_indent="#   ")
