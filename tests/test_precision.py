"""Rounding never produces a proof: huge numbers beside small ones, against exact fractions."""

from fractions import Fraction
from itertools import permutations, product
from math import inf

import brute
import numpy as np
import pytest

import hybrid_sched as hs


def exact(value):
    return inf if value == inf else Fraction(repr(float(value)))


def least_weight(shop):
    columns = zip(shop.stage1, shop.stage2, shop.due, strict=True)
    times = [list(map(exact, job)) for job in columns]
    weight = [1] * len(shop) if shop.weight is None else list(map(Fraction, shop.weight))
    orders = permutations(range(len(shop)))
    return float(min(brute.tardy_weight(order, times, shop.machines, weight) for order in orders))


@pytest.mark.parametrize("method", ["auto", "all-edd-skip", "selector", "policy"])
@pytest.mark.parametrize(("far", "late"), [(1e15, 0), (inf, 0), (1e15 - 0.5, 0), (-1e15, 1)])
def test_a_far_due_date_costs_the_others_no_precision(far, late, method):
    shop = hs.FlowShopProblem([0.25, 0.25, 1], [0.25, 0.25, 1], [0.5, 0.75, far], 1)
    result = hs.solve(shop, method)
    assert (result.objective, result.optimal) == (late, True)
    assert hs.features([shop]).isfinite().all()


def test_far_and_infinite_due_dates_against_exact_fractions():
    random = np.random.default_rng(0)
    for _ in range(150):
        times = random.integers(0, [[9], [9], [30]], (3, 5)) / random.choice([4, 10, 1000])
        times[2, :2] = random.choice([1e15, 1e12, inf, -1e15], 2)
        shop = hs.FlowShopProblem(*times, machines=random.integers(1, 3))
        result = hs.solve(shop, iterations=500)
        assert result.bound == result.objective == least_weight(shop)


def test_a_huge_job_costs_the_others_no_precision_or_is_refused():
    shop = hs.FlowShopProblem([0.25, 0.25, 1e14], [0.25, 0.25, 1], [0.5, 0.5, inf], 1)
    assert hs.solve(shop).objective == 1
    with pytest.raises(hs.InputError, match="job 0 are too fine"):
        hs.FlowShopProblem([0.01, 0.01, 9e14], [0.01, 0.01, 1], [0.02, 0.02, inf], 1)


def test_rounded_times_never_make_a_job_late():
    for times in np.random.default_rng(0).random((100, 6)):
        shop = hs.FlowShopProblem(times, np.zeros(6), times.cumsum(), 1)
        assert hs.solve(shop).objective == 0


@pytest.mark.parametrize("iterations", [1, 3000])
@pytest.mark.parametrize("heavy", [1e9, 1e12, 1e15])
def test_heavy_weights_do_not_hide_light_ones(heavy, iterations):
    random = np.random.default_rng(0)
    for _ in range(100):
        times = random.integers(1, [[9], [12], [30]], (3, 5))
        weight = random.choice([0.1, 0.2, 0.7, heavy], 5)
        shop = hs.FlowShopProblem(*times, random.integers(1, 3), weight)
        result, best = hs.solve(shop, iterations=iterations), least_weight(shop)
        assert result.bound <= best <= result.objective
        assert result.optimal or iterations == 1


@pytest.mark.parametrize("method", ["auto", "min_min", "hopfield"])
def test_long_jobs_do_not_hide_short_ones(method):
    times = [1e12, 1e12, 0.3, 0.3, 0.2, 0.2, 0.2]
    best = min(
        max(sum(exact(t) for t, m in zip(times, sides, strict=True) if m == k) for k in (0, 1))
        for sides in product((0, 1), repeat=len(times))
    )
    result = hs.solve(hs.AssignmentProblem(np.c_[times, times]), method, iterations=50)
    assert result.bound <= best + 0.001
    assert not result.optimal or result.objective <= best + 0.001


def test_float32_and_the_residue_of_sums_mean_what_was_typed():
    big = hs.FlowShopProblem(*np.float32([[2e10], [3e10], [5e10]]), machines=1)
    residue = hs.FlowShopProblem([0.1 + 0.2 - 0.3, 3], [0, 4], [0.3 - 0.1 - 0.2, 9], machines=1)
    assert [result.objective for result in hs.solve([big, residue])] == [0, 0]
