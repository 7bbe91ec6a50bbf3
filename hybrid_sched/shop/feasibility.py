"""Finding out early that pins or downtime leave a shop with no schedule.

These tests are necessary, not sufficient: whether everything fits together is as hard as the
scheduling itself, so the search has the last word.
"""

from dataclasses import replace

import numpy as np

from hybrid_sched.arrays import Integers
from hybrid_sched.shop.alone import soonest_ends
from hybrid_sched.shop.checker import Operations, verify_stage
from hybrid_sched.shop.timing import FORBIDDEN, NONE, ShopTicks, StageTicks
from hybrid_sched.ticks import NEVER


def check_possible(shop: ShopTicks) -> None:
    """Raise a `Breach` for an operation that cannot run even if no unpinned job is in its way."""
    ready = np.zeros(len(shop), np.int64) if shop.release is None else shop.release.copy()
    followed = _jobs_at_risk(shop)
    for number, stage in enumerate(shop.stages):
        _check_pins(number, stage, ready)
        jobs = np.flatnonzero(followed & stage.visits)
        end, machine = soonest_ends(stage, jobs, ready[jobs])
        rule = "the machine has no working time left for it"
        if not stage.pause:
            rule = "it cannot pause, and is longer than any working window that is left for it"
        Operations(number, stage, jobs, machine, ready[jobs]).require(end < NEVER, rule)
        ready[jobs] = end if stage.wait is None else end + stage.wait[jobs]


def _jobs_at_risk(shop: ShopTicks) -> np.ndarray:
    """Those with a pinned start; or all, if some machine goes down for good."""
    at_risk = np.zeros(len(shop), dtype=bool)
    for stage in shop.stages:
        if stage.pinned_start is not None:
            at_risk |= stage.pinned_start != NONE
        if stage.down is not None and any(c.ends[-1] >= NEVER for c in stage.down.calendars):
            at_risk[:] = True
    return at_risk


def _check_pins(number: int, stage: StageTicks, ready: Integers) -> None:
    if stage.pinned_machine is None or stage.pinned_start is None:
        return
    jobs = np.flatnonzero(stage.pinned_machine != NONE)
    # Setups are left out, since a job between two pins may shorten them.
    bare = replace(stage, setup=None)
    pins = Operations(number, bare, jobs, stage.pinned_machine[jobs], stage.pinned_start[jobs])
    pins.require(stage.visits[jobs], "it is pinned at a stage that it skips")
    pins.require(stage.work(jobs, pins.machine) != FORBIDDEN, "it is pinned where it cannot run")
    timed = pins.rows(pins.start != NONE)
    timed.require(timed.start >= ready[timed.job], "it is pinned to start before it can be there")
    verify_stage(timed, None, np.zeros_like(ready))
