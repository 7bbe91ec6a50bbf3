"""Acting on the rules' answers: a job goes if that puts the newcomer on time, or else it does."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor

from hybrid_sched.flowshop.simulator.conflict import Conflict, JobLists, Now, Removal, Rule
from hybrid_sched.flowshop.simulator.dispatch import advance

_LONG_LIST, _FEW_LANES = 128, 40
"""With so many places and so few lanes, a pass costs a fixed time a row, and many rows are gaps in
all the late lanes. Leaving those out then pays."""


class _Trial(NamedTuple):
    """The late lanes of one rule or several, with a job taken out of each."""

    lanes: Tensor
    victim: Tensor
    clock: Tensor  # when the first stage is then free for the newcomer
    free: Tensor


def resolve(lists: JobLists, place: int, late: Sequence[tuple[Rule, Tensor]], now: Now) -> None:
    """In each rule's `late` lanes, turn one job into a gap, and bring `now` up to date."""
    blind = all(hasattr(rule, "blind_to_gaps") for rule, _ in late)
    if blind and place >= _LONG_LIST and len(now.clock) <= _FEW_LANES:
        trial = _without_gaps(lists, place, late, now)
    else:
        trial = _trials([(rule, Conflict(lists, place, lanes, now)) for rule, lanes in late])
    _drop(lists, place, trial, now)


def _without_gaps(
    lists: JobLists, place: int, late: Sequence[tuple[Rule, Tensor]], now: Now
) -> _Trial:
    """`_trials` on the rows that hold a job in some late lane. The first stays, so one is left."""
    needed = lists.jobs[2, : place + 1, torch.cat([lanes for _, lanes in late])].amax(1)
    needed[0] = 1
    rows = needed.nonzero()[:, 0]
    short = replace(lists, jobs=lists.jobs[:, rows], due=lists.due[rows])
    trial = _trials([(rule, Conflict(short, len(rows) - 1, lanes, now)) for rule, lanes in late])
    return trial._replace(victim=rows[trial.victim])


def _trials(asked: Sequence[tuple[Rule, Conflict]]) -> _Trial:
    """Ask each rule. The lists whose outcome it does not know are dispatched again, together."""
    known, replays = [], []
    for rule, conflict in asked:
        answer = rule(conflict)
        victim = (answer.row if isinstance(answer, Removal) else answer).long()
        saved = conflict.stage1.gather(0, victim[None])[0]
        if isinstance(answer, Removal):
            known.append(_Trial(conflict.lanes, victim, conflict.clock - saved, answer.free))
        else:
            trial = _Trial(conflict.lanes, victim, conflict.clock - saved, conflict.idle)
            replays.append((*trial, *_without(conflict, victim, saved)))
    if replays:
        lanes, victim, clock, free, arrival, work = _joined(replays)
        known.append(_Trial(lanes, victim, clock, advance(free, arrival, work)[:-1]))
    return _Trial(*_joined(known))


def _without(conflict: Conflict, victim: Tensor, saved: Tensor) -> tuple[Tensor, Tensor]:
    """The earlier rows' arrivals and second-stage times, with a gap at row `victim` [lanes]."""
    arrival, row = conflict.arrival, victim[None]
    behind = torch.ge(conflict.places, row.to(arrival.dtype), out=torch.empty_like(arrival))
    earlier = torch.addcmul(arrival, behind, saved, value=-1, out=behind)
    return earlier[:-1], conflict.stage2.scatter(0, row, 0)[:-1]


def _joined(parts: Sequence[Sequence[Tensor]]) -> Sequence[Tensor]:
    """Side by side, along the lanes."""
    return parts[0] if len(parts) == 1 else [torch.cat(p, -1) for p in zip(*parts, strict=True)]


def _drop(lists: JobLists, place: int, trial: _Trial, now: Now) -> None:
    """Turn one job a late lane into a gap, and bring `now` up to date."""
    lanes, victim, clock, free = trial
    stage1, stage2 = lists.jobs[:2, place].gather(1, lanes.expand(2, -1))
    end = torch.maximum(clock + stage1, free[0]).add_(stage2)
    helps = (end <= lists.due[place].gather(0, lanes)).logical_and_(victim != place)
    for state, new in ((now.clock[None], clock[None]), (now.free, free)):
        columns = lanes.expand_as(new)
        state.scatter_(1, columns, torch.where(helps, new, state.gather(1, columns)))
    cells = torch.where(helps, victim, place).mul_(len(now.clock)).add_(lanes)
    lists.jobs.view(3, -1).scatter_(1, cells.expand(3, -1), 0)
