"""One three-layer network of §2.2, and its squared error for one weight set or a population.

With hidden units h and a linear output layer, the error depends on the data only through the
moments of h and the targets. The outputs themselves are never formed.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from hybrid_sched.compute import add_at
from hybrid_sched.nn.loss import Loss

RIDGE = 1e-4
"""Weight decay on a solved output layer. It also keeps the solution stable in float32."""

SPARE_COMPONENTS = 2
"""Principal components of the targets that are followed, beyond one a hidden unit."""


class Tier(nn.Module):
    """Logistic hidden units and linear outputs, with weights that start uniform in ±1."""

    def __init__(self, inputs: int, hidden: int, outputs: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(inputs, hidden)
        self.output = nn.Linear(hidden, outputs)
        for parameter in self.parameters():
            nn.init.uniform_(parameter, -1, 1)

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = self.output(self.hidden(inputs).sigmoid())
        return outputs


class _Moments(NamedTuple):
    mean: Tensor  # [members, units, 1]
    covariance: Tensor  # [members, units, units]
    cross: Tensor  # [members, units, outputs]: covariance with the targets


class TierError(Loss):
    """Eq. 5, divided by the number of instances.

    Instances with equal inputs are merged into one weighted row, which leaves the error unchanged.
    """

    def __init__(self, tier: Tier, inputs: Tensor, targets: Tensor) -> None:
        super().__init__()
        self.tier = tier
        rows, row_of, counts = inputs.detach().unique(
            dim=0, return_inverse=True, return_counts=True
        )
        self._inputs = torch.cat([rows, torch.ones_like(rows[:, :1])], dim=1).T.contiguous()
        self._instances = len(inputs)
        self._counts = None if len(rows) == len(inputs) else counts.to(rows.dtype)
        self._mean = targets.to(rows.dtype).mean(dim=0)
        centred = targets.to(rows.dtype) - self._mean
        self._variance = centred.square().sum(dim=1).mean()
        merged = add_at(centred.new_zeros(len(rows), len(self._mean)), row_of, centred)
        self._targets = (merged / len(inputs)).T.contiguous()  # [outputs, rows]

    def forward(self) -> Tensor:
        return self.population_loss(self._own_weights())[0]

    def population_loss(self, weights: dict[str, Tensor]) -> Tensor:
        """Each member's error."""
        with self._exactly():
            return self._error(weights)

    def _exactly(self) -> torch.autocast:
        """The error is a small difference of moments, which mixed precision would drown."""
        return torch.autocast(self._mean.device.type, enabled=False)

    def _error(self, weights: dict[str, Tensor]) -> Tensor:
        """The variance of the residuals plus their squared mean."""
        mean, covariance, cross = self._moments(weights, self._targets)
        output = weights["tier.output.weight"].mT
        offset = (output * mean).sum(dim=1) + weights["tier.output.bias"] - self._mean
        change = torch.baddbmm(cross, covariance, output, beta=-2) * output
        return self._variance + change.sum(dim=(1, 2)) + offset.square().sum(dim=1)

    def _own_weights(self) -> dict[str, Tensor]:
        return {name: value[None] for name, value in self.named_parameters()}

    def _moments(self, weights: dict[str, Tensor], targets: Tensor) -> _Moments:
        first = torch.cat(
            [weights["tier.hidden.weight"], weights["tier.hidden.bias"][..., None]], 2
        )
        members, units, _ = first.shape
        flat = (first.flatten(0, 1) @ self._inputs).sigmoid_()  # [members × units, rows]
        hidden = flat.view(members, units, -1)
        counted = hidden if self._counts is None else hidden * self._counts
        mean = counted.sum(dim=2, keepdim=True) / self._instances
        covariance = torch.baddbmm(
            mean * mean.mT, counted, hidden.mT, beta=-1, alpha=1 / self._instances
        )
        return _Moments(mean, covariance, (targets @ flat.T).T.view(members, units, -1))


class SolvedTierError(TierError):
    """The error when the output layer is the least-squares one for the hidden layer.

    Only the hidden layer is left to search, which is a quarter of the first tier's weights.
    Since h units can follow only h directions of the targets, the search credits just their
    leading principal components, which saves most of the largest product. Its loss is therefore
    a slight overestimate. `finish` solves for the whole targets.
    """

    def __init__(self, tier: Tier, inputs: Tensor, targets: Tensor) -> None:
        super().__init__(tier, inputs, targets)
        units = tier.hidden.out_features
        self._ridge = RIDGE * torch.eye(units).to(self._mean)
        scaled = self._targets if self._counts is None else self._targets / self._counts.sqrt()
        directions = torch.linalg.eigh(scaled @ scaled.T).eigenvectors[
            :, -units - SPARE_COMPONENTS :
        ]
        self._leading = directions.T @ self._targets

    def _error(self, weights: dict[str, Tensor]) -> Tensor:
        _, covariance, cross = self._moments(weights, self._leading)
        return self._variance - (self._solve(covariance, cross) * cross).sum(dim=(1, 2))

    @torch.no_grad()
    def finish(self) -> None:
        with self._exactly():
            mean, covariance, cross = self._moments(self._own_weights(), self._targets)
            output = self._solve(covariance, cross)[0]
        self.tier.output.weight.copy_(output.T)
        self.tier.output.bias.copy_(self._mean - (output * mean[0]).sum(dim=0))

    def _solve(self, covariance: Tensor, cross: Tensor) -> Tensor:
        """The output weights: [members, units, outputs]."""
        output: Tensor = torch.linalg.solve_ex(covariance + self._ridge, cross).result
        return output
