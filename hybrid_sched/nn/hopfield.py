"""The Hopfield network of Cui and Shin, Eq. 9: one winner-takes-all circuit for each job."""

import torch
from torch import Tensor, nn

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
        return (self.gain * state).sigmoid()

    def energy(self, state: Tensor, inputs: Tensor) -> Tensor:
        """Hopfield's Lyapunov function for each job: [..., jobs]."""
        on = self.outputs(state)
        leak = (torch.xlogy(on, on) + torch.xlogy(1 - on, 1 - on)) / self.gain
        return (leak - on * (self.weights @ on / 2 + inputs)).sum(dim=-2)

    def forward(self, state: Tensor, inputs: Tensor, steps: int = 2) -> Tensor:
        """The state after that many Euler steps."""
        for _ in range(steps):
            state = state.lerp(self.weights @ self.outputs(state) + inputs, self.step_size)
        return state

    @torch.no_grad()
    def settle(self, state: Tensor, inputs: Tensor, time: float = 40.0) -> Tensor:
        """The state once each job has one unit on and the rest off, or after `time`.

        Units that tie exactly stay tied, so start from a state without ties.
        """
        steps = round(1 / self.step_size)
        for _ in range(round(time)):
            state = self(state, inputs, steps)
            on = self.outputs(state)
            if ((on - on.round()).abs().amax() < 0.01) & (on.round().sum(dim=-2) == 1).all():
                break
        return state
