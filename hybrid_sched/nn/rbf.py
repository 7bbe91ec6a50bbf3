"""The radial-basis network of Cui and Shin, Eqs. 6 and 7, on nodes that carry vectors."""

import math

import torch
from torch import Tensor, nn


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
        """Eq. 6: [..., components, hidden]. The square is expanded, so that it is two products."""
        precision = (-2 * self.log_widths).exp()
        pull = precision * self.centres
        constant = (pull * self.centres).sum(dim=-2, keepdim=True)
        return (inputs @ pull - (inputs.square() @ precision + constant) / 2).clamp(-80, 0).exp()

    def forward(self, inputs: Tensor) -> Tensor:
        return self.hidden(inputs) @ self.weights
