import math

import numpy as np
import pytest
import torch
from torch.func import functional_call

import hybrid_sched as hs
from hybrid_sched.assignment.sources import table1
from hybrid_sched.nn import HopfieldLayer, RBFHopfield, RBFLayer


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def circuit(machines, jobs=200):
    allowed = torch.rand(machines, jobs) < 0.7
    allowed[torch.randint(machines, (jobs,)), torch.arange(jobs)] = True
    layer = HopfieldLayer(machines).double()
    inputs = layer.external_inputs(allowed, torch.rand(machines, jobs)).double()
    return layer, torch.randn(machines, jobs).double(), inputs, allowed


def test_the_rbf_layer_is_eqs_6_and_7():
    layer, x = RBFLayer(4, 3, 2).double(), torch.randn(5, 4).double()
    layer.log_widths.data.normal_(std=0.3)
    centre, width, weight = (
        layer.centres.tolist(),
        layer.log_widths.exp().tolist(),
        layer.weights.tolist(),
    )
    for component, outputs in zip(x.tolist(), layer(x).tolist(), strict=True):
        hidden = [
            math.exp(
                -sum(
                    (v - centre[i][j]) ** 2 / (2 * width[i][j] ** 2)
                    for i, v in enumerate(component)
                )
            )
            for j in range(3)
        ]
        assert outputs == pytest.approx(np.array(hidden) @ weight)


def test_the_hopfield_layer_follows_eq_9():
    layer, state, inputs, _ = circuit(3, jobs=10)
    layer.step_size, exact = 1e-4, state.numpy()
    weights = layer.weights.numpy()

    def slope(x):
        return -x + weights @ (1 / (1 + np.exp(-layer.gain * x))) + inputs.numpy()

    for _ in range(500):  # the midpoint rule, to time 0.5
        exact = exact + 1e-3 * slope(exact + 5e-4 * slope(exact))
    assert (weights == weights.T).all()
    np.testing.assert_allclose(layer(state, inputs, steps=5000), exact, atol=2e-3)


@pytest.mark.parametrize("machines", [1, 2, 5, 16])
def test_the_energy_never_rises(machines):
    layer, state, inputs, _ = circuit(machines)
    energies = [layer.energy(state, inputs)]
    for _ in range(200):
        state = layer(state, inputs, steps=1)
        energies.append(layer.energy(state, inputs))
    assert torch.stack(energies).diff(dim=0).max() <= 1e-12
    assert energies[-1].sum() < energies[0].sum()


@pytest.mark.parametrize("machines", [1, 2, 5, 16, 50])
def test_it_settles_on_one_allowed_machine_a_job(machines):
    layer, state, inputs, allowed = circuit(machines)
    on = layer.outputs(layer.settle(state, inputs))
    assert (on - on.round()).abs().max() < 0.01
    assert (on.round().sum(dim=0) == 1).all()
    assert not on.round()[~allowed].any()


def test_the_highest_start_wins_unless_a_preference_tilts_it():
    layer, state, allowed = HopfieldLayer(4), 0.01 * torch.randn(4, 50), torch.ones(4, 50).bool()
    assert torch.equal(
        layer.settle(state, layer.external_inputs(allowed)).argmax(0), state.argmax(0)
    )
    inputs = layer.external_inputs(allowed, torch.tensor([[0], [0], [1.0], [0]]))
    assert (layer.settle(state, inputs).argmax(0) == 2).all()


def test_gradients_are_right_and_reach_centres_widths_and_weights():
    cascade = RBFHopfield(4, 3, restarts=1).double()
    cascade.prepare(hs.generate_assignments(jobs=4, machines=3)[0])
    names, weights = zip(*cascade.named_parameters(), strict=True)

    def outputs(*values):
        return cascade.shares(functional_call(cascade, dict(zip(names, values, strict=True))))

    assert names == ("rbf.centres", "rbf.log_widths", "rbf.weights")
    assert torch.autograd.gradcheck(outputs, weights)
    for gradient in torch.autograd.grad(outputs(*weights)[0, 0].sum(), weights):
        assert gradient.abs().max() > 1e-3  # gradcheck also passes when all are 0


def test_the_cascade_learns_a_given_assignment_under_eq_10():
    """Theorem 1, with the paper's one hidden unit a job and plain gradient descent."""
    cascade, wanted = RBFHopfield(hidden=15, restarts=1), torch.randint(3, (15,))
    cascade.prepare(table1())
    optimizer, target = torch.optim.SGD(cascade.parameters(), 0.2), torch.eye(3)[:, wanted]

    def settled():
        return cascade.hopfield.settle(cascade(), cascade.external)[0].argmax(dim=0)

    assert not torch.equal(settled(), wanted)
    for _ in range(300):
        optimizer.zero_grad()
        error = (cascade.hopfield.outputs(cascade()) - target).square().sum() / 2
        error.backward()
        optimizer.step()
    assert torch.equal(settled(), wanted)
    assert error < 0.05


def test_a_preference_decides_between_equally_good_assignments():
    problem = hs.AssignmentProblem(np.ones((3, 3)))
    for order in ([2, 0, 1], [1, 2, 0]):
        result = hs.solve(problem, "rbf_hopfield", preference=np.eye(3)[order], iterations=5)
        assert result.machine[0].tolist() == order


@pytest.mark.parametrize("offsets", [[1000] * 6, [0, 0, 0, 1000, 1000, -5000]])
def test_the_rbf_layer_is_exact_far_from_zero(offsets, device):
    layer = RBFLayer(8, 6, 2).to(device)
    layer.centres.data += torch.tensor(offsets, device=device)
    x = layer.centres.detach().T + torch.randn(6, 8, device=device)
    apart = (x.double()[:, :, None] - layer.centres.double()) / layer.log_widths.double().exp()
    expected = (-apart.square().sum(dim=1) / 2).exp().float()
    with torch.autocast(device, torch.bfloat16):
        torch.testing.assert_close(layer.hidden(x), expected)


@pytest.mark.parametrize("autocast", [False, True])
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_the_hopfield_layer_in_half_precision(dtype, autocast, device):
    layer, state, inputs, _ = circuit(50)
    state, inputs = state.to(device, dtype), inputs.to(device, dtype)
    expected = layer.to(device).settle(state.double(), inputs.double()).argmax(dim=0)
    layer = layer.to(torch.float32 if autocast else dtype)
    with torch.autocast(device, dtype, enabled=autocast):
        assert torch.equal(layer.settle(state, inputs).argmax(dim=0), expected)
        assert layer(state, inputs.float()).dtype == dtype


def test_the_cascade_has_gradients_under_autocast(device):
    cascade = RBFHopfield(restarts=2).to(device)
    cascade.prepare(table1())
    expected = cascade.shares(cascade())
    with torch.autocast(device, torch.bfloat16):
        shares = cascade.shares(cascade())
    torch.testing.assert_close(shares.float(), expected, atol=0.01, rtol=0)
    assert torch.autograd.grad(shares[0, 0].sum(), cascade.rbf.centres)[0].abs().max() > 0
