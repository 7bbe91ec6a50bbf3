import json
from pathlib import Path

import brute
import pytest
import reference
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import hybrid_sched as hs
from hybrid_sched.flowshop import lists, rules
from hybrid_sched.flowshop.dataset import labelled_table
from hybrid_sched.flowshop.simulator.batch import ShopBatch
from hybrid_sched.nn.policies.training import tardy_shares


@pytest.fixture(scope="module")
def policy():
    return hs.create_model("dispatch_policy", pretrained=True)


def shares(shops):
    return hs.label(shops) / hs.features(shops)[:, :1]


def test_one_pass_beats_the_best_of_all_20_and_samples_do_better(policy):
    shops = hs.generate(2, seed=80)
    jobs, best = hs.features(shops)[:, 0], shares(shops).amin(dim=1).mean()
    one, many = policy.label(shops), policy.label(shops, samples=20)
    assert (many <= one).all()
    assert (many / jobs).mean() + 0.002 < (one / jobs).mean() < best - 0.003


@pytest.mark.parametrize("settings", [{"jobs": 500, "machines": 3}, {"machines": 10}])
def test_it_is_ahead_of_the_single_best_at_sizes_it_never_saw(policy, settings):
    shops = hs.generate(1, seed=81, **settings)
    assert tardy_shares(policy, shops).mean() < shares(shops)[:, 7].mean()


def test_the_jobs_it_counts_are_on_time_in_a_plain_dispatch(policy):
    shops = hs.generate(1, seed=82, jobs=[5, 30])
    order, kept, on_time = policy(ShopBatch.of(shops, torch.device("cpu")), policy.samples(3))
    for lane, shop in enumerate(shops * 3):
        jobs = [reference.jobs_of(shop)[job] for job in order[kept[:, lane], lane]]
        slots = reference.dispatch(jobs, shop.machines)
        assert all(slot.end <= job.d for job, slot in zip(jobs, slots, strict=True))
        assert len(jobs) == on_time[lane]


@pytest.mark.parametrize("samples", [1, 4])
def test_solve_against_brute_force(policy, samples, device):
    shops = [brute.awkward_shop(seed) for seed in range(0, 300, 3)]
    results = hs.solve(shops, "policy", samples=samples, device=device)
    for shop, result in zip(shops, results, strict=True):
        assert result.bound <= brute.least_tardy_weight(shop) <= result.objective
    assert sum(result.optimal for result in results) > 70


def test_the_unit_of_time_and_the_other_shops_barely_matter(policy):
    shops = hs.generate(1, seed=83)
    scaled = [hs.FlowShopProblem(*shop.ticks * 3600, shop.machines) for shop in shops[::-1]]
    assert (policy.label(shops) == policy.label(scaled).flip(0)).float().mean() > 0.99


@pytest.mark.parametrize("optimizer", ["optimizer.population=32", "optimizer=ga"])
def test_training_improves_it(cli, optimizer, device):
    data = "data.replicates=6", "data.jobs=[20]", "data.classes=[dominant]"
    data += "data.varied=[]", "data.correlated=[]", "data.longer=[]"
    words = optimizer, "optimizer.generations=60", "reports=2", f"device={device}", "out=run"
    assert cli("train", "experiment=dispatch_policy", *data, *words)[0] == 0
    shops = hs.generate(20, seed=84, jobs=20, classes="dominant")
    trained, new = hs.load_model("run"), hs.create_model("dispatch_policy")
    assert trained.label(shops).sum() < new.label(shops).sum()
    curves = EventAccumulator("run").Reload().Tags()["scalars"]
    assert {f"val/{n}cost" for n in ("", "single_best_", "oracle_", "search_")} <= set(curves)
    scores = json.loads(Path("run/metrics.json").read_text())
    assert scores["test/search_cost"] < scores["test/oracle_cost"]
    assert "Policy" in cli("evaluate", "run", "data.replicates=1", "data.jobs=[10]")[1]


def test_a_users_own_rule_is_labelled_selected_and_solved(monkeypatch):
    monkeypatch.setitem(lists.ORDERS, "shortest", lambda shops: shops.stage1 + shops.stage2)
    monkeypatch.setitem(rules.RULES, "slowest", lambda conflict: conflict.stage1.argmax(dim=0))
    names, shops = ["all-shortest-list", "all-emdd-slowest"], hs.generate(1, jobs=20)
    model = hs.create_model("one_tier_selector", algorithms=names)
    model.fit_table(labelled_table(shops, names), steps=20)
    results, tardy = hs.solve(shops, "selector", model=model), hs.label(shops, names)
    assert "all-emdd-slowest" in [result.method for result in results]
    assert all(r.objective <= t[names.index(r.method)] for r, t in zip(results, tardy, strict=True))
    assert hs.solve(shops[0], names[0]).objective == tardy[0, 0]
