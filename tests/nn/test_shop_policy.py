import pytest
import torch

import hybrid_sched as hs

PARCO = {20: 26.31, 50: 51.19}
"""The published means after one pass."""


def mean(results):
    return sum(result.objective for result in results) / len(results)


@pytest.mark.parametrize("name", ["shop_policy", "ffsp_policy"])
@pytest.mark.parametrize("jobs", PARCO)
def test_one_pass_beats_the_published_networks(name, jobs, device):
    shops, model = hs.generate_shops("ffsp", 200, jobs, seed=5), hs.create_model(name, True)
    assert mean(hs.solve(shops, "policy", model=model, device=device)) < PARCO[jobs] - 0.3


@pytest.mark.parametrize("objective", hs.OBJECTIVES)
def test_it_beats_every_rule_on_plants(objective):
    shops = hs.generate_shops("plant", 60, 24, seed=5)
    rules = hs.label(shops, objective=objective).mean(dim=0)
    assert mean(hs.solve(shops, "policy", objective=objective)) < rules.min()


def test_on_a_long_list_the_shortlist_keeps_to_the_most_urgent_jobs():
    """The distant jobs need no setup, which would otherwise put them first."""
    family, due = [1] * 20 + [0] * 180, [400 + job for job in range(20)] + [900] * 180
    stage = hs.Stage([1] * 200, setup=[[0, 2], [2, 0]], set_up_for=0)
    env = hs.ShopEnv([hs.Shop([stage], due=due, family=family)])
    assert env.observe(env.reset()).actions.max() < 20


def test_samples_only_help_and_follow_from_the_seed(device):
    shops = hs.generate_shops("ffsp", 6, 10)
    one = hs.solve(shops, "policy", device=device)
    many, again, other = (
        hs.solve(shops, "policy", samples=16, seed=seed, device=device) for seed in (1, 1, 2)
    )
    assert all(best.objective <= first.objective for best, first in zip(many, one, strict=True))
    assert mean(many) < mean(one)
    assert [each.scores for each in many] == [each.scores for each in again]
    assert [each.scores for each in many] != [each.scores for each in other]


def test_later_objectives_choose_among_equal_samples():
    (shop,) = hs.generate_shops("ffsp", jobs=8)
    first, both = (
        hs.solve(shop, "policy", samples=64, objective=objective)
        for objective in ("tardiness", ["tardiness", "makespan"])
    )
    assert both.scores["makespan"] < first.scores["makespan"]


def test_the_unit_of_time_makes_no_difference():
    times = torch.rand(3, 15, 4, generator=torch.Generator().manual_seed(0)).mul(90).ceil().numpy()
    minutes, hours = (
        hs.solve(hs.Shop(hs.Stage(table / unit) for table in times), "policy") for unit in (1, 60)
    )
    assert minutes.objective == pytest.approx(60 * hours.objective)


def test_the_model_says_which_kind_of_policy_or_selector_is_meant():
    flow = hs.generate(1, jobs=20)[0]
    for method, own, general in [
        ("policy", "dispatch_policy", "shop_policy"),
        ("selector", "flowshop_selector", "shop_selector"),
    ]:
        for name, default_for, other in [
            (own, flow, flow.as_shop()),
            (general, flow.as_shop(), flow),
        ]:
            model = hs.create_model(name, pretrained=True)
            result = hs.solve(other, method, model=model, objective="tardy_jobs")
            assert result.problem is other
            assert result.scores == hs.solve(default_for, method, objective="tardy_jobs").scores


def test_the_shipped_selector_beats_the_single_best_rule():
    shops, selector = (
        hs.generate_shops("varied", 150, seed=5),
        hs.create_model("shop_selector", True),
    )
    costs = hs.label(shops, objective="makespan")
    picks = [hs.DISPATCH_RULES.index(rule) for rule in selector.select_rules(shops, "makespan")]
    picked = costs[range(len(shops)), picks]
    assert picked.mean() < costs.mean(dim=0).min()
    assert mean(hs.solve(shops, "selector", objective="makespan")) == pytest.approx(picked.mean())


def test_a_policy_in_another_precision_is_left_as_it_is():
    (shop,), model = (
        hs.generate_shops("ffsp"),
        hs.create_model("shop_policy", True).double().train(),
    )
    assert hs.solve(shop, "policy", model=model).scores == hs.solve(shop, "policy").scores
    assert (model.training, model.score.weight.dtype) == (True, torch.float64)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (lambda seen: seen.pairs, "a logit for each candidate"),
        (lambda seen: seen.mask * torch.nan, "nan or inf"),
        ("shop_policy", "must be a policy"),
        (hs.create_model("hopfield"), "must be a policy"),
        (hs.create_model("flowshop_selector"), "must be a policy"),
    ],
)
def test_a_faulty_policy_is_explained(model, message):
    with pytest.raises(hs.InputError, match=message):
        hs.solve(hs.generate_shops("ffsp", jobs=3), "policy", model=model)
