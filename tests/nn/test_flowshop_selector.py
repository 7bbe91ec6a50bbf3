from dataclasses import replace

import numpy as np
import pytest
import torch

import hybrid_sched as hs
from hybrid_sched.flowshop.dataset import labelled_table
from hybrid_sched.flowshop.dataset.off_grid import off_grid_shops
from hybrid_sched.flowshop.heuristics import label_picks, schedule
from hybrid_sched.flowshop.profile import PROFILE
from hybrid_sched.selection.metrics import score

VARIED = off_grid_shops(300, np.random.default_rng(9), 60, 20)


@pytest.fixture(scope="module")
def model():
    return hs.create_model("flowshop_selector", pretrained=True)


def test_the_profiles_passes_are_the_skip_heuristics():
    shops = hs.generate(1, jobs=[10, 40]) + VARIED
    profile = dict(zip(PROFILE, hs.features(shops, PROFILE).T, strict=True))
    bounds = torch.tensor([result.bound for result in hs.solve(shops, "all-edd-list")])
    for kept, name in [("all", "all"), ("first", "moore")]:
        for order in ("edd", "emdd"):
            tardy = hs.label(shops, [f"{name}-{order}-skip"])[:, 0]
            assert torch.equal(profile[f"{kept}/{order}/shortfall"].sinh().round(), tardy - bounds)


@pytest.mark.parametrize("factor", [1 / 60, 0.1, 3600])
def test_the_unit_of_time_changes_nothing(model, factor):
    scaled = [hs.FlowShopProblem(*shop.ticks * factor, shop.machines) for shop in VARIED]
    profiles = [hs.features(shops, PROFILE) for shops in (VARIED, scaled)]
    torch.testing.assert_close(*profiles, rtol=0, atol=1e-4)
    assert model.select(scaled) == model.select(VARIED)


def test_degenerate_shops_have_finite_scores(model):
    shop = hs.FlowShopProblem([0, 0], [0, 0], [0, -1], machines=9)
    shops = [shop, replace(shop, stage1=[1, 1e14], due=[1e15, 0]), replace(shop, stage2=[3, 0])]
    assert model(hs.features(shops, PROFILE)).isfinite().all()


def test_it_closes_over_half_the_gap_on_and_off_the_grid(model):
    for shops in (hs.generate(seed=78), off_grid_shops(3000, np.random.default_rng(78), 100, 20)):
        table = labelled_table(shops, feature_names=PROFILE)
        assert score(table, model.picks(table.features), 7)["gap_closed"] > 0.55


def test_a_time_weight_picks_cheaper_rules_and_still_beats_the_single_best(model):
    shops = hs.generate(seed=79)
    quick = hs.create_model("flowshop_selector", pretrained=True, time_weight=1).select(shops)
    costly = [sum(n.endswith("makespan") for n in names) for names in (quick, model.select(shops))]
    assert quick == model.select(shops, time_weight=1)
    assert costly[0] < 0.8 * costly[1]
    assert label_picks(shops, quick).sum() <= hs.label(shops, ["all-emdd-makespan"]).sum()


def test_a_name_and_its_symbol_are_one_pick():
    tardy = label_picks(VARIED[:4], ["ND'M", "all-emdd-makespan"] * 2)
    assert torch.equal(tardy, hs.label(VARIED[:4])[:, 7])


def test_mixed_picks_run_together_as_they_would_alone(device):
    columns = torch.randint(20, (len(VARIED),), generator=torch.Generator().manual_seed(0))
    tardy = label_picks(VARIED, [hs.HEURISTICS[column] for column in columns], device)
    assert torch.equal(tardy.cpu(), hs.label(VARIED)[range(len(VARIED)), columns])
    for result in hs.solve(VARIED[:40], "selector", time_weight=1, device=device):
        (alone,) = schedule([result.problem], result.method)
        assert result.start.tolist() == alone.start.tolist()


@pytest.fixture(scope="module")
def few_products():
    """Shops unlike the pretrained models' own: four products, on two machines."""
    random, shops = np.random.default_rng(0), []
    for jobs in random.integers(20, 40, 1800):
        stage1, stage2 = np.array([[5, 10, 20, 30], [40, 15, 45, 20]])[
            :, random.integers(4, size=jobs)
        ]
        due = np.ceil(random.uniform(0.3, 0.9, jobs) * stage1.sum())
        shops.append(hs.FlowShopProblem(stage1, stage2, due, 2))
    return shops


@pytest.mark.parametrize("name", ["flowshop_selector", "one_tier_selector"])
def test_fine_tuning_on_a_few_shops_helps_on_others_like_them(name, few_products):
    torch.manual_seed(0)
    model = hs.create_model(name, pretrained=True)
    table = labelled_table(few_products, feature_names=model.feature_names)
    fresh = table.rows(slice(300, None))
    before = fresh.cost_of(model.picks(fresh.features)).mean()
    model.fit_table(table.rows(slice(300)))
    assert fresh.cost_of(model.picks(fresh.features)).mean() < before


def test_a_few_shops_that_teach_nothing_new_leave_a_model_as_it_is(table):
    torch.manual_seed(0)
    model, shipped = (hs.create_model("one_tier_selector", pretrained=True) for _ in range(2))
    model.fit_table(table.rows(slice(None, None, 6)))
    torch.testing.assert_close(model.state_dict(), shipped.state_dict(), rtol=0, atol=0)
