from itertools import combinations

import pytest
import torch
from torch import nn

import hybrid_sched as hs
from hybrid_sched.env import PAIR_INPUTS
from hybrid_sched.learning import (
    Evolution,
    Imitation,
    Reinforce,
    SelfImitation,
    ShopMix,
    fit_policy,
)
from hybrid_sched.learning.decisions import sample_episodes
from hybrid_sched.learning.reinforce import advantages
from hybrid_sched.optim import EvolutionStrategy, GeneticAlgorithm, Muon

TINY = {"jobs": 6, "stages": 2, "machines": 3}


class Linear(nn.Linear):
    """It starts with the worst of the shortlist, so whatever it gains is learned."""

    def __init__(self):
        super().__init__(len(PAIR_INPUTS), 1)
        nn.init.zeros_(self.weight)
        self.weight.data[0, PAIR_INPUTS.index("key")] = 0.1

    def forward(self, seen):
        return super().forward(seen.pairs)[..., 0]


def mean_cost(policy):
    device = policy.weight.device
    env = hs.ShopEnv(hs.generate_shops("ffsp", 100, **TINY), device=device)
    return float(hs.rollout(env, policy).cost.mean())


@pytest.mark.parametrize(
    ("algorithm", "optimizer"),
    [
        (Reinforce(operations=120, updates=2), lambda p: torch.optim.Adam(p, 0.1)),
        (Reinforce(operations=120, updates=2, best_of=4), lambda p: Muon(p, 0.5)),
        (Imitation(operations=36, updates=2, iterations=2), lambda p: torch.optim.Adam(p, 0.1)),
        (SelfImitation(operations=120, updates=2), lambda p: torch.optim.Adam(p, 0.1)),
        (Evolution(operations=60), lambda p: EvolutionStrategy(p, 32, sigma=0.2, lr=0.1)),
        (Evolution(operations=60), GeneticAlgorithm),
    ],
    ids=["reinforce", "best of 4", "imitation", "self-imitation", "es", "ga"],
)
def test_each_algorithm_takes_a_bad_policy_near_the_rules(algorithm, optimizer, device):
    torch.manual_seed(0)
    policy, rules = Linear().to(device), hs.label(hs.generate_shops("ffsp", 100, **TINY)).mean(0)
    assert mean_cost(policy) > 2 * rules.min()
    figures = fit_policy(policy, ShopMix(**TINY), algorithm, optimizer(policy.parameters()), 12)
    assert len(figures) == 12
    assert mean_cost(policy) < 1.2 * rules.min()


@pytest.mark.parametrize("best_of", [2, 3, 6])
def test_an_advantage_is_the_mean_gain_to_a_group(best_of):
    costs = [7.0, 3.0, 9.0, 3.0, 4.0, 12.0]
    gains = []
    for place, own in enumerate(costs):
        groups = list(combinations(costs[:place] + costs[place + 1 :], best_of - 1))
        gains.append(sum(min(group) - min(own, *group) for group in groups) / len(groups))
    expected = torch.tensor([gains])
    torch.testing.assert_close(
        advantages(torch.tensor([costs]), best_of), expected - expected.mean()
    )


def test_samples_follow_the_softmax(device):
    env = hs.ShopEnv([hs.Shop([hs.Stage([[1, 2, 3]])])], device=device)
    chances = torch.tensor([0.2, 0.3, 0.5], device=device)

    def policy(seen):
        return chances.log()[seen.actions]

    generator = torch.Generator(device).manual_seed(0)
    drawn = hs.rollout(env, policy, 4000, generator).cost
    assert drawn[0] == 3  # the first pass takes the highest logit
    for costs in (drawn, sample_episodes(env, policy, 4000, generator).costs):
        shares = [float((costs == cost).float().mean()) for cost in (1, 2, 3)]
        assert shares == pytest.approx(chances.tolist(), abs=0.03)


def test_the_teacher_replays_the_searchs_schedules_on_plants():
    shops = hs.generate_shops("plant", 8, 8)
    env, found = hs.ShopEnv(shops), hs.solve(shops, "search", iterations=2)
    decisions, costs = Imitation(iterations=2).record(Linear(), env, torch.Generator())
    assert costs.tolist() == [result.objective for result in found]
    assert len(decisions.choice) > 0.6 * sum(shop.ticks.operations for shop in shops)
    assert decisions.seen.mask.gather(1, decisions.choice[:, None]).all()


@pytest.mark.parametrize("algorithm", [Reinforce, SelfImitation, Imitation])
def test_shops_with_nothing_to_learn_leave_the_weights_finite(algorithm):
    kinds = {"one": {"jobs": 1, "machines": 1}, "undated": {"objective": "tardiness"}}
    policy = hs.create_model("shop_policy")
    data, optimizer = ShopMix(**TINY, kinds=kinds), Muon(policy.parameters())
    fit_policy(policy, data, algorithm(operations=12, batches=2, updates=2), optimizer, 4)
    assert all(parameter.isfinite().all() for parameter in policy.parameters())


class Attentive(nn.Module):
    """It has dropout, doubles and a fixed number of candidates, and cannot take an empty batch."""

    def __init__(self):
        super().__init__()
        self.mix = nn.TransformerEncoderLayer(len(PAIR_INPUTS), 1, 8, dropout=0.5, batch_first=True)
        self.score, self.modes = nn.Linear(16 * len(PAIR_INPUTS), 16), set()
        self.double()

    def forward(self, seen):
        self.modes.add(self.training)
        return self.score(self.mix(seen.pairs, src_key_padding_mask=~seen.mask).flatten(1))


@pytest.mark.parametrize(("objective", "learns"), [("makespan", True), ("setup_time", False)])
def test_an_unusual_module_is_sampled_trained_and_run_in_one_mode(objective, learns):
    policy, data = Attentive(), ShopMix("ffsp", objective, 4, 2, 2)
    before = policy.score.weight.clone()
    fit_policy(policy, data, Reinforce(operations=16, updates=2), Muon(policy.parameters()), 2)
    hs.rollout(hs.ShopEnv(data.batch(0, 16).shops), policy)
    assert torch.equal(before, policy.score.weight) != learns
    assert (policy.modes, policy.training) == ({False}, True)


def test_no_training_shop_is_validated_or_tested_on():
    data = ShopMix(jobs=4, validation=50, test=50)
    groups = [data.fixed(split)["ffsp"].shops for split in ("val", "test")]
    groups += [data.batch(number, 600).shops for number in range(3)]
    groups.append(hs.generate_shops("ffsp", 50, 4))
    distinct = {shop.stages[0].times.tobytes() for shops in groups for shop in shops}
    assert len(distinct) == 300
    assert data.batch(1, 600) == ShopMix(jobs=4).batch(1, 600)


def test_muon_is_torchs_on_a_matrix_and_takes_other_shapes():
    ours, theirs = nn.Parameter(torch.zeros(6, 9)), nn.Parameter(torch.zeros(6, 9))
    others = [nn.Parameter(torch.zeros(shape)) for shape in [(), (3,), (2, 3, 4)]]
    reference = torch.optim.Muon([theirs], 0.01, 0.1, adjust_lr_fn="match_rms_adamw")
    optimizers, random = [Muon([ours, *others], weight_decay=0.1), reference], torch.Generator()
    for _ in range(4):
        ours.grad = theirs.grad = torch.randn(6, 9, generator=random)
        for parameter in others:
            parameter.grad = torch.ones_like(parameter)
        for optimizer in optimizers:
            optimizer.step()
    torch.testing.assert_close(ours, theirs, rtol=0, atol=5e-4)  # torch's works in bfloat16
    assert all((parameter < 0).all() for parameter in others)


def test_mistakes_are_explained():
    policy, data = Linear(), ShopMix(**TINY)
    adam, genetic = torch.optim.Adam(policy.parameters()), GeneticAlgorithm(policy.parameters())
    for message, mistake in {
        "goes with algorithm=evolution": lambda: fit_policy(policy, data, Reinforce(), genetic, 1),
        "takes no gradients": lambda: fit_policy(policy, data, Evolution(), adam, 1),
        "best_of must be": lambda: Reinforce(samples=4, best_of=5),
        "Did you mean 'jobs'": lambda: ShopMix(kinds={"long": {"job": 50}}),
        "nothing to train on": lambda: ShopMix(kinds={"idle": {"share": 0}}),
        "has its own jobs": lambda: ShopMix(jobs=7, kinds={"long": {"jobs": 50}}),
        "must be a ShopMix": lambda: fit_policy(policy, [], Reinforce(), adam, 1),
        "jobs must be": lambda: ShopMix(jobs=[]),
    }.items():
        with pytest.raises(hs.InputError, match=message):
            mistake()
