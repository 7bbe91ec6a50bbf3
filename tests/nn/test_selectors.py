from functools import partial

import numpy as np
import pytest
import torch
from torch import nn

import hybrid_sched as hs
from hybrid_sched.nn import Selector
from hybrid_sched.nn.selectors.tier import RIDGE, SolvedTierError, Tier, TierError
from hybrid_sched.optim import GeneticAlgorithm
from hybrid_sched.selection.metrics import score
from hybrid_sched.selection.table import SelectionTable


def regression(repeats):
    torch.manual_seed(0)
    inputs = torch.randn(40, 3, dtype=torch.float64)
    inputs = inputs[torch.randint(40, (90,))] if repeats else inputs
    return Tier(3, 4, 5).double(), inputs, torch.randn(len(inputs), 5, dtype=torch.float64) + 2


def squared_error(tier, inputs, targets):
    return (tier(inputs) - targets).square().sum() / len(inputs)


@pytest.mark.parametrize("repeats", [False, True])
def test_the_error_from_moments_is_eq_5(repeats):
    tier, inputs, targets = regression(repeats)
    objective, weights = TierError(tier, inputs, targets), list(tier.parameters())
    torch.testing.assert_close(
        torch.autograd.grad(objective(), weights),
        torch.autograd.grad(squared_error(tier, inputs, targets), weights),
    )
    ga = GeneticAlgorithm(weights)
    ga.step(ga.closure(objective))
    plain = ga.closure(tier, lambda net: squared_error(net, inputs, targets))
    torch.testing.assert_close(ga.closure(objective)(), plain())


@pytest.mark.parametrize("repeats", [False, True])
def test_a_solved_output_layer_is_the_least_squares_one(repeats):
    tier, inputs, targets = regression(repeats)
    objective = SolvedTierError(tier, inputs, targets)
    objective.finish()
    hidden = np.c_[tier.hidden(inputs).sigmoid().detach().numpy(), np.ones(len(inputs))]
    decay = np.sqrt(RIDGE * len(inputs)) * np.eye(4, 5)
    weights, residuals, _, _ = np.linalg.lstsq(
        np.r_[hidden, decay], np.r_[targets.numpy(), np.zeros((4, 5))]
    )
    np.testing.assert_allclose(tier(inputs).detach(), hidden @ weights, atol=1e-6)
    assert objective().item() == pytest.approx(residuals.sum() / len(inputs))


def test_the_shortlist_is_that_of_tables_ii_and_iii():
    beta = [
        91,
        84,
        104,
        103,
        107,
        48,
        42,
        30,
        105,
        98,
        80,
        128,
        317,
        156,
        780,
        39,
        104,
        243,
        106,
        785,
    ]
    model = hs.create_model("two_tier_selector")
    nn.init.zeros_(model.first.output.weight)
    model.first.output.bias.data = torch.tensor(beta) / 1000
    assert (model.shortlisted(torch.ones(1, 8))[0].nonzero()[:, 0] + 1).tolist() == [
        6,
        7,
        8,
        11,
        16,
    ]


def test_targets_and_scores_by_hand():
    costs = torch.tensor([[0, 0, 0], [1, 2, 4], [3, 1, 1], [2, 2, 5]], dtype=torch.float64)
    table = SelectionTable(torch.zeros(4, 1), costs, ("x",), ("a", "b", "c"))
    assert table.relative_costs[:2].tolist() == [[0, 0, 0], [0.25, 0.5, 1]]
    assert (table.ranks * 3).tolist() == [[0, 0, 0], [0, 1, 2], [2, 0, 0], [0, 0, 2]]
    assert table.single_best == 1
    assert score(table, torch.tensor([2, 1, 2, 0]), single_best=0) == {
        "hit_rate": 0.75,
        "single_best_hit_rate": 0.75,
        "cost": 1.25,
        "single_best_cost": 1.5,
        "oracle_cost": 1.0,
        "gap_closed": 0.5,
    }


class Linear(Selector):
    def __init__(self, **columns):
        super().__init__(**columns)
        self.layer = nn.Linear(1, len(self.algorithms))

    def forward(self, inputs):
        return self.layer(inputs - 3)


@pytest.mark.parametrize("optimizer", [GeneticAlgorithm, partial(torch.optim.Adam, lr=0.05)])
@pytest.mark.parametrize(
    "create",
    [
        partial(hs.create_model, "one_tier_selector"),
        partial(hs.create_model, "two_tier_selector"),
        partial(hs.create_model, "two_tier_selector", output_layer="searched", target="beta"),
        Linear,
    ],
)
def test_it_learns_a_planted_rule(create, optimizer, device):
    torch.manual_seed(0)
    x = torch.linspace(1, 5, 200)[:, None]
    table = SelectionTable(x, torch.cat([x, 6 - x], dim=1).double(), ("x",), ("low", "high"))
    model = create(algorithms=table.algorithms, feature_names=["x"]).to(device)
    model.fit_table(table, 200, optimizer)
    assert model.picks(torch.tensor([[1.5], [2.5], [3.5], [4.5]])).tolist() == [0, 0, 1, 1]


def test_select_needs_training_and_matching_columns(table):
    model, shops = hs.create_model("two_tier_selector"), hs.generate(1, jobs=10)
    with pytest.raises(hs.InputError, match="untrained"):
        model.select(shops)
    with pytest.raises(hs.InputError, match="algorithms"):
        hs.create_model("one_tier_selector", algorithms=["NDP", "NDL"]).fit_table(table)
    names = model.fit_table(table, 20).select(shops)
    assert names == [hs.HEURISTICS[pick] for pick in model(hs.features(shops)).argmax(dim=1)]
    assert model.select([]) == []
