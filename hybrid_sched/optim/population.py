"""Scoring many weight sets of one Module in a single call."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from hybrid_sched.compute import evaluating

Loss = Callable[[Any], Tensor]
"""Maps a Module to its scalar loss."""

PopulationLoss = Callable[[dict[str, Tensor]], Tensor]
"""Maps a Module's parameters by name, each with a leading member axis, to losses [members]."""


def population_loss(module: nn.Module, loss: Loss | None = None) -> PopulationLoss:
    """`loss(module)` for a whole population, by `vmap`, in evaluation mode.

    Without `loss`, calling the module gives its loss. Such a module may bring a faster batched
    version of that call, as a method `population_loss`.
    """
    if loss is None and (own := getattr(module, "population_loss", None)):
        faster: PopulationLoss = own
        return faster
    scored = _Scored(module, loss or type(module).__call__)

    def one_member(weights: dict[str, Tensor]) -> Tensor:
        named = {f"module.{name}": value for name, value in weights.items()}
        result: Tensor = torch.func.functional_call(scored, named)
        return result

    def all_members(weights: dict[str, Tensor]) -> Tensor:
        with evaluating(module):  # dropout or running statistics would change the loss each call
            losses: Tensor = torch.vmap(one_member, randomness="same")(weights)
        return losses

    return all_members


class _Scored(nn.Module):
    """Lets `functional_call`, which only runs `forward`, run any function of a Module."""

    def __init__(self, module: nn.Module, loss: Loss) -> None:
        super().__init__()
        self.module, self.loss = module, loss

    def forward(self) -> Tensor:
        return self.loss(self.module)
