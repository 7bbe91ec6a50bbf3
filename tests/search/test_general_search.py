"""The general engine's annealers and bounds, on shops too large for it to try everything."""

import subprocess
import sys
from itertools import permutations

import numpy as np
import pytest

import hybrid_sched as hs
from hybrid_sched.search.general import tools


@pytest.fixture
def no_proofs(monkeypatch):
    """Small shops are then treated as large ones are."""
    monkeypatch.setattr(tools, "MAX_EXACT_OPERATIONS", 0)
    monkeypatch.setattr(tools, "ALWAYS_PROVED", 0)


def small_shops_for_the_fast_paths(random):
    for jobs, stages in [(4, 2), (3, 3), (5, 2), (4, 3)] * 5:
        yield hs.Shop(hs.Stage(random.integers(1, 30, jobs), 2) for _ in range(stages))
        yield hs.Shop(hs.Stage(random.integers(1, 30, (jobs, 2))) for _ in range(stages))
        times = random.integers(0, 30, (stages, jobs, 2)).astype(float)
        times[0, 0], times[1, 1, 0] = np.nan, np.inf
        setups = random.integers(0, 20, (stages, 2, jobs, jobs))
        features = {"set_up_for": [0, None], "busy_until": [9, 0], "wait": 3}
        yield hs.Shop(
            [
                hs.Stage(own, setup=table, **features)
                for own, table in zip(times, setups, strict=True)
            ],
            release=random.integers(0, 20, jobs),
        )


def test_the_fast_paths_find_what_branch_and_bound_proves(request):
    shops = list(small_shops_for_the_fast_paths(np.random.default_rng(0)))
    proved = hs.solve(shops, "search", iterations=10**5)
    assert all(result.optimal for result in proved)
    request.getfixturevalue("no_proofs")
    for result, optimum in zip(hs.solve(shops, "search", iterations=60), proved, strict=True):
        assert result.bound <= optimum.objective == result.objective


@pytest.mark.usefixtures("no_proofs")
def test_a_job_can_overtake_another_between_two_stages():
    stages = [hs.Stage([4, 1]), hs.Stage([2, 1])]
    result = hs.solve(hs.Shop(stages, due=[8, 6], release=[0, 3]), iterations=20)
    assert result.objective == 0
    assert result.schedule["job"].tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize("family", ["ffsp", "identical"])
def test_a_shop_and_its_mirror_image_come_out_alike(family):
    (shop,) = hs.generate_shops(family, jobs=30, stages=4, machines=3, seed=1)
    results = hs.solve([shop, hs.Shop(shop.stages[::-1])], "search", iterations=400)
    one, other = (result.objective for result in results)
    assert one == pytest.approx(other, rel=0.03)
    assert max(one, other) <= 1.12 * results[0].bound


def one_machine(seed, **features):
    random = np.random.default_rng(seed)
    times, weight = random.integers(1, 20, (2, 30))
    due = random.integers(20, 200, 30)
    return times, weight, due, hs.Shop([hs.Stage(times, **features)], due=due, weight=weight)


@pytest.mark.parametrize("seed", range(3))
def test_on_one_machine_the_bounds_are_those_of_smith_and_jackson(seed):
    times, weight, due, shop = one_machine(seed)
    smith, jackson = np.argsort(times / weight), np.argsort(due)
    expected = {
        "flow_time": weight[smith] @ times[smith].cumsum(),
        "max_tardiness": (times[jackson].cumsum() - due[jackson]).max(),
    }
    for objective, optimum in expected.items():
        result = hs.solve(shop, "search", objective=objective, time_limit=10**6)
        assert result.objective == result.bound == optimum


@pytest.mark.parametrize("objective", ["tardiness", "tardy_jobs", "makespan"])
def test_the_bounds_allow_for_downtime(objective):
    nights = [[(day + 30, day + 60) for day in range(0, 2000, 60)]]
    shops = [one_machine(0, down=down)[-1] for down in (None, nights)]
    results = hs.solve(shops, "search", objective=objective, iterations=100)
    assert results[0].objective < results[1].bound
    assert results[1].objective <= 1.2 * results[1].bound


def test_prices_lift_the_bound_on_unrelated_machines():
    work = np.random.default_rng(0).integers(1, 20, 60)
    # At equal prices, all the work would seem to fit on the fast machines.
    shop = hs.Shop([hs.Stage(np.outer(work, [1, 4, 4])), hs.Stage(np.ones(60))])
    assert hs.solve(shop, iterations=50).bound >= 0.99 * work.sum() / 1.5


def test_each_family_must_be_set_up_once():
    table = np.random.default_rng(0).integers(10, 14, (5, 5)) * (1 - np.eye(5))
    shop = hs.Shop([hs.Stage(np.ones(40), setup=table, set_up_for=[0])], family=np.arange(40) % 5)
    routes = ([0, *others] for others in permutations(range(1, 5)))
    optimum = min(table[route[:-1], route[1:]].sum() for route in routes)
    result = hs.solve(shop, objective="setup_time", iterations=100)
    assert 40 <= result.bound <= optimum == result.objective


def test_a_tight_plan_with_its_last_operations_pinned_is_found_again():
    for shop in hs.generate_shops("plant", 8, jobs=15, seed=4):
        plan = hs.solve(shop, objective="makespan", iterations=40).schedule
        last = plan[plan["stage"] == 3][["job", "stage", "machine", "start"]]
        pinned = hs.Shop(shop.stages, shop.due, shop.release, shop.weight, shop.family, last.values)
        assert hs.solve(pinned, iterations=400).scores["makespan"] >= last["start"].max()


def test_a_large_plant_ends_better_than_it_starts():
    (shop,) = hs.generate_shops("plant", jobs=2000, stages=5, seed=2)
    first, later = (hs.solve(shop, objective="flow_time", iterations=n) for n in (1, 300))
    assert later.bound < later.objective < 0.9 * first.objective


def test_a_long_job_list_has_about_as_few_tardy_jobs_as_by_moores_rule():
    times, due = np.random.default_rng(0).integers(1, [[100], [60_000]], (2, 2000))
    moore = hs.solve(hs.FlowShopProblem(times, 0 * times, due, machines=1), "search")
    shop = hs.Shop([hs.Stage(times, busy_until=7)], due=due + 7)
    result = hs.solve(shop, "search", objective="tardy_jobs", iterations=100)
    assert moore.optimal
    assert result.bound <= moore.objective <= result.objective <= 1.03 * moore.objective


def test_long_setups_between_all_jobs_are_avoided():
    random = np.random.default_rng(0)
    route, setup = random.permutation(40), random.integers(10, 100, (40, 40))
    setup[route[:-1], route[1:]] = 0  # a hidden route with no setups
    shop = hs.Shop([hs.Stage(np.ones(40), setup=setup)], due=np.full(40, 40))
    assert hs.solve(shop, "search").objective == 0


def test_a_bound_that_says_nothing_is_not_quoted():
    random = np.random.default_rng(0)
    stage = hs.Stage(np.ones(40), setup=random.integers(0, 100, (40, 40)))
    weak = hs.solve(hs.Shop([stage], due=np.full(40, 40)), iterations=20)
    assert weak.bound < weak.objective / 2
    assert "too weak to say" in weak.summary()
    assert "no schedule has" not in weak.summary()


LOADED = """
import sys, hybrid_sched as hs
hs.solve(hs.generate_shops("identical", jobs=30)[0], iterations=1)
print(*sys.modules)
"""


def test_a_solve_compiles_only_the_parts_that_it_needs():
    loaded = subprocess.check_output([sys.executable, "-c", LOADED], text=True).split()
    assert "hybrid_sched.search.general.queues" in loaded
    unneeded = "two_stage", "parallel", "exact", "prices", "due_dates"
    assert not [name for name in loaded if "hybrid_sched" in name and name.endswith(unneeded)]
