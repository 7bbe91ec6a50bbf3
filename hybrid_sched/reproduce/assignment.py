"""Cui and Shin's experiment: Table 1 under Eq. 12, for 500 iterations."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas import DataFrame

from hybrid_sched.assignment.sources import table1
from hybrid_sched.budget import Budget
from hybrid_sched.compute import one_thread
from hybrid_sched.nn import RBFHopfield
from hybrid_sched.nn.hopfield.training import CascadeCost, descend
from hybrid_sched.papers import printed

ITERATIONS = 500
NETWORKS: dict[str, dict[str, Any]] = {
    "paper settings": {"hidden": 15, "restarts": 1},
    "our defaults": {},
}


def assignments(seeds: Sequence[int]) -> tuple[DataFrame, DataFrame]:
    """Table 2 for each network and seed, and their costs at each iteration."""
    problem, curves = table1(), {}
    found = {("printed", ""): printed("cui_shin_1")["assigned"].to_numpy() - 1}
    with one_thread():
        for title, settings in NETWORKS.items():
            for seed in seeds:
                cascade = RBFHopfield(objective="balance", **settings)
                batch, budget = cascade.prepare(problem, seed), Budget(ITERATIONS)
                cost = CascadeCost(cascade, batch, batch.prices(budget), budget, seed)
                costs = [problem.cost(now.numpy(), "balance") for now in descend(cost, budget)]
                curves[title, seed] = pd.Series(costs, index=np.arange(1, ITERATIONS + 1))
                found[title, str(seed)] = cascade.assignment()
    rows = [
        {"source": source, "seed": seed, "cost": problem.cost(machine, "balance")}
        | {f"load {k}": int(load) for k, load in enumerate(problem.loads(machine), 1)}
        | {"machines of jobs 1 to 15": " ".join(map(str, machine + 1))}
        for (source, seed), machine in found.items()
    ]
    return DataFrame(rows).set_index(["source", "seed"]), DataFrame(curves).rename_axis("iteration")
