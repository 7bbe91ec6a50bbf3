"""The radial-basis network of Cui and Shin, Eqs. 6 and 7, on nodes that carry vectors."""

import math

import torch
from torch import Tensor, nn

_LEAST_EXPONENT = -80
"""Below about this, a float32 is subnormal, and slow to compute with."""


class RBFLayer(nn.Module):
    """Maps [..., components, inputs] to [..., components, outputs]. Components share the weights.

    Args:
        batch: Leading axes of the weights, for independent networks side by side.
    """

    def __init__(self, inputs: int, hidden: int, outputs: int, batch: tuple[int, ...] = ()) -> None:
        super().__init__()
        self.centres = nn.Parameter(torch.zeros(*batch, inputs, hidden))
        self.log_widths = nn.Parameter(torch.full_like(self.centres, math.log(inputs) / 2))
        self.weights = nn.Parameter(torch.zeros(*batch, hidden, outputs))
        nn.init.normal_(self.centres)
        nn.init.normal_(self.weights, std=0.1)

    def hidden(self, inputs: Tensor) -> Tensor:
        """Eq. 6: [..., components, hidden].

        The square is expanded, so that it is two products and needs no tensor with three axes.
        Its terms then nearly cancel, so they are taken from the centres' mean and in float64.
        """
        origin = self.centres.detach().double().mean(dim=-1, keepdim=True)
        points, centres = inputs.double() - origin.mT, self.centres.double() - origin
        precision = (-2 * self.log_widths.double()).exp()
        pull = precision * centres
        constant = (pull * centres).sum(dim=-2, keepdim=True)
        exponent = points @ pull - (points.square() @ precision + constant) / 2
        return exponent.clamp(_LEAST_EXPONENT, 0).exp().to(self.weights.dtype)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.hidden(inputs) @ self.weights
