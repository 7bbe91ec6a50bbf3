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
    """`loss(module)` for a whole population, in evaluation mode.

    It is one call under `vmap`. What `vmap` cannot run, such as an LSTM or a loss that calls
    `.item()`, is run a member at a time.

    Without `loss`, calling the module gives its loss. Such a module may bring a faster batched
    version of that call, as a method `population_loss`.
    """
    if loss is None and (own := getattr(module, "population_loss", None)):
        return _with_the_rest(own, dict(module.named_parameters()))
    scored, vectorised = _Scored(module, loss or type(module).__call__), True

    def one_member(weights: dict[str, Tensor]) -> Tensor:
        named = {f"module.{name}": value for name, value in weights.items()}
        return torch.as_tensor(torch.func.functional_call(scored, named))

    def all_members(weights: dict[str, Tensor]) -> Tensor:
        nonlocal vectorised
        with evaluating(module):  # dropout or running statistics would change the loss each call
            if vectorised:
                try:
                    losses: Tensor = torch.vmap(one_member, randomness="same")(weights)
                    return losses
                except RuntimeError:  # a fault of the loss's own is raised again below
                    vectorised = False
            return _one_by_one(one_member, weights)

    return all_members


def _with_the_rest(batched: PopulationLoss, parameters: dict[str, nn.Parameter]) -> PopulationLoss:
    """Give `batched` the parameters that do not evolve too, the same for every member."""

    def completed(weights: dict[str, Tensor]) -> Tensor:
        members = len(next(iter(weights.values())))
        fixed = {
            name: value.expand(members, *value.shape)
            for name, value in parameters.items()
            if name not in weights
        }
        return batched(weights | fixed)

    return completed


def _one_by_one(one_member: PopulationLoss, weights: dict[str, Tensor]) -> Tensor:
    """As under `vmap`, every member meets the same random numbers."""
    device, losses = next(iter(weights.values())).device, []
    seed = int(torch.randint(2**62, ()))
    for values in zip(*weights.values(), strict=True):
        with torch.random.fork_rng(devices=[device] if device.type == "cuda" else []):
            torch.default_generator.manual_seed(seed)
            # A recurrent layer on a GPU moves its weights' storage, so each gets a copy.
            own = {name: value.clone() for name, value in zip(weights, values, strict=True)}
            losses.append(one_member(own))
    return torch.stack(losses).to(device)


class _Scored(nn.Module):
    """Lets `functional_call`, which only runs `forward`, run any function of a Module."""

    def __init__(self, module: nn.Module, loss: Loss) -> None:
        super().__init__()
        self.module, self.loss = module, loss

    def forward(self) -> Tensor:
        return self.loss(self.module)
