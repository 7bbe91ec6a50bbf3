"""Richer features of a shop than the paper's. None depends on the unit of time."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from hybrid_sched.arrays import Floats
from hybrid_sched.flowshop import lists
from hybrid_sched.flowshop.generator import estimated_makespan
from hybrid_sched.flowshop.problem import FlowShopProblem
from hybrid_sched.flowshop.simulator.batch import ShopBatch, in_chunks
from hybrid_sched.flowshop.simulator.moore import both_stages_as_one

_OF_SIZE = ("log_jobs", "log_machines", "per_machine")
_OF_TIMES = (
    *("stage1_variation", "stage2_variation", "due_share", "due_spread", "stage2_over_due_spread"),
    *("stages_correlation", "stage1_due_correlation", "stage2_due_correlation"),
)
_OF_SETS = ("share", "over_bound", "load_ratio", "room1", "room2", "edd_over_emdd")
_OF_PASSES = ("shortfall", "meets_bound", "over_moore_skip", "idle1", "idle2", "late", "lateness")
_SETS = ("all", "first", "second", "both")

PROFILE = (
    *_OF_SIZE,
    *_OF_TIMES,
    *(f"{kept}/{name}" for name in _OF_SETS for kept in _SETS),
    *(f"{kept}/{by}/{name}" for name in _OF_PASSES for kept in _SETS for by in ("edd", "emdd")),
)
"""The names of our 91 features. `trial_passes` describes the sets of jobs and the passes."""

_SMALLER = 8
"""Than the simulator's chunks, so that the paper's suite is shared among the cores."""

_FAR = 200
"""Times count as no more than this many mean jobs."""


def profile(shops: Sequence[FlowShopProblem]) -> Tensor:
    """Each shop's `PROFILE`: float32 [shops, features]."""

    def measure(batch: ShopBatch) -> Tensor:
        parts = [part.reshape(-1, len(batch.machines)) for part in _measures(batch)]
        return torch.from_numpy(np.concatenate(parts, dtype=np.float32).T)

    table = torch.empty(len(shops), len(PROFILE))
    for members, rows in in_chunks(measure, shops, torch.device("cpu"), _SMALLER):
        table[members] = rows
    return table


def _measures(batch: ShopBatch) -> Iterator[Floats]:
    from hybrid_sched.flowshop.sequential.trial_passes import Shops, trial_passes  # needs Numba

    orders = batch.ranked(lists.edd), batch.ranked(lists.emdd)
    near_due = torch.minimum(batch.due.clamp(min=0), (batch.stage1 + batch.stage2).sum(0))
    both = both_stages_as_one(batch, near_due, torch.float64)
    a, b, due, both_time, both_due, edd, emdd, real = (
        column.T.contiguous().numpy()
        for column in (batch.stage1, batch.stage2, near_due, *both, *orders, batch.real)
    )
    n, m = real.sum(axis=1), batch.machines.numpy()
    totals, outcomes = trial_passes(Shops(a, b, due, both_time, both_due, edd, emdd, n, m))
    jobs, work1, work2, last_due = totals.T  # [sets, shops]
    on_time, done1, done2, late, lateness = outcomes.transpose(3, 1, 2, 0)  # [sets, orders, shops]
    unit, bound = np.maximum((work1[0] + work2[0] / m) / n, 1e-9), jobs[1]

    def in_jobs(time: Floats) -> Floats:
        squashed: Floats = np.arcsinh((time / unit).clip(-_FAR, _FAR))
        return squashed

    yield from (np.log(n), np.log(m), 1 / m)
    yield from _moments(np.stack([a, b, due], axis=1) / unit[:, None, None], real, m)
    yield jobs / n
    yield np.arcsinh(jobs - bound)
    yield np.log((work1 / unit + 0.1) / (work2 / m / unit + 0.1))
    yield from (in_jobs(last_due - work1), in_jobs(last_due - work2 / m))
    yield np.arcsinh(on_time[:, 0] - on_time[:, 1])
    yield from (np.arcsinh(bound - on_time), 1.0 * (on_time == bound))
    yield np.arcsinh(on_time - on_time[1, 1])
    yield from (in_jobs(last_due[0] - done1), in_jobs(last_due[0] - done2 / m))
    yield from (np.log1p(late), in_jobs(lateness))


def _moments(times: Floats, real: Floats, m: Floats) -> Iterator[Floats]:
    """From stage1, stage2 and due: [shops, 3, jobs]."""
    n = real.sum(axis=1)
    mean = times.sum(axis=2) / n[:, None]
    times -= mean[..., None]
    times *= real[:, None]
    covariance = (times @ times.mT).T / n
    mean, spread = mean.T + 1e-3, np.sqrt(covariance.diagonal().T) + 1e-3
    makespan = estimated_makespan(n * mean[0], n * mean[1] / m, n)
    yield spread[:2] / mean[:2]
    yield from (np.minimum(mean[2] / makespan, 2), np.minimum(spread[2] / makespan, 1))
    yield np.log(mean[1] / (spread[2] + 0.01 * mean[1]))
    yield (covariance / spread / spread[:, None])[np.triu_indices(3, 1)]
