"""What each machine's time is worth, at a stage whose machines are not alike.

They are the prices at which the Hopfield network for that stage alone is in equilibrium.
"""

import numpy as np

from hybrid_sched.assignment.prices import stage_prices, worth_pricing
from hybrid_sched.search.general.plant import Plant, machines_at, works
from hybrid_sched.search.lane import Steps

LEVELS = range(1, 11)
"""Sharper prices would lift no bound by a thousandth."""

STEP_PAIRS, CALL_PAIRS = 200_000, 2000
"""Pricing this many pairs is a step, and any call takes as long as this many."""


def set_prices(plant: Plant, stage: int) -> Steps:
    """Write them to `plant.price`."""
    machines = machines_at(plant, stage)
    work = works(plant, machines, np.arange(len(plant.release))[:, None])
    times = worth_pricing(np.where(work < 0, np.inf, work))
    for prices in stage_prices(times, LEVELS):
        plant.price[machines] = prices
        yield (times.size + CALL_PAIRS) / STEP_PAIRS
