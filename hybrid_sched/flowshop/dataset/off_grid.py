"""Flow shops off the paper's grid, so that what is learned holds for other plants too."""

import numpy as np

from hybrid_sched.arrays import log_uniform
from hybrid_sched.flowshop.generator import estimated_makespan
from hybrid_sched.flowshop.problem import FlowShopProblem

LOAD_RATIOS = 0.4, 2.5
"""The range of the first stage's load over the second's."""

CLOSE_TIES, CLOSE_LOAD_RATIOS = (0.95, 1), (0.7, 1.5)
"""The correlations and load ratios of shops whose jobs are long or short at both stages alike. That
calls for another order only if both stages are busy, so their loads are kept close."""


def off_grid_shops(
    count: int,
    random: np.random.Generator,
    most_jobs: int,
    most_machines: int,
    correlated: bool = False,
) -> list[FlowShopProblem]:
    """Each shop draws its size, its times' distribution, correlation and ratio, and its window."""
    return [_shop(random, most_jobs, most_machines, correlated) for _ in range(count)]


def _shop(
    random: np.random.Generator, most_jobs: int, most_machines: int, correlated: bool
) -> FlowShopProblem:
    jobs = round(log_uniform(random, max(min(4, most_jobs), most_jobs / 20), most_jobs))
    machines = int(log_uniform(random, 1, most_machines + 1))
    first, other = random.normal(size=(2, jobs))
    tie = float(random.choice([0, random.uniform(-0.8, 1), random.uniform(0.5, 1)]))
    if correlated:
        tie = random.uniform(*CLOSE_TIES)
    normal = np.stack([first, tie * first + np.sqrt(1 - tie**2) * other])
    if random.random() < 0.5:
        times = np.exp(normal * random.uniform(0.2, 1.3))
    else:  # close to uniform
        times = 1 + np.tanh(0.85 * normal) * min(1, random.uniform(0.4, 2))
    times /= times.mean(axis=1, keepdims=True)
    times[0] *= log_uniform(random, *(CLOSE_LOAD_RATIOS if correlated else LOAD_RATIOS)) / machines
    stage1, stage2 = np.ceil(times * log_uniform(random, 40, 200))
    low = random.uniform(0, 0.85)
    share = random.uniform(low, random.uniform(low + 0.1, 1.15), jobs)
    due = np.ceil(share * estimated_makespan(stage1.sum(), stage2.sum() / machines, jobs))
    return FlowShopProblem.from_ticks(
        np.array([[stage1, stage2, due]], np.int64), np.array([machines])
    )[0]
