import statistics
from itertools import product

import pytest

import hybrid_sched as hs
from hybrid_sched.flowshop.dataset import SuiteSplits

WINDOWS = [(low / 5, high / 5) for low in range(1, 5) for high in range(low + 1, 6)]


def test_the_default_is_the_suite_of_section_3_1():
    cells = product([False, True], range(10, 101, 10), [2, 3, 5], WINDOWS, range(10))
    longest = {}
    for shop, (dominant, n, m, (low, high), _) in zip(hs.generate(), cells, strict=True):
        first, second = shop.stage1.sum(), shop.stage2.sum() / m
        estimate = (first + second + (n - 1) * max(first, second)) / n
        assert (len(shop), shop.machines) == (n, m)
        assert low * estimate - 1e-9 <= shop.due.min() <= shop.due.max() <= high * estimate + 1e-9
        assert (shop.due >= shop.stage1 + shop.stage2).any()
        assert min(shop.stage1.min(), shop.stage2.min()) >= 1
        longest[dominant, m] = max(longest.get((dominant, m), 0), shop.stage1.max())
    assert list(longest.values()) == [100, 100, 100, 50, 33, 20]


def test_the_seed_decides_the_shops():
    assert hs.generate(1, seed=0) == hs.generate(1, seed=0) != hs.generate(1, seed=1)


def test_every_setting_applies():
    settings = {"jobs": 4, "machines": 2, "classes": "dominant", "stage1": (3, 6), "stage2": (8, 8)}
    shops = hs.generate(2, due_from=2, due_to=2.01, **settings)
    assert shops == [hs.FlowShopProblem([3] * 4, [8] * 4, [38] * 4, machines=2)] * 2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"replicates": 0}, "replicates"),
        ({"replicates": 10**7}, "limit"),
        ({"seed": -1}, "seed"),
        ({"job": 5}, "Did you mean 'jobs'"),
        ({"jobs": []}, "at least one"),
        ({"stage1": (9, 1)}, "least, greatest"),
        ({"due_from": 1, "due_to": 0.5}, "due_to"),
        ({"jobs": 1, "due_from": 0, "due_to": 0.1}, "no job can be on time"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(hs.InputError, match=message):
        hs.generate(**settings)


def test_features_are_the_plain_statistics():
    shops = [*hs.generate(4)[::-1], hs.FlowShopProblem([0.5], [1.25], [-3], machines=7)]
    found = hs.features(shops)
    for index in (0, 1000, 2048, 2400):
        shop, summaries = shops[index], (statistics.mean, statistics.pstdev)
        plain = [f(times) for times in (shop.stage1, shop.stage2, shop.due) for f in summaries]
        assert found[index].tolist() == pytest.approx([len(shop), shop.machines, *plain])


def test_correlated_training_shops_are_long_or_short_at_both_stages():
    plain, added = (
        SuiteSplits(jobs=10, replicates=2, correlated=pairs).shops()["train"]
        for pairs in ([], [[20, 400]])
    )
    ties = [statistics.correlation(shop.stage1, shop.stage2) for shop in added[len(plain) :]]
    assert len(ties) == 20
    assert min(ties) > 0.8
