"""An initial plan: each operation's *home*, and whole plans that keep as much of it as they can."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from hybrid_sched.errors import InputError
from hybrid_sched.search.general.plan import Plan
from hybrid_sched.search.general.plant import Plant, visitors, works
from hybrid_sched.search.general.sequences.timing import timed
from hybrid_sched.shop.checker import Timetable
from hybrid_sched.shop.model import Shop
from hybrid_sched.shop.timing import NONE, ShopTicks
from hybrid_sched.ticks import NEVER, Scale


def in_common_ticks(shop: Shop, initial: Timetable) -> tuple[ShopTicks, Timetable]:
    """The shop and the plan, in finer ticks if the plan has starts between the shop's own.

    That happens when the job with the finest time has gone.
    """
    ticks = shop.ticks
    if ticks.scale.exact and (initial.start != np.rint(initial.start)).any():
        starts = initial.start / ticks.scale.per_unit
        with suppress(InputError):  # no ticks hold them
            if (finer := shop.ticks_holding(starts)).scale.exact:
                return finer, initial._replace(start=finer.scale.moments(starts))
    return ticks, initial


def at_home(plant: Plant, initial: Timetable, scale: Scale) -> Plant:
    """The plant with those homes. An operation has none on a machine that cannot do it now.

    Starts are rounded down, which keeps a feasible plan feasible, and no worse.
    """
    machine = initial.machine.clip(min=0) + plant.first_machine[:-1, None]
    allowed = works(plant, machine, np.arange(len(plant.release))) >= 0
    home = np.where((initial.machine != NONE) & allowed, machine, NONE)
    start = np.where(home != NONE, initial.start.clip(NONE, NEVER), NONE).astype(np.int64)
    # Where times are rounded, each setup, operation and wait before a start can shift it by a tick.
    slip = 0 if scale.exact else 3 * plant.wait.size
    return plant._replace(home_machine=home, home_start=start, home_slip=slip)


def repairs(plant: Plant, initial: Timetable, fresh: Plan) -> Iterator[Plan]:
    """The initial sequences, with the other operations put in as in a `fresh` plan or else last.

    Each is timed twice: with the operations held back to their old starts, and as early as can be.
    """
    known, pinned = plant.home_machine != NONE, plant.pinned_start != NONE
    machine = np.where(known, plant.home_machine, fresh.machine)
    delays = [0, initial.start[known].max(initial=0) + 1]
    for delay in delays if (visitors(plant) & ~known).any() else delays[:1]:
        rank = np.where(known, initial.start, fresh.start + delay)
        rank = np.where(pinned, plant.pinned_start, rank)
        yield timed(plant, machine, rank, np.where(pinned, NONE, plant.home_start))
        yield timed(plant, machine, rank)
