import copy

import torch

from hybrid_sched.optim import EvolutionStrategy


def fitting(seed=0):
    torch.manual_seed(seed)
    model, x = torch.nn.Linear(3, 1), torch.randn(50, 3)
    strategy = EvolutionStrategy(model.parameters(), population=16, lr=0.05, seed=1)
    return (
        model,
        strategy,
        strategy.closure(model, lambda net: (net(x)[:, 0] - x.sum(1)).abs().mean()),
    )


def test_it_finds_known_weights():
    model, strategy, closure = fitting()
    strategy.step(closure, generations=200)
    torch.testing.assert_close(model.weight.detach(), torch.ones(1, 3), atol=0.1, rtol=0)


def test_a_restored_strategy_goes_on_exactly():
    (model, strategy, closure), (twin, other, again) = fitting(), fitting()
    strategy.step(closure, generations=5)
    twin.load_state_dict(model.state_dict())
    other.load_state_dict(copy.deepcopy(strategy.state_dict()))
    assert strategy.step(closure, generations=5) == other.step(again, generations=5)
    assert torch.equal(model.weight, twin.weight)
