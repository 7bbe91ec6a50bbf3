"""Telling when a `Shop` is one of the two special cases, which have faster engines.

The special case is made from the shop's ticks, so nothing is rounded a second time. Its result is
checked again, as a schedule of the shop.
"""

import numpy as np

from hybrid_sched.arrays import MAX_TIME, MAX_VALUES
from hybrid_sched.assignment.problem import AssignmentProblem
from hybrid_sched.flowshop.problem import FlowShopProblem
from hybrid_sched.shop.checker import Timetable
from hybrid_sched.shop.model import Shop
from hybrid_sched.shop.result import Claims, Result, checked_results
from hybrid_sched.shop.timing import FORBIDDEN, StageTicks

MAX_COPIED_PAIRS = MAX_VALUES // 5
"""The engine for one stage needs a time for each pair. Identical machines are copied out for it
only up to this many."""


def as_flow_shop(shop: Shop) -> FlowShopProblem | None:
    """In ticks, if it is one machine alone or before identical ones, with no other feature."""
    ticks = shop.ticks
    first, *others = ticks.stages
    plain = all(_is_plain(stage) and stage.busy_until is None for stage in ticks.stages)
    if not plain or ticks.release is not None or first.machines > 1 or len(others) > 1:
        return None
    if others and (first.wait is not None or np.ptp(others[0].time, axis=1).any()):
        return None
    # Skipping a stage is as good as taking no time there.
    stage1 = first.time[:, 0].clip(min=0)
    stage2 = others[0].time[:, 0].clip(min=0) if others else np.zeros_like(stage1)
    due = np.full(len(shop), np.inf) if ticks.due is None else np.floor(ticks.due).clip(min=-1)
    due[due > MAX_TIME] = np.inf
    return FlowShopProblem(stage1, stage2, due, ticks.stages[-1].machines, ticks.weight)


def as_assignment(shop: Shop) -> AssignmentProblem | None:
    """In ticks, if it is one stage whose machines may be busy at first, with no other feature."""
    stage, *others = shop.ticks.stages
    if others or not _is_plain(stage) or shop.ticks.release is not None:
        return None
    identical = stage.time.shape[1] == 1
    machines = min(stage.machines, len(shop)) if identical else stage.machines
    if stage.busy_until is not None:
        machines = stage.machines
    if identical and len(shop) * machines > MAX_COPIED_PAIRS:
        return None
    times = np.where(stage.time == FORBIDDEN, np.inf, stage.time)
    return AssignmentProblem(np.broadcast_to(times, (len(shop), machines)), stage.busy_until)


def as_result_of(shop: Shop, special: Result, objectives: tuple[str, ...]) -> Result:
    """The result for a special case that was made here, as one for its shop.

    Its bound carries over if it is for the same objective.
    """
    ticks, stages = shop.ticks, len(shop.stages)
    per_unit = ticks.scale.per_unit
    start = special.start * getattr(special.problem, "scale", 1)
    timetable = Timetable(special.machine[:stages], np.rint(start[:stages]).astype(np.int64))
    bound = special.bound if special.objectives[0] == objectives[0] else 0
    if objectives[0] == "makespan":
        bound /= per_unit
    claims = Claims.one(shop, special.method, bound, per_unit, special.optimal)
    return checked_results(claims, objectives, ticks, timetable)[0]


def _is_plain(stage: StageTicks) -> bool:
    return stage.setup is None and stage.down is None and stage.pinned_machine is None
