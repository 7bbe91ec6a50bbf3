"""The radial-basis network of Cui and Shin, Eqs. 6 and 7, on nodes that carry vectors."""

import math

import torch
from torch import Tensor, nn

_LEAST_EXPONENT = -80
"""Below about this, a float32 is subnormal, and slow to compute with."""


class RBFLayer(nn.Module):
    """Gaussian units with a width for each input, and a linear output layer.

    It maps [..., components, inputs] to [..., components, outputs]. Components share the weights.

    Args:
        inputs: The length of a component.
        hidden: Gaussian units.
        outputs: The length of a component's output.
        batch: Leading axes of the weights, for independent networks side by side.
        standardised: Whether inputs and centres stay within a few widths of 0. It is then faster.
    """

    def __init__(
        self,
        inputs: int,
        hidden: int,
        outputs: int,
        batch: tuple[int, ...] = (),
        standardised: bool = False,
    ) -> None:
        super().__init__()
        self.standardised = standardised
        self.centres = nn.Parameter(torch.zeros(*batch, inputs, hidden))
        self.log_widths = nn.Parameter(torch.full_like(self.centres, math.log(inputs) / 2))
        self.weights = nn.Parameter(torch.zeros(*batch, hidden, outputs))
        nn.init.normal_(self.centres)
        nn.init.normal_(self.weights, std=0.1)

    def hidden(self, inputs: Tensor) -> Tensor:
        """Eq. 6 for those `inputs`: [..., components, hidden].

        The square is expanded, so that it is two products and needs no tensor with three axes.
        Far from 0 its terms nearly cancel, so they are taken from the centres' mean and in float64.
        """
        centres: Tensor
        log_widths: Tensor
        points, centres, log_widths = inputs, self.centres, self.log_widths
        narrow = inputs.element_size() < 4 or torch.is_autocast_enabled(inputs.device.type)
        if narrow or not self.standardised:
            origin = centres.detach().double().mean(dim=-1, keepdim=True)
            points, centres = points.double() - origin.mT, centres.double() - origin
            log_widths = log_widths.double()
        precision = (-2 * log_widths).exp()
        pull = precision * centres
        constant = (pull * centres).sum(dim=-2, keepdim=True)
        exponent = points @ pull - (points.square() @ precision + constant) / 2
        return exponent.clamp(_LEAST_EXPONENT, 0).exp().to(self.weights.dtype)

    def forward(self, inputs: Tensor) -> Tensor:
        """Eq. 7: the weighted sums of the hidden units for those `inputs`."""
        return self.hidden(inputs) @ self.weights
