"""The searches and the checker beside `plain_shop`, over every feature and objective."""

import random

import plain_shop
import pytest

import hybrid_sched as hs
from hybrid_sched.search.general import tools

SEEDS = range(400)
TIES = ["tardiness", "makespan", "flow_time"]


@pytest.fixture(scope="module")
def cases():
    specs = map(plain_shop.random_spec, SEEDS)
    return [(spec, plain_shop.all_scores(spec)) for spec in specs]


@pytest.fixture(scope="module")
def possible(cases):
    return [(spec, plain_shop.as_shop(spec), every) for spec, every in cases if every]


def ranked(scores, levels):
    return [scores[name] for name in levels]


def test_an_impossible_shop_is_refused_with_its_job_stage_and_machine(cases):
    impossible = [spec for spec, every in cases if not every]
    assert len(impossible) > 30
    for spec in impossible:
        with pytest.raises(hs.InputError, match=r"is possible. Job \d at stage \d, machine \d"):
            hs.solve(plain_shop.as_shop(spec), iterations=10**5)


@pytest.mark.parametrize("objective", hs.OBJECTIVES)
def test_each_objectives_optimum_is_found_and_proved(possible, objective):
    results = hs.solve(
        [shop for _, shop, _ in possible], "search", objective=objective, iterations=10**5
    )
    for (spec, _, every), result in zip(possible, results, strict=True):
        assert result.objective == result.bound == min(scores[objective] for scores in every)
        assert result.scores == plain_shop.scores_of(spec, result.schedule)


def test_branch_and_bound_alone_finds_the_best_by_a_list_and_then_the_ties(possible, monkeypatch):
    monkeypatch.setattr(
        "hybrid_sched.search.general.annealers.Annealers.plain", lambda *_: iter(())
    )
    for seed, (_, shop, every) in enumerate(possible):
        asked = random.Random(seed).sample(hs.OBJECTIVES, 2 + seed % 2)
        found = hs.solve(shop, objective=asked, iterations=10**5).scores
        assert ranked(found, asked + TIES) == min(ranked(scores, asked + TIES) for scores in every)


@pytest.mark.parametrize("objective", hs.OBJECTIVES)
def test_annealing_alone_finds_each_optimum_and_the_bounds_hold(possible, objective, monkeypatch):
    monkeypatch.setattr(tools, "MAX_EXACT_OPERATIONS", 0)
    monkeypatch.setattr(tools, "ALWAYS_PROVED", 0)
    shops = [shop for _, shop, _ in possible]
    results = hs.solve(shops, "search", objective=objective, iterations=40)
    for (_, _, every), result in zip(possible, results, strict=True):
        assert result.bound <= min(scores[objective] for scores in every) == result.objective


@pytest.mark.parametrize("unit", [0.1, 1 / 60, 1 / 1.3, 10**9])
def test_the_unit_of_time_changes_nothing(possible, unit):
    for spec, _, every in possible[:100]:
        shop = plain_shop.as_shop(spec, unit)
        result = hs.solve(shop, objective=["tardy_jobs", "flow_time"], iterations=10**5)
        late, flow = min(ranked(scores, ["tardy_jobs", "flow_time"]) for scores in every)
        assert (result.objective, result.scores["flow_time"]) == (late, pytest.approx(flow * unit))
        assert hs.check(shop, result.schedule).scores == result.scores


def test_the_checker_agrees_on_schedules_that_were_tampered_with(possible):
    dice, verdicts = random.Random(0), []
    for spec, shop, _ in possible:
        schedule = hs.solve(shop, iterations=10**5).schedule.drop(columns="end")
        for _ in range(4):
            changed, row = schedule.copy(), dice.randrange(len(schedule))
            changed.loc[row, "start"] += dice.choice([-3, -1, 0, 1, 2, 6])
            if dice.random() < 0.3:
                machines = spec["stages"][changed.loc[row, "stage"] - 1]["machines"]
                changed.loc[row, "machine"] = dice.randrange(machines)
            verdicts.append(expected := plain_shop.scores_of(spec, changed))
            if expected is None:
                with pytest.raises(hs.InputError, match=r"Job \d at stage \d, machine \d"):
                    hs.check(shop, changed)
            else:
                assert hs.check(shop, changed).scores == expected
    assert 0.2 < verdicts.count(None) / len(verdicts) < 0.8
