"""The headings that the reader knows, the likeliest first.

No such list is complete. So a heading that is on none never makes a column a machine or a stage:
that takes the evidence of `evidence`, or the user's word.
"""

import re
import unicodedata

from hybrid_sched.io.headings import key
from hybrid_sched.io.units import spaced
from hybrid_sched.planning.time.calendar import WEEKDAYS
from hybrid_sched.planning.time.heading_units import heading_basis, heading_name

Headings = dict[str, list[str]]
"""For each role, the `label`s under which its column may stand."""


_MONEY = re.compile(r"(?i)[$€£¥]|\b(eur|usd|gbp|chf|cny|jpy|inr|pln|sek|cost|price)\b")
_SET_UP = re.compile(r"(?i)\bset[- ]up\b")


def label(heading: str) -> str:
    """Its `key`, without what it says in brackets or about pieces: `Penalty (EUR)` is `penalty`."""
    plain = re.sub(r"[(\[].*", "", unicodedata.normalize("NFKC", heading_name(heading))).strip()
    if is_money(heading) and key(plain) not in _WEIGHT:
        return key(heading)  # a `Setup (EUR)` is no time
    has_basis = heading_basis(heading) not in (None, "unclear")
    says_only_how = has_basis and key(plain) in ("", key(heading))
    return "time" if says_only_how else key(plain or heading)


def words(heading: str) -> list[str]:
    return [
        key(word) for word in re.findall(r"[^\W\d_]+|\d+", _SET_UP.sub("setup", spaced(heading)))
    ]


def is_money(heading: str) -> bool:
    return bool(_MONEY.search(heading))


def _keys(text: str, endings: str = "") -> list[str]:
    """From phrases between commas, each alone and with each of the `endings`."""
    return [
        key(f"{stem} {end}".strip()) for stem in text.split(",") for end in ["", *endings.split()]
    ]


VAGUE_IDS = _keys("id, name, ref, reference, batch, lot, item, part, no, nr, #")
"""These may name a row or a product as well as a job."""

_WEIGHT = _keys("weight, weights, job weight, penalty, late penalty")
_JOB = (
    _keys(
        "job, order, work order, production order, prod order, shop order, manufacturing order, "
        "wo, mo, task, auftrag, sales order, so",
        "id no nr number name code ref s",
    )
    + VAGUE_IDS
)
_STAGE = _keys(
    "stage, work centre, work center, workstation, station, department, arbeitsplatz, process, "
    "operation, op, step",
    "name id",
)
_MACHINE = _keys("machine, resource, line, equipment, maschine", "name id no")
_TIME = _keys(
    "time, duration, processing time, process time, proc time, run, run time, operation time, pt, "
    "rate, work, hours, minutes, seconds, dauer, zeit, durée, duración, tiempo, tempo"
)
_START = _keys("start, fixed start, pinned start", "date time at")

OF_JOBS: Headings = {
    "job": _JOB,
    "due": _keys("due", "date time datetime by at on day")
    + _keys("delivery date, ship date, promise date, promised date, required date, deadline")
    + _keys("date due, delivery, need by, needed by, required by, ship by, liefertermin"),
    "release": _keys("release, ready, arrival, earliest start, material available", "date time at")
    + _keys("material date, available from, available date, not before, start after"),
    # `Priority` is no weight: there, 1 usually means the most urgent.
    "weight": _WEIGHT,
    "family": _keys("family, product family, setup family, setup group, setup class"),
    "quantity": _keys("quantity, qty, order quantity, order qty, pieces, pcs, units, lot size")
    + _keys("batch size, menge, stückzahl, anzahl, quantité, cantidad"),
    "status": _keys("status, state, order status, job status, operation status"),
    "done": _keys("done, finished, complete, completed"),
}

LIKE_A_FAMILY = _keys("colour, color, mould, mold, tool, die, recipe", "no id")
"""What a machine is changed over for, if no column is called a family."""

OF_OPERATIONS: Headings = {
    "stage": _STAGE,
    "step": _keys(
        "step, op, oper, operation, seq, sequence, op seq, pos, position, vorgang", "no nr number"
    ),
    "time": _TIME,
    "setup": _keys("setup, changeover, rüstzeit, rüsten", "time"),
    "wait": _keys("wait, waiting, lag, queue, transfer, transport", "time after"),
    "machine": _MACHINE + _keys("fixed, pinned, assigned", "machine line")[1:],
    "start": _START,
}

OF_SHEETS: dict[str, Headings] = {
    "machines": {
        "stage": _STAGE,
        "machine": [*_MACHINE, "name", "id"],
        "speed": _keys("speed, speed factor"),
        "hours": _keys("hours, working hours, shifts, shift, calendar"),
        "weekdays": _keys("weekdays, days, working days"),
        "busy until": _keys("busy, booked, occupied", "until till"),
        "free from": _keys("available, free, ready", "from at"),
        "set up for": _keys("set up for, current family, current setup"),
    }
    | {day: [day, day[:3]] for day in WEEKDAYS},
    "changeovers": {
        "stage": _STAGE,
        "machine": _MACHINE,
        "from": _keys("from, from to", "family"),
        "to": [*_keys("to", "family"), "family"],
        "time": _TIME + OF_OPERATIONS["setup"],
    },
    "downtime": {
        "stage": _STAGE,
        "machine": _MACHINE,
        "day": _keys("date, day, holiday"),
        "from": _keys("from, start, begin", "date time"),
        "to": _keys("to, until, end", "date time"),
    },
    "pinned": {"job": _JOB, "stage": _STAGE, "machine": _MACHINE, "start": _START},
}
OF_SHEETS["holidays"] = OF_SHEETS["downtime"]

SHEETS = {
    spelling: name
    for name, spellings in {
        "jobs": "jobs, job",
        "operations": "operations, operation, routing, routings",
        "machines": "machines, machine, resources",
        "changeovers": "changeovers, changeover, setups, setup, setup times",
        "downtime": "downtime, downtimes, maintenance, breakdown, breakdowns, outages, stoppages",
        "holidays": "holidays, holiday",
        "pinned": "pinned, pins, fixed",
    }.items()
    for spelling in _keys(spellings)
}
"""The table that each name of a sheet or a file stands for."""

_NOUNS = "stage|step|operation|op|process|phase|station"
_TIME_WORD = "(?:time|duration|processingtime)"
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_NUMBERED_STAGE = re.compile(
    rf"{_TIME_WORD}?(?:(?:{_NOUNS}|s|p|t|(?<=[a-z]))(\d+)|({'|'.join(_ORDINALS)})(?:{_NOUNS}))"
    rf"{_TIME_WORD}?"
)


def stage_number(heading: str) -> int | None:
    """2 for `Stage 2 time`, `Step 2` or `Second stage`."""
    if not (match := _NUMBERED_STAGE.fullmatch(label(heading))):
        return None
    return int(match[1]) if match[1] else _ORDINALS.index(match[2]) + 1


SUMMARIES = frozenset(
    _keys("average, avg, best, fastest, gesamt, lead, maximum, mean, minimum, subtotal, sum, summe")
    + _keys("total, totals, σ")
)
"""Words for a time that is about the job as a whole."""

NO_TIMES = SUMMARIES | frozenset(
    _keys(
        "amount, anzahl, anz, area, batch, cavities, cleaning, comment, comments, count, customer, "
        "client, date, description, diameter, height, index, kg, length, liters, litres, lot, "
        "margin, material, max, menge, min, note, notes, order, pos, position, prio, priority, "
        "product, qty, quantity, quantities, rank, remark, remarks, revenue, row, seq, sequence, "
        "size, sku, stk, thickness, tonnage, units, unnamed, urgency, value, volume, week, weight, "
        "width, year"
    )
)
"""Words that speak against a column of numbers being a machine's or a stage's."""

NUMBERED = re.compile(r"(?i)((\b|_)(no|nr|number|id|code)\.?|#|nummer)$")
"""The end of a heading over numbers that are names."""

FILLERS = frozenset(_keys("time, times, duration, hours, minutes, of, no, id, number"))

RULES = frozenset(
    _keys(
        "after, allowed, available, availability, before, blocked, busy, capacity, change, "
        "changeover, deadline, delay, delivery, depends, dependency, downtime, due, earliest, "
        "efficiency, eligible, fixed, frozen, hold, lag, latest, left, locked, maintenance, oee, "
        "penalty, pinned, precedence, predecessor, predecessors, ready, release, setup, slack, "
        "start, successor, wait, waiting"
    )
)
"""Words that make a column look like a rule for the plan. It is honoured or asked about."""

PLACES = frozenset(_keys("machine, machines, resource, line, stage, route, routing, status"))
"""Likewise, unless the column holds a machine's or a stage's times."""

PAST = frozenset(_keys("order, ordered, created, entered, booked, updated, modified, exported"))
PAST |= frozenset(_keys("date, time, on, at, last, entry, creation, invoice"))
"""A column of dates whose heading has only these words is a record of the past."""

REMARKS = frozenset(
    _keys("note, notes, comment, comments, remark, remarks, reason, description, name, location")
)
"""In the tables beside the order book, any other column with no role is asked about."""

MASSES = frozenset(_keys("kg, g, t, lb, lbs, tons, tonnes, oz"))
"""A `Weight (kg)` is not what a job counts for."""
