"""The Hopfield network of Cui and Shin, Eq. 9: one winner-takes-all circuit for each job."""

from contextlib import nullcontext

import torch
from torch import Tensor, nn

from hybrid_sched.budget import Budget
from hybrid_sched.errors import InputError, real_number, whole_number

EXCITATION, INHIBITION = 1.0, 3.0
"""The diagonal of the symmetric weights, and minus the rest."""

BIAS, PREFERENCE = 0.5, 0.5
"""An allowed unit's input is BIAS plus up to PREFERENCE. That is above 0, so some unit turns on,
and below INHIBITION − EXCITATION, so no two stay on."""

BARRED = -10.0
"""A forbidden unit's input, which its own excitation cannot overcome."""


class HopfieldLayer(nn.Module):
    """Integrates dx/dt = −x + Tv + I, with outputs v = logistic(gain × x).

    States and external inputs are [..., machines, jobs]. Gradients pass through every step. A
    settled network has forgotten where it began, so train through a few steps, and use `settle`
    only to read the answer.

    Args:
        machines: The units in each job's circuit.
        gain: The steepness of their outputs; at least 6, so that one of them wins.
    """

    weights: Tensor

    def __init__(self, machines: int, gain: float = 8.0) -> None:
        super().__init__()
        machines, self.gain = whole_number("machines", machines), real_number("gain", gain, 6)
        self.register_buffer(
            "weights", (EXCITATION + INHIBITION) * torch.eye(machines) - INHIBITION
        )
        # The logistic's slope is at most gain / 4, so no Euler step this long can raise the energy.
        stiffness = max(INHIBITION * (machines - 1) - EXCITATION, 0)
        self.step_size = 1 / (1 + self.gain * stiffness / 8)

    @staticmethod
    def external_inputs(allowed: Tensor, preference: Tensor | None = None) -> Tensor:
        """I, for `allowed` pairs and a `preference` from 0 to 1 that tilts the competition."""
        if preference is not None and not ((preference >= 0) & (preference <= 1)).all():
            raise InputError("Each preference must be from 0 to 1.")
        return torch.where(
            allowed, BIAS + PREFERENCE * (0 if preference is None else preference), BARRED
        )

    def outputs(self, state: Tensor) -> Tensor:
        """v, from 0 to 1, for a `state`."""
        return (self.gain * state).sigmoid()

    def energy(self, state: Tensor, inputs: Tensor) -> Tensor:
        """Hopfield's Lyapunov function of each job's `state` under those `inputs`: [..., jobs]."""
        on = self.outputs(_widened(state))
        leak = (torch.xlogy(on, on) + torch.xlogy(1 - on, 1 - on)) / self.gain
        return (leak - on * (self._feedback(on) / 2 + inputs)).sum(dim=-2)

    def forward(self, state: Tensor, inputs: Tensor, steps: int = 2) -> Tensor:
        """The `state` after that many Euler `steps` under the `inputs`, in its own precision."""
        moving = _widened(state)
        inputs = inputs.to(moving.dtype)
        for _ in range(steps):
            moving = moving.lerp(self._feedback(self.outputs(moving)) + inputs, self.step_size)
        return moving.to(state.dtype)

    @torch.no_grad()
    def settle(
        self, state: Tensor, inputs: Tensor, time: float = 40.0, budget: Budget | None = None
    ) -> Tensor:
        """Run until each job has one unit on and the rest off. It keeps no gradients.

        Args:
            state: Where it starts. Units that tie exactly stay tied, so avoid ties.
            inputs: As from `external_inputs`.
            time: The most that it runs for, in the time of the equation.
            budget: It also ends when these seconds do.

        Returns:
            The state that it reached.
        """
        moving, steps_a_unit = _widened(state), round(1 / self.step_size)
        for step in range(1, round(time) * steps_a_unit + 1):
            if budget is not None and budget.spent >= 1:
                break
            moving = self(moving, inputs, steps=1)
            if step % steps_a_unit == 0 and self._decided(moving):
                break
        return moving.to(state.dtype)

    def _feedback(self, on: Tensor) -> Tensor:
        """Tv, which autocast may not narrow."""
        narrowing = torch.is_autocast_enabled(kind := on.device.type)
        with torch.autocast(kind, enabled=False) if narrowing else nullcontext():
            return self.weights.to(on.dtype) @ on

    def _decided(self, state: Tensor) -> bool:
        on = self.outputs(state)
        return bool(((on - on.round()).abs().amax() < 0.01) & (on.round().sum(dim=-2) == 1).all())


def _widened(state: Tensor) -> Tensor:
    """At least float32. In half precision, an Euler step is too short to change the state."""
    return state.to(torch.promote_types(state.dtype, torch.float32))
