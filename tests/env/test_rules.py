from math import inf

import numpy as np
import pytest
import torch
from plain_shop import all_scores

import hybrid_sched as hs
from hybrid_sched.env.rules import KEYS
from hybrid_sched.learning import rule_table

PLAIN_KEYS = {
    "fifo": lambda ready, work, tail, due, weight, now: ready,
    "spt": lambda ready, work, tail, due, weight, now: work,
    "lpt": lambda ready, work, tail, due, weight, now: -work,
    "wspt": lambda ready, work, tail, due, weight, now: work / weight,
    "mwkr": lambda ready, work, tail, due, weight, now: -work - tail,
    "lwkr": lambda ready, work, tail, due, weight, now: work + tail,
    "edd": lambda ready, work, tail, due, weight, now: due,
    "mdd": lambda ready, work, tail, due, weight, now: max(due, now + work + tail),
    "slack": lambda ready, work, tail, due, weight, now: due - work - tail,
    "cr": lambda ready, work, tail, due, weight, now: (due - now) / (work + tail),
}


def plain_ends(times, machines, release, due, weight, key):
    """The textbook's: whenever a machine is free and jobs wait, the least key goes on it."""
    ready = list(release)
    for stage, works in enumerate(times):
        free, waiting = [0] * machines, list(range(len(works)))
        while waiting:
            now = max(min(free), min(ready[job] for job in waiting))
            tails = times[stage + 1 :].sum(axis=0)
            keys = {j: key(ready[j], works[j], tails[j], due[j], weight[j], now) for j in waiting}
            job = min((j for j in waiting if ready[j] <= now), key=keys.get)
            ready[job] = free[free.index(min(free))] = now + works[job]
            waiting.remove(job)
    return ready


def test_every_rule_has_a_name():
    assert tuple(KEYS) == hs.DISPATCH_RULES


@pytest.mark.parametrize("rule", PLAIN_KEYS)
def test_the_rules_are_the_textbooks(rule, device):
    random, shops, expected = np.random.default_rng(1), [], []
    for jobs, stages, machines in [(15, 3, 2), (9, 1, 1), (20, 2, 4)]:
        times, weight = random.integers(1, 9, (stages, jobs)), random.integers(1, 3, jobs)
        release, due = random.integers(0, 20, jobs), random.integers(5, 60, jobs)
        shops.append(hs.Shop([hs.Stage(own, machines) for own in times], due, release, weight))
        expected.append(plain_ends(times, machines, release, due, weight, PLAIN_KEYS[rule]))
    results = hs.solve(shops, rule, device=device)
    assert [result.end[-1].tolist() for result in results] == expected
    assert {result.method for result in results} == {rule}


def test_johnsons_rule_is_optimal_on_two_machines():
    shops = hs.generate_shops("identical", 10, jobs=4, stages=2, machines=1)
    best = [result.objective for result in hs.solve(shops)]
    assert hs.label(shops, ["johnson"])[:, 0].tolist() == best


def test_atc_is_smiths_rule_when_all_are_late_and_goes_by_slack_when_none_is():
    def order(due):
        shop = hs.Shop([hs.Stage([4, 3, 2])], due=due, weight=[4, 1, 1])
        return hs.solve(shop, "atc").schedule["job"].tolist()

    assert (order([0, 0, 0]), order([300, 100, 200])) == ([0, 2, 1], [1, 2, 0])


def test_the_shortest_setup_keeps_a_family_together():
    stage = hs.Stage([1] * 6, setup=[[0, 5], [5, 0]], set_up_for=1)
    assert hs.solve(hs.Shop([stage], family=[0, 1] * 3), "sst").scores["setup_time"] == 5


@pytest.mark.parametrize("objective", hs.OBJECTIVES)
def test_labels_and_bounds_lie_on_either_side_of_the_optimum(small, objective):
    specs, shops = zip(*small[hs.OBJECTIVES.index(objective) :: 6], strict=True)
    labels, rule = hs.label(shops, objective=objective), hs.DISPATCH_RULES.index("atc")
    for spec, shop, costs in zip(specs, shops, labels, strict=True):
        optimum = min((scores[objective] for scores in all_scores(spec)), default=inf)
        assert costs.min() >= optimum
        if costs[rule] < inf:
            result = hs.solve(shop, "atc", objective=objective)
            assert result.bound <= optimum <= result.objective == costs[rule]


@pytest.mark.parametrize("method", ["spt", "edd", "policy"])
def test_a_job_is_brought_in_time_for_its_pinned_start(method):
    stages = [hs.Stage([2, 2, 2, 9]), hs.Stage([5, 5, 5, 1], setup=1 - np.eye(4))]
    shop = hs.Shop(stages, due=[1, 1, 1, 99], pinned=[(3, 2, 0, 10)])
    assert hs.solve(shop, method).start[1, 3] == 10


@pytest.mark.parametrize("method", ["spt", "policy"])
def test_a_dead_end_is_reported(method):
    stage = hs.Stage([[1, 50], [5, inf]], down=[[(5, inf)], []])
    shop = hs.Shop([stage], due=[1, 99])
    assert hs.solve(shop).machine.tolist() == [[1, 0]]
    assert hs.label([shop], ["spt"]).item() == inf
    with pytest.raises(hs.InputError, match=r"found no schedule.*method='auto'"):
        hs.solve(shop, method)


def test_the_special_cases_take_the_rules_too():
    flow, loads = hs.generate(1, jobs=10)[0], hs.generate_assignments(1, 8, 3)[0]
    for problem in (flow, loads):
        result = hs.solve(problem, "edd")
        assert result.problem is problem
        assert result.objective == pytest.approx(hs.check(problem, result.schedule).objective)


def test_features_have_no_unit_and_do_not_depend_on_the_batch():
    shops = hs.generate_shops("plant", 5, 12) + hs.generate_shops("varied", 20, 7, 2)
    table = hs.features(shops)
    assert table.shape == (25, len(hs.SHOP_FEATURES))
    alone = torch.cat([hs.features([shop]) for shop in shops])
    torch.testing.assert_close(table, alone, rtol=1e-3, atol=1e-4)

    def described(unit):
        stages = [hs.Stage(unit * np.array([6, 2, 4]), 2), hs.Stage(unit * np.array([3, 3, 6]))]
        row = hs.features([hs.Shop(stages, due=unit * np.array([5, 30, 30]))], objective="makespan")
        return dict(zip(hs.SHOP_FEATURES, row[0].tolist(), strict=True))

    known = {"bottleneck_place": 1, "first_load": 0.5, "hopeless_share": 1 / 3, "makespan": 1}
    assert {name: described(1)[name] for name in known} == pytest.approx(known)
    assert described(60) == pytest.approx(described(1))


def test_a_shop_that_would_take_hours_is_refused():
    with pytest.raises(hs.InputError, match="method='auto'"):
        hs.solve(hs.Shop([hs.Stage(np.ones(100_000), 4)]), "spt")


def test_no_job_slips_in_whose_setup_would_make_another_miss_its_pin():
    stages = [hs.Stage([5, 5], setup=[[0, 4], [4, 0]]), hs.Stage([5, 5])]
    shop = hs.Shop(stages, release=[0, 6], pinned=[(1, 2, 0, 11)])
    assert set(hs.label([shop])[0].tolist()) == {hs.solve(shop).objective}


def test_atc_still_weighs_jobs_without_due_dates():
    shop = hs.Shop([hs.Stage([9, 1, 5])], weight=[1, 9, 1])
    assert hs.solve(shop, "atc").schedule["job"].tolist() == [1, 2, 0]


def test_the_rules_names_make_any_problem_a_general_shop():
    flow = hs.generate(1, jobs=10)[:2]
    table = rule_table(shop for shop in flow)
    assert (len(table.features), hs.label([], hs.DISPATCH_RULES).shape) == (2, (0, 13))
    assert hs.label(flow, ["edd"])[:, 0].tolist() == [r.objective for r in hs.solve(flow, "edd")]
