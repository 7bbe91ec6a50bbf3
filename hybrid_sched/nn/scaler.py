"""Input scaling that is learned from the training data and stored with the model."""

import torch
from torch import Tensor, nn

from hybrid_sched.errors import choice

SCALINGS = ("log", "max")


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
            self.centre.copy_(values.mean(dim=0))
            scale = values.std(dim=0, correction=0)
        else:
            scale = values.abs().amax(dim=0)
        self.scale.copy_(torch.where(scale > 0, scale, 1))

    def forward(self, features: Tensor) -> Tensor:
        return (self._warp(features) - self.centre) / self.scale

    def _warp(self, features: Tensor) -> Tensor:
        values = features.to(self.scale.dtype)
        return values.abs().log1p().copysign(values) if self.scaling == "log" else values
