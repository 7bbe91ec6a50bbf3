"""Muon (Jordan et al., 2024), for Modules of any sort. torch's own refuses all but matrices."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor

from hybrid_sched.errors import real_number

NEWTON_SCHULZ, ROUNDS = (3.4445, -4.7750, 2.0315), 5
"""Jordan's polynomial. In five rounds it takes all but the least singular values to about 1."""

ADAM_STEP = 0.2
"""About how far Adam moves a weight, in learning rates. Steps are scaled to match."""


class Muon(torch.optim.Optimizer):
    """Descent with momentum, in which each step moves a matrix equally far in all its directions.

    A rare input is then learned as fast as a common one. A vector counts as a matrix of one column.

    Args:
        params: The parameters to train.
        lr: The learning rate, on the scale of Adam's.
        momentum: The share of the last direction that is kept.
        weight_decay: As in AdamW.
    """

    def __init__(
        self,
        params: Iterable[Tensor],
        lr: float = 0.01,
        momentum: float = 0.95,
        weight_decay: float = 0.0,
    ) -> None:
        settings = {
            "lr": real_number("lr", lr),
            "momentum": real_number("momentum", momentum, most=1),
            "weight_decay": real_number("weight_decay", weight_decay),
        }
        super().__init__(params, settings)

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Move the parameters by their gradients, after calling any `closure` for its loss."""
        loss = None if closure is None else closure()
        for group in self.param_groups:
            for parameter in group["params"]:
                if parameter.grad is not None:
                    self._move(parameter, parameter.grad, group)
        return loss

    @torch.no_grad()
    def _move(self, parameter: Tensor, gradient: Tensor, settings: dict[str, Any]) -> None:
        mean = self.state[parameter].setdefault("mean", torch.zeros_like(parameter))
        mean.lerp_(gradient, 1 - settings["momentum"])
        ahead = torch.atleast_1d(gradient.lerp(mean, settings["momentum"]))  # Nesterov's
        direction = _orthogonal(ahead.reshape(len(ahead), -1))
        length = settings["lr"] * ADAM_STEP * max(direction.shape) ** 0.5
        parameter.mul_(1 - settings["lr"] * settings["weight_decay"])
        parameter.sub_(direction.reshape(parameter.shape), alpha=length)


def _orthogonal(matrix: Tensor) -> Tensor:
    """With the same singular vectors, and singular values near 1."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    linear, cubic, quintic = NEWTON_SCHULZ
    matrix = matrix / matrix.norm().clamp(min=1e-12)
    for _ in range(ROUNDS):
        gram = matrix @ matrix.T
        matrix = linear * matrix + (cubic * gram + quintic * gram @ gram) @ matrix
    return matrix
