import csv
import json
from dataclasses import replace
from pathlib import Path

import brute
import numpy as np
import pytest
import reference
import torch

import hybrid_sched as hs
from hybrid_sched.budget import Budget
from hybrid_sched.flowshop import lists
from hybrid_sched.flowshop.heuristics import schedule
from hybrid_sched.flowshop.sequential.jobs import Jobs, dispatch
from hybrid_sched.flowshop.sequential.one_machine import moore
from hybrid_sched.flowshop.simulator.batch import ShopBatch
from hybrid_sched.search.lane import Lane
from hybrid_sched.search.two_stage import TwoStageSearch, exact

SUITE = Path(__file__).parents[2] / "datasets" / "flowshop_suite.jsonl"


@pytest.fixture(scope="module")
def solved_by_force():
    shops = [brute.awkward_shop(seed) for seed in range(400)]
    return shops, [brute.least_tardy_weight(shop) for shop in shops]


@pytest.mark.parametrize("iterations", [1, 5, 500])
def test_bound_and_objective_enclose_the_optimum(solved_by_force, iterations):
    shops, optima = solved_by_force
    for result, best in zip(hs.solve(shops, iterations=iterations), optima, strict=True):
        assert result.bound - 1e-9 <= best <= result.objective + 1e-9
        assert not result.optimal or result.objective == pytest.approx(best)
        assert result.optimal or iterations < 500


@pytest.mark.parametrize("weighted", [False, True])
def test_annealing_and_branch_and_bound_agree_on_larger_shops(weighted, monkeypatch):
    shops, random = hs.generate(2, seed=3, jobs=12, classes="dominant"), np.random.default_rng(0)
    if weighted:
        shops = [replace(shop, weight=random.integers(1, 10, 12)) for shop in shops]
    optima = []
    for search in map(TwoStageSearch, shops):
        list(search.opening())
        search.best.bound = 0
        list(search.strategies(Lane(0, random, Budget()))[-1])
        optima.append(search.result().objective)
    monkeypatch.setattr(exact, "MAX_JOBS", 0)
    results = hs.solve(shops, iterations=300)
    assert all(result.bound <= best for result, best in zip(results, optima, strict=True))
    assert [result.objective for result in results] == optima


def test_it_beats_the_best_of_the_heuristics_and_proves_most_optima():
    shops = hs.generate(1, seed=11)
    results, best = hs.solve(shops, "search", iterations=100), hs.label(shops).amin(dim=1).numpy()
    saved = best - [result.objective for result in results]
    assert saved.min() >= 0
    assert np.mean(saved / [len(shop) for shop in shops]) > 0.011
    assert np.mean([result.optimal for result in results]) > 0.9


def test_without_ties_tardy_jobs_go_last_by_due_date():
    shop = hs.FlowShopProblem([5, 1, 5, 2], [1, 1, 1, 1], [3, 2, -4, 4], machines=1)
    result = hs.solve(shop, "search")
    assert result.schedule["job"].tolist() == [1, 3, 2, 0] * 2


def test_the_compiled_moore_and_dispatch_agree_with_torch():
    shops = hs.generate(1, seed=2, jobs=[7, 30])
    kept = lists.moore(ShopBatch.of(shops, torch.device("cpu"))).T
    for shop, marks, plan in zip(shops, kept, schedule(shops, "all-edd-longest"), strict=True):
        jobs = Jobs.of(shop)
        limit = shop.ticks[2] - jobs.stage2
        order = np.argsort(limit, kind="stable")
        assert moore(jobs.stage1[order], limit[order]).tolist() == marks[order].tolist()
        expected = np.vstack([plan.machine, plan.start])[:, plan.sequence]
        assert dispatch(jobs, plan.sequence.copy(), False).tolist() == expected.tolist()


def test_every_orlib_optimum_is_found_and_proved(shared_data):
    folder = shared_data / "orlib_wt"
    sets = {
        f"wt{jobs}": np.array((folder / f"wt{jobs}.txt").read_text().split(), int).reshape(
            -1, 3, jobs
        )
        for jobs in (40, 100)
    }
    for row in csv.DictReader((folder / "optima.csv").read_text().splitlines()):
        time, weight, due = sets[row["set"]][int(row["index"]) - 1]
        for weights, known in [(None, "min_tardy_jobs"), (weight, "min_weighted_tardy")]:
            shop = hs.FlowShopProblem(time, 0 * time, due, 1, weights)
            result = hs.solve(shop, "search", iterations=99)
            assert result.objective == result.bound == int(row[known])


def test_the_frozen_suite_has_the_values_of_its_orders():
    for row in map(json.loads, SUITE.read_text().splitlines()):
        shop = hs.FlowShopProblem(row["stage1"], row["stage2"], row["due"], row["machines"])
        jobs = reference.jobs_of(shop)
        order = [jobs[index] for index in row["order"]]
        slots = reference.dispatch(order, shop.machines)
        assert sorted(row["order"]) == list(range(len(shop)))
        assert sum(slot.end > job.d for job, slot in zip(order, slots, strict=True)) == row["best"]
        result = hs.solve(shop, "search", iterations=60)
        assert max(result.bound, row["bound"]) <= min(result.objective, row["best"])


@pytest.mark.parametrize("machines", [5, 10**6])
def test_a_long_job_list_ends_near_its_bound(machines):
    (shop,) = hs.generate(1, jobs=20_000, machines=5, classes="dominant", due_from=0.2, due_to=0.6)
    result = hs.solve(replace(shop, machines=machines), iterations=60)
    assert result.objective <= 1.01 * result.bound
