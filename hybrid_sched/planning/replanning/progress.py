"""How far each operation has got, by a column of status and by what an earlier plan expected."""

from collections.abc import Mapping, Sequence
from enum import IntEnum

import numpy as np

from hybrid_sched.arrays import Integers
from hybrid_sched.errors import InputError, Question
from hybrid_sched.io.column import Column
from hybrid_sched.io.headings import key, matches, quoted
from hybrid_sched.planning.replanning.earlier import Earlier
from hybrid_sched.planning.tables.draft import Draft
from hybrid_sched.planning.tables.evidence import YES
from hybrid_sched.planning.tables.layout import Layout


class State(IntEnum):
    UNSTATED = 0
    UNFINISHED = 1  # which leaves open whether it has begun
    WAITING = 2
    RUNNING = 3
    DONE = 4
    HELD = 5  # or cancelled: it is not to be planned


MEANINGS = {
    "open": State.UNFINISHED,
    "waiting": State.WAITING,
    "running": State.RUNNING,
    "done": State.DONE,
    "hold": State.HELD,
}
"""What `status.VALUE=` may say, beside a stage's name or `after` and that name."""

_SPELLINGS = {
    "open": "open, released, firm, confirmed, active, no, n, false, 0, offen",
    "waiting": "waiting, not started, new, planned, scheduled, queued, pending, to do, ready",
    "running": "running, in progress, in process, started, wip, in production",
    "done": "done, finished, complete, completed, closed, shipped, delivered, fertig, erledigt",
    "hold": "hold, on hold, cancelled, canceled, blocked",
}
_WORDS = {key(word): meaning for meaning, text in _SPELLINGS.items() for word in text.split(",")}
_TICKS = dict.fromkeys(YES, "done")
"""These mean that a job is done only under a heading such as `Done`."""

Status = tuple[State, int | None]
"""What a cell says, and of which stage if it names one."""


def stated_states(
    draft: Draft, layout: Layout, told: Mapping[str, str], earlier: Earlier
) -> Integers:
    """What the order book says of each operation: [stages, jobs]."""
    stated = np.zeros((len(draft.stages), len(draft.jobs)), np.int64)
    for role in ("status", "done"):
        for stage, jobs, column in layout.by_operation(role):
            for job, (state, at) in zip(jobs, _read(column, role, draft, told), strict=True):
                # A job's status may be repeated on each of its rows.
                own = state if at is None else _beside(stage, state, at)
                stated[stage, job] = max(stated[stage, job], own)
        if of_jobs := layout.by_job(role):
            statuses = _read(of_jobs, role, draft, told)
            # Beside statuses that follow the work, an open job is one that has not begun.
            detailed = any(state == State.RUNNING or at is not None for state, at in statuses)
            for job, (state, at) in enumerate(statuses):
                if state != State.UNSTATED:
                    state = State.WAITING if detailed and state == State.UNFINISHED else state
                    by_stage = _of_job(draft, job, (state, at), earlier)
                    stated[:, job] = np.maximum(stated[:, job], by_stage)
    return stated


def settled_states(draft: Draft, stated: Integers, earlier: Earlier, dated: bool) -> Integers:
    """What the order book states, and where it is silent what the earlier plan expected.

    Each is `WAITING`, `RUNNING`, `DONE` or `HELD`. Unless the plan is `dated`, no time has passed.
    """
    visits = draft.visits
    expected = np.select(
        [(earlier.end <= 0) & dated, (earlier.start < 0) & (earlier.machine >= 0)],
        [State.DONE, State.RUNNING],
        State.WAITING,
    )
    states = np.where(stated == State.UNSTATED, expected, stated)
    unfinished = stated == State.UNFINISHED
    states[unfinished] = np.where(expected == State.RUNNING, State.RUNNING, State.WAITING)[
        unfinished
    ]

    # A job on hold keeps what it has done, unless the plan thought it finished altogether.
    under_way = (visits & (expected != State.DONE)).any(axis=0)
    states[(stated == State.HELD) & (expected == State.DONE) & under_way] = State.DONE

    # What has begun shows that all before it is done. What has not holds up all after it.
    begun = visits & np.isin(stated, [State.RUNNING, State.DONE])
    states[(_any_before(begun[::-1])[::-1]) & (stated == State.UNSTATED)] = State.DONE
    contradicted = visits & (states != State.DONE) & (stated != State.UNSTATED)
    states[_any_before(contradicted) & (stated <= State.UNFINISHED)] = State.WAITING
    states[_any_before(visits & (states == State.HELD)) & (states != State.DONE)] = State.HELD
    # A job is at one stage at a time.
    states[_any_before(visits & (states < State.DONE)) & (states == State.RUNNING)] = State.WAITING
    return np.where(visits, states, State.DONE)


def _any_before(marks: np.ndarray) -> np.ndarray:
    """Whether the job has a mark at some earlier stage."""
    before: np.ndarray = marks.cumsum(axis=0) > marks
    return before


def _beside(stage: int, state: State, at: int) -> State:
    """The state at one stage, of a job that has that state `at` another."""
    return State.DONE if stage < at else state if stage == at else State.WAITING


def _of_job(draft: Draft, job: int, status: Status, earlier: Earlier) -> list[State]:
    """A whole job's status, for each of its stages. The earlier plan holds where it agrees."""
    (state, at), stages = status, range(len(draft.stages))
    if at is not None:
        return [_beside(stage, state, at) for stage in stages]
    if state not in (State.UNFINISHED, State.RUNNING):
        return [state] * len(stages)
    route = [stage for stage in stages if (draft.stages[stage].times[job] > 0).any()] or [0]
    expected_done = (earlier.end[route, job] <= 0).all()
    if state == State.UNFINISHED:
        return [State.WAITING if expected_done else State.UNSTATED] * len(stages)
    if (
        (earlier.start[route, job] < 0) | (earlier.end[route, job] <= 0)
    ).any() and not expected_done:
        return [State.UNSTATED] * len(stages)
    return [_beside(stage, state, route[-1 if expected_done else 0]) for stage in stages]


def _read(column: Column, role: str, draft: Draft, told: Mapping[str, str]) -> list[Status]:
    stages, texts = [stage.name for stage in draft.stages], column.texts()
    words = _WORDS | (_TICKS if role == "done" else {})
    words |= {key(value): str(meaning) for value, meaning in told.items()}
    known: dict[str, Status | None] = {"": (State.UNSTATED, None)}
    for text in dict.fromkeys(filter(None, texts)):
        is_stage = role == "done" and matches(text, stages)
        known[text] = _meaning(words.get(key(text), f"after {text}" if is_stage else text), stages)
        if known[text] is None and key(text) in words:
            raise InputError(f"status.{text} must be {_choices(stages)}.")
    unclear = {text: _likeliest(text, stages) for text, status in known.items() if status is None}
    for text, meaning in list(unclear.items()):
        # "Cut" may mean that cutting is done. If no time for that is left, nothing hangs on it.
        _, at = known[text] = _meaning(meaning, stages) or (State.UNSTATED, None)
        if at is None or len(texts) != len(draft.jobs):
            continue
        if not (draft.stages[at].times[np.array(texts) == text] > 0).any():
            del unclear[text]
    if unclear:
        raise _question(column, unclear, stages)
    return [known[text] or (State.UNSTATED, None) for text in texts]


def _meaning(text: str, stages: Sequence[str]) -> Status | None:
    if text.lower() in MEANINGS:
        return MEANINGS[text.lower()], None
    after = text.lower().startswith("after ")
    found = matches(text[len("after ") :] if after else text, stages)
    return (State.DONE if after else State.RUNNING, found[0]) if found else None


def _likeliest(text: str, stages: Sequence[str]) -> str:
    """Such as `after Cutting` for `Cut` or `Welded`."""
    stem = key(text).removesuffix("ed")
    found = [stage for stage in stages if len(stem) > 2 and key(stage).startswith(stem)]
    return f"after {found[0]}" if found else "open"


def _question(column: Column, unclear: Mapping[str, str], stages: Sequence[str]) -> Question:
    many = len(unclear) > len(MEANINGS) + 2 * len(stages)  # then it is a column of remarks
    answer = {f"status.{text}": meaning for text, meaning in unclear.items()}
    return column.question(
        column.texts().index(next(iter(unclear))),
        f"say what {quoted(unclear)} means, with status.VALUE= and {_choices(stages)}. To plan "
        "every job whatever this column says, use ignore=.",
        {"ignore": column.heading} if many else answer,
    )


def _choices(stages: Sequence[str]) -> str:
    named = f", {stages[0]!r} while it runs there, or 'after {stages[0]}'" if stages[0] else ""
    return ", ".join(MEANINGS) + named
