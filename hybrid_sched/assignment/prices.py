"""Machine prices at which the relaxed problem, where jobs may be split, is in equilibrium.

They maximise the priced bound (see `bounds`), whose maximum is the linear programme's. That bound
is piecewise linear, so Newton's method climbs a smooth version of it that is gradually sharpened.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from hybrid_sched.assignment.batch import LoadBatch
from hybrid_sched.budget import Budget

SHARPNESS = [2.0**power for power in range(1, 16)]
STEPS_A_LEVEL = 5
MAX_NEWTON_MACHINES = 256
"""With more machines, only the Hessian's diagonal is used."""

_BARRIER = 0.01
"""Weight of the logarithmic barrier that keeps prices positive, at a sharpness of 1."""

_REACH = 8
"""The most that one step changes a log price, in units of the smoothing."""

_TINY = 1e-30


class _Point(NamedTuple):
    value: Tensor  # [instances, 1, 1]
    spent: Tensor  # [instances, machines, jobs]: each job's smoothed cost, by machine
    cost: Tensor  # [instances, 1, jobs]


def equilibrium_prices(batch: LoadBatch, budget: Budget | None = None) -> Tensor:
    """Positive prices that sum to 1, float64 [instances, machines, 1], in half the time at most."""
    log_times = (batch.times + batch.barred).double().clamp_(min=_TINY).log_()
    busy, machines = batch.busy.double(), batch.busy.shape[1]
    prices = torch.full_like(busy, 1 / machines)
    for sharpness in SHARPNESS:
        point = _smoothed(prices, log_times, busy, sharpness)
        barrier = _BARRIER / sharpness / machines * point.value + _TINY
        reach = torch.ones_like(barrier)
        for _ in range(STEPS_A_LEVEL):
            if budget and budget.spent > 0.5:
                return prices
            change = _newton_step(prices, busy, point, sharpness, barrier)
            largest = change.abs().amax(dim=1, keepdim=True)
            trial = (
                prices
                * (change * reach / (largest / min(2, _REACH / sharpness)).clamp(min=1)).exp()
            )
            trial /= trial.sum(dim=1, keepdim=True)
            there = _smoothed(trial, log_times, busy, sharpness)
            gain = there.value - point.value + barrier * (trial / prices).log().sum(1, keepdim=True)
            better = gain > 0
            prices = torch.where(better, trial, prices)
            point = _Point(*(torch.where(better, *pair) for pair in zip(there, point, strict=True)))
            reach = torch.where(better, (reach * 2).clamp(max=1), reach / 4)
    return prices


def _smoothed(prices: Tensor, log_times: Tensor, busy: Tensor, sharpness: float) -> _Point:
    """The bound with each job's least priced time replaced by (Σ priced^−s)^(−1/s)."""
    logits = (log_times + prices.log()).mul_(-sharpness)
    top = logits.amax(dim=1, keepdim=True)
    weights = logits.sub_(top).clamp_(min=-60).exp_()
    total = weights.sum(dim=1, keepdim=True)
    cost = ((top + total.log()) / -sharpness).exp()
    value = cost.sum(dim=2, keepdim=True) + (prices * busy).sum(dim=1, keepdim=True)
    return _Point(value, weights.mul_(cost / total), cost)


def _newton_step(
    prices: Tensor, busy: Tensor, point: _Point, sharpness: float, barrier: Tensor
) -> Tensor:
    """The relative change of the prices that keeps their sum."""
    earned = point.spent.sum(dim=2, keepdim=True)
    sides = torch.cat([earned + prices * busy + barrier, prices], dim=2)
    if prices.shape[1] <= MAX_NEWTON_MACHINES:
        curvature = torch.diag_embed(earned[..., 0]) - point.spent @ (point.spent / point.cost).mT
        hessian = (sharpness + 1) * curvature + torch.diag_embed(
            barrier[..., 0].expand_as(prices[..., 0])
        )
        solved = torch.linalg.solve_ex(hessian, sides).result
    else:
        solved = sides / ((sharpness + 1) * earned + barrier)
    uphill, along = solved.split(1, dim=2)
    step: Tensor = uphill - along * (prices.mT @ uphill) / (prices.mT @ along)
    return step
