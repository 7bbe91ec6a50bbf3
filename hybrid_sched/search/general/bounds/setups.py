"""The setups that a stage cannot avoid.

Each job follows some other, and one job of each family follows a job of another family. Only a
machine's first job is spared that.
"""

import numpy as np

from hybrid_sched.arrays import Integers
from hybrid_sched.search.general.bounds.load import Load
from hybrid_sched.shop.timing import NONE, ShopTicks
from hybrid_sched.ticks import NEVER


def setups_between(shop: ShopTicks, stage: int, load: Load) -> int:
    """The least setup time between the jobs on the stage's machines, not counting their first."""
    return int(_least_setups(shop, stage, load, np.empty(0, np.int64))[len(load.machines) :].sum())


def all_setups(shop: ShopTicks, stage: int, load: Load) -> int:
    """The least setup time at the stage. A machine's first is free only if it has no family yet."""
    set_up_for = shop.stages[stage].set_up_for
    if set_up_for is None:
        return setups_between(shop, stage, load)
    needed = _least_setups(shop, stage, load, np.unique(set_up_for[set_up_for != NONE]))
    return int(needed[np.count_nonzero(set_up_for == NONE) :].sum())


def _least_setups(shop: ShopTicks, stage: int, load: Load, initial: Integers) -> Integers:
    """One for each job, the longest first, if it follows another or an `initial` family."""
    own = shop.stages[stage]
    may_take_time = np.count_nonzero(own.time.max(axis=1) > 0)
    if own.setup is None or may_take_time > len(load.jobs):  # such a job could be a short cut
        return np.empty(0, np.int64)
    families, counts = np.unique(shop.families[load.jobs], return_counts=True)
    table = own.setup.min(axis=0)
    among = table[np.ix_(families, families)]
    within = among.diagonal().copy()
    np.fill_diagonal(among, NEVER)
    entering = np.minimum(among.min(axis=0), table[np.ix_(initial, families)].min(0, initial=NEVER))
    staying = np.minimum(entering, within).repeat(counts - 1)
    # A lone family is entered only by a machine's first job, so that `NEVER` is always left out.
    return -np.sort(-np.append(entering, staying))
