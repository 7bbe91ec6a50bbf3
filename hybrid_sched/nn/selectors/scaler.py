"""Input scaling that is learned from the training data and stored with the model."""

import torch
from torch import Tensor, nn

from hybrid_sched.errors import choice

SCALINGS = ("log", "max")
_LARGEST_LOG = 710  # that of the largest float


class FeatureScaler(nn.Module):
    """`log` standardises signed logarithms. `max` divides by each feature's largest magnitude."""

    centre: Tensor
    scale: Tensor

    def __init__(self, features: int, scaling: str = "log") -> None:
        super().__init__()
        self.scaling = choice("scaling", scaling, SCALINGS)
        self.register_buffer("centre", torch.zeros(features))
        self.register_buffer("scale", torch.ones(features))

    def fit(self, features: Tensor) -> None:
        """Take the scales from `features` [instances, features]."""
        values = self._warp(features)
        if self.scaling == "log":
            self.centre.copy_(values.nanmean(dim=0).nan_to_num(0))
            scale = (values - self.centre).square().nanmean(dim=0).sqrt()
        else:
            scale = values.nan_to_num(0).abs().amax(dim=0)
        self.scale.copy_(torch.where(scale > 1e-6 * self.centre.abs(), scale, 1))

    def forward(self, features: Tensor) -> Tensor:
        """A missing value becomes 0."""
        return ((self._warp(features) - self.centre) / self.scale).nan_to_num(0)

    def _warp(self, features: Tensor) -> Tensor:
        values = features.to(torch.promote_types(features.dtype, self.scale.dtype))
        if self.scaling == "log":
            values = values.abs().log1p().clamp(max=_LARGEST_LOG).copysign(values)
        return values.clamp(-1e30, 1e30).to(self.scale.dtype)
