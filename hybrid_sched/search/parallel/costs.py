"""What the moves minimise: the priced work, plus a penalty for each load's excess over a target.

For the makespan the targets are just below the best so far, and only overload is penalised. For
`balance` they are the relaxed optimum's loads, and with a squared penalty the sum is Eq. 12.
"""

from typing import NamedTuple

import numpy as np

from hybrid_sched.compiled.kernels import FixedReals, FixedTable, Ints, Reals, helper, kernel

TIE_BREAK = 1e-6
"""The weight of the total overload in `score`, beside the largest."""


class Costs(NamedTuple):
    times: FixedTable  # [jobs, machines]
    busy: FixedReals
    price: Reals
    penalty: Reals
    target: Reals
    squared: bool


@helper
def penalised(excess: float, squared: bool) -> float:
    return excess * excess if squared else max(excess, 0.0)


@helper
def score(costs: Costs, excess: Reals) -> float:
    """The objective, up to a constant. Among equal makespans, less overload scores better."""
    total, most = 0.0, -np.inf
    for machine, over in enumerate(excess):
        total += over * (costs.price[machine] + over / 2) if costs.squared else max(over, 0.0)
        most = max(most, over)
    return total if costs.squared else most + TIE_BREAK * total


@kernel
def excesses(costs: Costs, machine_of: Ints) -> Reals:
    excess = costs.busy - costs.target
    for job, machine in enumerate(machine_of):
        excess[machine] += costs.times[job, machine]
    return excess
