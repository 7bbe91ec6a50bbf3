import pickle
from dataclasses import replace

import numpy as np
import pytest
import torch

import hybrid_sched as hs

GOOD = {"stage1": [4, 2], "stage2": [9, 5], "due": [15, 8], "machines": 3}


@pytest.mark.parametrize("kind", [list, np.array, np.float32, torch.tensor])
def test_decimal_times_are_exact(kind):
    met, missed = (
        hs.FlowShopProblem(kind([0.1]), kind([0.2]), kind([due]), 1) for due in (0.3, 0.299999)
    )
    assert hs.label([met, missed]).tolist() == [[0] * 20, [1] * 20]


@pytest.mark.parametrize("unit", [0.1, 0.001, 1e-9, 1 / 60, 1 / 86400, 1000.25])
def test_the_time_unit_changes_no_count(unit):
    shops = hs.generate(1, jobs=20)
    scaled = [
        replace(shop, stage1=shop.stage1 * unit, stage2=shop.stage2 * unit, due=shop.due * unit)
        for shop in shops
    ]
    assert torch.equal(hs.label(scaled), hs.label(shops))


def test_a_far_due_date_does_not_blur_the_other_times():
    shop = hs.FlowShopProblem([0.125, 1], [0.251, 1], [0.375, 1e12], machines=1)
    assert hs.label([shop]).tolist() == [[1] * 20]


def test_a_shop_is_a_value():
    times = np.array([4.0, 2.0])
    shop = hs.FlowShopProblem(**GOOD | {"stage1": times})
    times[0] = 99
    assert shop == hs.FlowShopProblem(**GOOD) == pickle.loads(pickle.dumps(shop))
    assert shop != replace(shop, machines=2)
    with pytest.raises(ValueError, match="read-only"):
        shop.stage1[0] = 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"stage1": [4, -2], "jobs": ["A", "B"]}, "Job 'B' has stage1 = -2"),
        ({"stage2": [np.nan, 1]}, "Job 0 has stage2 = nan"),
        ({"due": [1, np.nan]}, "Job 1 has due"),
        ({"weight": [1, -1]}, "Job 1 has weight"),
        ({"due": [1]}, "due has 1"),
        ({"due": ["soon", "later"]}, "due must be a list of numbers"),
        ({"due": [[1, 2]]}, "shape"),
        ({"stage1": [], "stage2": [], "due": []}, "at least one job"),
        ({"stage1": [9e14, 9e14]}, "larger unit"),
        ({"machines": 0}, "machines"),
        ({"machines": 2.5}, "machines"),
        ({"machines": True}, "machines"),
        ({"jobs": ["A", "A"]}, "'A' more than once"),
        ({"jobs": ["A"]}, "2 are needed"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(hs.InputError, match=message):
        hs.FlowShopProblem(**GOOD | change)
