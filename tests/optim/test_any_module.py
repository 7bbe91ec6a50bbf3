"""What both population optimizers owe to any Module."""

import copy
import pickle

import pytest
import torch
from torch import nn

import hybrid_sched as hs
from hybrid_sched.optim import EvolutionStrategy, GeneticAlgorithm

pytestmark = pytest.mark.parametrize("kind", [GeneticAlgorithm, EvolutionStrategy])


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def loss(net):
    return net(next(net.parameters()).new_ones(4, 3)).square().mean()


def moved(model, work):
    before = copy.deepcopy(model.state_dict())
    work()
    return {name for name, now in model.named_parameters() if not torch.equal(now, before[name])}


def test_frozen_weights_stay_whenever_they_were_frozen(kind):
    model = nn.Linear(3, 2)
    model.weight.requires_grad_(False)
    optimizer = kind(model.parameters())
    closure = optimizer.closure(model, loss)
    assert moved(model, lambda: optimizer.step(closure, 20)) == {"bias"}
    model.weight.requires_grad_(True)
    model.bias.requires_grad_(False)
    assert moved(model, lambda: optimizer.step(closure, 50)) == {"weight"}
    model.requires_grad_(False)
    with pytest.raises(hs.InputError, match="requires_grad=False"):
        optimizer.step(closure)


@pytest.mark.parametrize("part", ["first", "first.hidden", "first.output", "second.hidden"])
def test_fitting_a_selector_leaves_its_frozen_parts(kind, part, table):
    model = hs.create_model("two_tier_selector")
    model.get_submodule(part).requires_grad_(False)
    free = {name for name, parameter in model.named_parameters() if parameter.requires_grad}
    assert moved(model, lambda: model.fit_table(table, 30, kind)) == free


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda pair: pickle.loads(pickle.dumps(pair))])
def test_a_copy_goes_on_like_the_original(kind, clone, device):
    model = nn.Linear(3, 2).to(device)
    optimizer = kind(model.parameters())
    optimizer.step(optimizer.closure(model, loss), 3)
    pairs = [(model, optimizer), clone((model, optimizer))]
    for net, own in pairs:
        own.step(own.closure(net, loss), 5)
    assert pairs[0][0].weight is not pairs[1][0].weight
    assert torch.equal(pairs[0][0].weight, pairs[1][0].weight)


@pytest.mark.parametrize("plain", [False, True])
def test_what_vmap_cannot_run_is_scored_a_member_at_a_time(kind, plain, device):
    model = (nn.Linear(3, 2) if plain else nn.LSTM(3, 2)).to(device)
    x = torch.randn(5, 3, device=device)

    def error(net):
        return net(x).square().mean().item() if plain else net(x)[0].square().mean()

    optimizer = kind(model.parameters(), population=6)
    optimizer.step(optimizer.closure(model, error), 3)
    for member, score in zip(optimizer.population, optimizer.losses, strict=True):
        twin = copy.deepcopy(model)
        nn.utils.vector_to_parameters(member.clone(), twin.parameters())
        with torch.no_grad():
            assert float(error(twin)) == pytest.approx(float(score), rel=1e-3)


def test_the_same_seed_gives_the_same_weights_where_mutations_collide(kind, device):
    def evolved():
        torch.manual_seed(0)
        model = nn.Linear(3, 3000).to(device)
        settings = {"mutation_rate": 1} if kind is GeneticAlgorithm else {}
        optimizer = kind(model.parameters(), **settings)
        optimizer.step(optimizer.closure(model, loss), 10)
        return optimizer.population

    assert torch.equal(evolved(), evolved())
