"""Raising one level's bound, a stage at a time."""

from collections.abc import Iterator

from hybrid_sched.search.general.best import Best
from hybrid_sched.search.general.bounds import makespan
from hybrid_sched.search.general.bounds.load import Load, Pool, load_of
from hybrid_sched.search.general.bounds.setups import all_setups, setups_between
from hybrid_sched.search.general.plant import MAKESPAN, SETUP_TIME
from hybrid_sched.search.general.setting import Setting
from hybrid_sched.search.lane import Steps

BUSIEST = 3
"""The due dates are bounded from this many of the stages, those with most work for a machine."""

STEP_JOBS, CALL_JOBS = 10_000, 600
"""A bound from this many jobs is a step, and any bound takes as long as one from this many."""


def raise_bound(setting: Setting, best: Best, level: int) -> Steps:
    for bound in _bounds(setting, level):
        best.prove(level, bound)
        yield (len(setting.ticks) + CALL_JOBS) / STEP_JOBS


def _bounds(setting: Setting, level: int) -> Iterator[float]:
    plant, ticks, objective = setting.plant, setting.ticks, setting.plant.levels[level]
    if objective == MAKESPAN:
        for stage, load in _loads(setting):
            yield makespan.by_machines(plant, load, setups_between(ticks, stage, load))
            yield makespan.by_pool(load, Pool(plant, load))
    elif objective == SETUP_TIME:
        yield sum(all_setups(ticks, stage, load) for stage, load in _loads(setting))
    elif level == 0 and setting.tools.due_bounds:
        from hybrid_sched.search.general.bounds.due_dates import bounds_from

        loads = [load for _, load in _loads(setting)]
        loads.sort(key=lambda load: -Pool(plant, load).reached(load.work.sum(keepdims=True))[0])
        for load in loads[:BUSIEST]:
            yield from bounds_from(plant, setting.alone, load, objective)


def _loads(setting: Setting) -> Iterator[tuple[int, Load]]:
    for stage, least in enumerate(setting.alone.least):
        if least.any():
            yield stage, load_of(setting.plant, setting.alone, stage)
