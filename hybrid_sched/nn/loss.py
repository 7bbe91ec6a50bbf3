"""A loss bound to its network and data, so that any optimizer can minimise it."""

from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from hybrid_sched.optim import PopulationOptimizer
from hybrid_sched.optim.plan import Plan
from hybrid_sched.threads import stop_if_told


class Loss(nn.Module):
    """Holds the network being trained. Calling it gives the scalar loss.

    A population optimizer batches the call with `vmap`, unless there is a `population_loss` method.
    """

    def finish(self) -> None:
        """Update any weights that follow from the trained ones."""


def step_seed(seed: int, step: int) -> int:
    """A seed for one step alone, so that a resumed run draws what an unbroken one would."""
    return seed + 2_654_435_761 * (step + 1)


class Sampled(Loss):
    """A loss on minibatches. Each depends only on the seed and the step, so runs resume exactly."""

    def __init__(self, seed: int) -> None:
        super().__init__()
        self._seed = seed

    def at(self, step: int) -> None:
        self.draw(torch.Generator().manual_seed(step_seed(self._seed, step)))

    def draw(self, random: torch.Generator) -> None:
        """Choose the minibatch."""
        raise NotImplementedError


def minimise(
    loss: Loss,
    optimizer: Optimizer,
    plan: Plan,
    steps: range,
    backward: Callable[[Tensor], None] = Tensor.backward,
) -> dict[str, float]:
    """Run those generations or gradient steps of a phase, and return the figures worth logging."""

    def prepared() -> Iterator[None]:
        for step in steps:
            stop_if_told()
            plan.set_rate(optimizer, step)
            if isinstance(loss, Sampled):
                loss.at(step)
            yield

    def loss_and_gradients() -> Any:
        optimizer.zero_grad()
        with torch.enable_grad():
            backward(value := loss())
        return value.detach()

    held = [parameter for group in optimizer.param_groups for parameter in group["params"]]
    if not any(parameter.requires_grad for parameter in held):
        figures = {}  # the user has frozen this phase
    elif isinstance(optimizer, PopulationOptimizer):
        closure = optimizer.closure(loss)
        if isinstance(loss, Sampled) or plan.decay:
            for _ in prepared():
                optimizer.rescore(closure)
                optimizer.step(closure)
        else:
            optimizer.step(closure, generations=len(steps))
        figures = {
            "fitness_best": optimizer.losses[0],
            "fitness_mean": optimizer.losses.mean(),
            "population_spread": optimizer.spread,
        }
    else:
        for _ in prepared():
            optimizer.step(loss_and_gradients)  # some, such as L-BFGS, call it several times
        with torch.no_grad():
            figures = {"loss": loss()}
    loss.finish()
    return {name: float(value) for name, value in figures.items()}
