"""A loss bound to its network and data, so that any optimizer can minimise it."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from hybrid_sched.optim import GeneticAlgorithm


class Objective(nn.Module):
    """Holds the network being trained. Calling it gives the scalar loss.

    The genetic algorithm batches the call with `vmap`, unless there is a `population_loss` method.
    """

    def finish(self) -> None:
        """Update any weights that follow from the trained ones."""


def minimise(
    objective: Objective,
    optimizer: Optimizer,
    steps: int,
    backward: Callable[[Tensor], None] = Tensor.backward,
) -> dict[str, float]:
    """Run `steps` generations or gradient steps, and return the figures worth logging."""
    if isinstance(optimizer, GeneticAlgorithm):
        optimizer.step(optimizer.closure(objective), generations=steps)
        figures = {
            "fitness_best": optimizer.losses[0],
            "fitness_mean": optimizer.losses.mean(),
            "population_spread": optimizer.spread,
        }
    else:
        for _ in range(steps):
            optimizer.zero_grad()
            backward(objective())
            optimizer.step()
        with torch.no_grad():
            figures = {"loss": objective()}
    objective.finish()
    return {name: float(value) for name, value in figures.items()}
