"""Machine prices at which the relaxed problem, where jobs may be split, is in equilibrium.

They maximise the priced bound (see `bounds`), whose maximum is the linear programme's. That bound
is piecewise linear, so Newton's method climbs a smooth version of it that is gradually sharpened:
each job's least priced time is replaced by (Σ priced^−s)^(−1/s), for a *sharpness* s.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hybrid_sched.arrays import Floats
from hybrid_sched.assignment import bounds
from hybrid_sched.compiled.kernels import FixedReals, FixedTable, Reals, RealTable, helper, kernel

LEVELS = range(1, 16)
"""Powers of 2 for the sharpness."""

STEPS_A_LEVEL = 5
MAX_NEWTON_MACHINES = 256
"""With more machines, only the Hessian's diagonal is used."""

_MAX_SPLIT = 32
"""A job that is split over more machines adds only to that diagonal."""

_BARRIER = 0.01
"""Weight of the logarithmic barrier that keeps prices positive, at a sharpness of 1."""

_REACH = 8
"""The most that one step changes a log price, in units of the smoothing."""

_SETTLED = 1e-4
"""A step that promises less than this, in units of the smoothing, ends its level."""

_NEGLIGIBLE = 1e-9


class _Relaxation(NamedTuple):
    times: FixedTable  # [jobs, machines]
    busy: FixedReals
    level: int
    stride: int  # while the smoothing is coarse, one job in this many stands for all


def refine(
    times: Floats,
    busy: Floats,
    prices: Floats,
    levels: Sequence[int] = LEVELS,
    ideal: float = math.inf,
) -> Iterator[None]:
    """Improve positive `prices` that sum to 1, in place, a step at a time.

    They are for the makespan, or for `balance` if its `ideal` load is given.
    """
    may_stay_idle = ideal == math.inf and busy.any()
    for level in levels:
        stride = max(1, len(times) // (len(prices) * 4 ** (level + 1) + 1024))
        for _ in range(STEPS_A_LEVEL):
            relaxation = _Relaxation(times, busy, level, stride)
            if may_stay_idle:
                relaxation = _without_idle_time(relaxation, prices)
            moved = _newton_step(relaxation, prices, ideal)
            yield
            if not moved:
                break


def worth_pricing(times: Floats) -> Floats:
    """The rows of `times` [jobs, machines] that have a machine, and take time on every one."""
    least = times.min(axis=1)
    return np.ascontiguousarray(times[(least > 0) & (least < np.inf)], np.float64)


def stage_prices(times: Floats, levels: Sequence[int]) -> Iterator[Floats]:
    """Ever better prices, 1 on average, for machines that are all free from the start.

    Args:
        times: As from `worth_pricing`, with inf where a pair is not allowed.
    """
    prices, busy = np.full(times.shape[1], 1 / times.shape[1]), np.zeros(times.shape[1])
    times.flags.writeable = busy.flags.writeable = False  # as the kernels' types say
    for _ in refine(times, busy, prices, levels) if len(times) else ():
        yield prices / prices.mean()


def _without_idle_time(problem: _Relaxation, prices: Floats) -> _Relaxation:
    """A machine that is busy past the makespan does not lengthen it, and only has no room."""
    work = _smoothed(problem, prices, np.zeros(len(prices)), np.empty((0, 0)))
    busy = np.minimum(problem.busy, bounds.level(work, prices, problem.busy))
    busy.flags.writeable = False  # as the kernels' types say
    return problem._replace(busy=busy)


@kernel
def _smoothed(problem: _Relaxation, prices: Reals, earned: Reals, coupling: RealTable) -> float:
    """The smooth priced work. It adds each machine's part to `earned`, and ties to `coupling`."""
    machines, sharpness, value = len(prices), 2.0**problem.level, 0.0
    reach = _NEGLIGIBLE ** (-1 / sharpness)
    used, share = np.empty(machines, np.int64), np.empty(machines)
    for job in range(0, len(problem.times), problem.stride):
        least, count, total = np.inf, 0, 0.0
        for machine in range(machines):
            least = min(least, problem.times[job, machine] * prices[machine])
        for machine in range(machines):
            used[count], share[count] = machine, problem.times[job, machine] * prices[machine]
            count += share[count] < least * reach
        for rank in range(count):
            share[rank] = least / share[rank]
        for _ in range(problem.level):
            for rank in range(count):
                share[rank] *= share[rank]
        for rank in range(count):
            total += share[rank]
        cost = problem.stride * least * total ** (-1 / sharpness) if count else 0.0
        value += cost
        for rank in range(count):
            earned[used[rank]] += cost / total * share[rank]
        for rank in range(count if len(coupling) and count <= _MAX_SPLIT else 0):
            spent = cost / total**2 * share[rank]
            for other in range(count):
                coupling[used[rank], used[other]] -= spent * share[other]
    return value


@helper
def _solve(coupling: RealTable, diagonal: Reals, sides: RealTable) -> None:
    """Divide each row of `sides` by the positive definite matrix `coupling` + `diagonal`."""
    size = len(coupling)
    for pivot in range(size):
        diagonal[pivot] += coupling[pivot, pivot]
        for row in range(pivot + 1, size):
            factor = coupling[pivot, row] / diagonal[pivot]
            for column in range(np.uint64(row), np.uint64(size)):
                coupling[row, column] -= factor * coupling[pivot, column]
            for side in range(len(sides)):
                sides[side, row] -= factor * sides[side, pivot]
    for side in range(len(sides)):
        for row in range(len(diagonal) - 1, -1, -1):
            for column in range(row + 1, size):
                sides[side, row] -= coupling[row, column] * sides[side, column]
            sides[side, row] /= diagonal[row]


@kernel
def _newton_step(problem: _Relaxation, prices: Reals, ideal: float) -> bool:
    """Whether it found better prices. For `balance`, a spring pulls them towards being equal."""
    machines, sharpness = len(prices), 2.0**problem.level
    size = machines if machines <= MAX_NEWTON_MACHINES else 0
    earned, coupling = np.zeros(machines), np.zeros((size, size))
    work = _smoothed(problem, prices, earned, coupling)
    value = work + (prices * problem.busy).sum()
    barrier = _BARRIER / sharpness / machines * value
    spring = max(value - ideal, 0) / (prices * prices).sum()

    diagonal, sides = np.empty(machines), np.empty((2, machines))
    for machine, price in enumerate(prices):
        diagonal[machine] = earned[machine] + (barrier + spring * price**2) / (sharpness + 1)
        sides[0, machine] = earned[machine] + price * (problem.busy[machine] - spring * price)
        sides[0, machine] += barrier
        sides[1, machine] = price
    slope = sides[0].copy()
    _solve(coupling, diagonal, sides)
    # The relative change of the prices that keeps their sum.
    along = (prices * sides[0]).sum() / (prices * sides[1]).sum()
    change = (sides[0] - along * sides[1]) / (sharpness + 1)
    if not (slope * change).sum() > _SETTLED * value / sharpness:
        return False

    length = min(1, min(2, _REACH / sharpness) / np.abs(change).max())
    for _ in range(3):
        trial = prices * np.exp(length * change)
        trial /= trial.sum()
        gain = _smoothed(problem, trial, earned, np.empty((0, 0))) - value
        gain += (trial * problem.busy).sum()
        for new, old in zip(trial, prices):  # noqa: B905 (Numba's zip has no strict)
            gain += barrier * np.log(new / old) - spring * (new**2 - old**2) / 2
        if gain > 0:
            for machine in range(machines):
                prices[machine] = trial[machine]
            return True
        length /= 4
    return False
