import copy
import io
from itertools import pairwise, product

import pytest
import torch
from torch import nn

import hybrid_sched as hs
from hybrid_sched.optim import GeneticAlgorithm, operators

INPUTS = torch.randn(30, 3, generator=torch.Generator().manual_seed(0))
TARGETS = INPUTS @ torch.tensor([[2.0], [-3.0], [0.5]]) + 1


def error(network):
    outputs = network(INPUTS.to(next(network.parameters()).device))
    return nn.functional.mse_loss(outputs, TARGETS.to(outputs.device))


def network():
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(3, 4), nn.Tanh(), nn.Linear(4, 1))


def test_it_finds_known_weights(device):
    line = nn.Linear(3, 1).to(device)
    ga = GeneticAlgorithm(line.parameters(), seed=0)
    ga.step(ga.closure(line, error), generations=400)
    assert [*line.weight[0].tolist(), line.bias.item()] == pytest.approx([2, -3, 0.5, 1], abs=0.01)


@pytest.mark.parametrize(
    "choices",
    list(
        product(
            operators.SELECTIONS, operators.CROSSOVERS, operators.MUTATIONS, ["best", "children"]
        )
    ),
)
def test_the_best_member_is_never_lost_and_is_in_the_model(choices):
    model = network()
    ga = GeneticAlgorithm(model.parameters(), 7, *choices[:3], 0.3, choices[3])
    losses = [error(model).item()]
    for _ in range(30):
        losses.append(ga.step(ga.closure(model, error)).item())
        assert error(model).item() == pytest.approx(losses[-1], rel=1e-5)
    assert all(later <= earlier for earlier, later in pairwise(losses[1:]))
    assert losses[-1] < losses[0]
    assert ga.population.shape == (7, 21)


def test_one_batched_call_scores_each_member_as_a_loop_would():
    model, calls = network(), []
    ga = GeneticAlgorithm(model[2].parameters())
    ga.step(ga.closure(model, lambda net: calls.append(1) or error(net)), generations=3)
    assert len(calls) == 1 + 3
    for member, loss in zip(ga.population, ga.losses, strict=True):
        twin = network()
        nn.utils.vector_to_parameters(member, twin[2].parameters())
        assert error(twin).item() == pytest.approx(loss.item(), rel=1e-5)


def test_batch_norm_and_dropout_are_scored_in_evaluation_mode():
    model = nn.Sequential(nn.Linear(3, 4), nn.BatchNorm1d(4), nn.Dropout(), nn.Linear(4, 1))
    ga = GeneticAlgorithm(model.parameters())
    loss = ga.step(ga.closure(model, error), generations=3)
    assert model[2].training
    assert error(model.eval()).item() == pytest.approx(loss.item(), rel=1e-5)


def test_trained_weights_survive_a_new_optimizer():
    line = nn.Linear(3, 1)
    nn.utils.vector_to_parameters(torch.tensor([2, -3, 0.5, 1]), line.parameters())
    ga = GeneticAlgorithm(line.parameters())
    assert ga.step(ga.closure(line, error)) < 1e-10


def test_a_stored_state_goes_on_exactly(device):
    model = network().to(device)
    ga = GeneticAlgorithm(model.parameters(), seed=1)
    ga.step(ga.closure(model, error), generations=5)
    twin, file = copy.deepcopy(model), io.BytesIO()
    torch.save(ga.state_dict(), file)
    other = GeneticAlgorithm(twin.parameters(), seed=2, crossover="uniform")
    other.load_state_dict(torch.load(io.BytesIO(file.getvalue()), weights_only=True))
    ga.step(ga.closure(model, error), generations=5)
    for _ in range(5):
        other.step(other.closure(twin, error))
    assert torch.equal(ga.population, other.population)


@pytest.mark.parametrize("selection", operators.SELECTIONS)
def test_nan_and_flat_losses_do_not_stop_it(selection):
    point = nn.Parameter(torch.tensor([-0.5]))
    ga = GeneticAlgorithm([point], selection=selection, seed=0)
    assert ga.step(lambda: ga.candidates[:, 0].sqrt(), generations=50) < 0.2
    for flat in (1.0, torch.nan):
        ga = GeneticAlgorithm([point], selection=selection, seed=0)
        ga.step(lambda flat=flat: torch.full((20,), flat), generations=2)
        assert point.isfinite()


def test_the_papers_operators_have_the_stated_odds():
    random, zeros = torch.Generator().manual_seed(0), torch.zeros(100, 500)
    parents = operators.roulette(torch.tensor([1.0, 3.0, 4.0]), 40_000, random)
    shares = parents.bincount(minlength=3) / 40_000
    assert shares.tolist() == pytest.approx([0.75, 0.25, 0], abs=0.01)
    first, second = operators.uniform(zeros, zeros + 1, random).chunk(2)
    assert first.mean().item() == pytest.approx(0.5, abs=0.01)
    assert torch.equal(first + second, zeros + 1)
    changed = operators.redraw(zeros, 0.01, 1.0, random)
    assert changed.count_nonzero().item() == pytest.approx(500, abs=70)
    assert 0.9 < changed.abs().max() <= 1


@pytest.mark.parametrize(
    "setting", [{"population": 1}, {"selection": "luck"}, {"mutation_rate": 2}, {"weight_range": 0}]
)
def test_bad_settings_are_named(setting):
    with pytest.raises(hs.InputError, match=next(iter(setting))):
        GeneticAlgorithm(network().parameters(), **setting)


def test_a_closure_for_one_model_is_refused():
    model = network()
    with pytest.raises(hs.InputError, match="one loss a member"):
        GeneticAlgorithm(model.parameters()).step(lambda: error(model))
