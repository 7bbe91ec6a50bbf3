"""Clipping the gradients before each of an optimizer's steps."""

from dataclasses import dataclass

from torch import nn
from torch.optim import Optimizer


@dataclass(frozen=True)
class Clipping:
    """To that `limit`, `by` the `norm` of all the gradients or the `value` of each."""

    limit: float
    by: str

    def __call__(self, optimizer: Optimizer) -> None:
        held = [parameter for group in optimizer.param_groups for parameter in group["params"]]
        if self.by == "norm":
            nn.utils.clip_grad_norm_(held, self.limit)
        else:
            nn.utils.clip_grad_value_(held, self.limit)
