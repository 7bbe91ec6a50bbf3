"""What the population optimizers share: candidates, a closure that scores them, a random state."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor, nn

from hybrid_sched.errors import InputError, seed_number
from hybrid_sched.optim.population import Loss, population_loss

MAX_POPULATION = 10_000

Closure = Callable[[], Tensor]


class PopulationOptimizer(torch.optim.Optimizer):
    """`step(closure, generations)` minimises a loss without gradients.

    `closure()` must return one loss for each row of `candidates`. NaN counts as the worst.
    """

    def __init__(
        self, params: Iterable[Tensor], settings: dict[str, Any], seed: int | None
    ) -> None:
        super().__init__(params, settings)
        self._params: list[Tensor] = self.param_groups[0]["params"]
        seed = int(torch.randint(2**32, ())) if seed is None else seed_number("seed", seed)
        self._random = torch.Generator(self._params[0].device).manual_seed(seed)
        self.candidates = self._params[0].new_empty(0, 0)
        """The weight sets that the closure is to score: [members, weights]."""

    def step(self, closure: Closure, generations: int = 1) -> Tensor:  # type: ignore[override]
        raise NotImplementedError

    def rescore(self, closure: Closure) -> None:
        """Score any members that live on again, after the loss has changed."""

    @property
    def population(self) -> Tensor:
        """The members, the best first: [members, weights]. There are none before the first step."""
        return self._state.get("population", self.candidates[:0])

    @property
    def losses(self) -> Tensor:
        """The members' losses, rising: [members]."""
        return self._state.get("losses", self.candidates.new_empty(0))

    @property
    def spread(self) -> Tensor:
        """The standard deviation across members, averaged over the weights."""
        return self.population.std(dim=0).mean()

    def closure(self, module: nn.Module, loss: Loss | None = None) -> Closure:
        """A closure for `step` that scores all `candidates` in one call; see `population_loss`."""
        name_of = {id(parameter): name for name, parameter in module.named_parameters()}
        if any(id(parameter) not in name_of for parameter in self._params):
            raise InputError("The optimizer holds a parameter that is not in this module.")
        names = [name_of[id(parameter)] for parameter in self._params]
        batched = population_loss(module, loss)
        return lambda: batched(dict(zip(names, self._split(self.candidates), strict=True)))

    def add_param_group(self, param_group: dict[str, Any]) -> None:
        if self.param_groups:
            raise InputError("The genetic algorithm evolves one group of parameters, not several.")
        super().add_param_group(param_group)

    def state_dict(self) -> dict[str, Any]:
        """Settings, members and random state: all that is needed to go on exactly."""
        return super().state_dict() | {"random": self._random.get_state()}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        super().load_state_dict(state_dict)
        self._random.set_state(state_dict["random"].cpu())

    @property
    def _state(self) -> dict[str, Tensor]:
        state: dict[str, Tensor] = self.state[self._params[0]]
        return state

    def _score(self, closure: Closure, members: Tensor) -> Tensor:
        self.candidates = members
        losses = closure()
        if losses.shape != members.shape[:1]:
            raise InputError(
                f"The closure must return one loss a member, [{len(members)}], "
                f"not a tensor of shape {list(losses.shape)}."
            )
        return losses.to(members.dtype).nan_to_num(math.inf, math.inf, -math.inf)

    def _split(self, members: Tensor) -> list[Tensor]:
        parts = members.split_with_sizes([parameter.numel() for parameter in self._params], dim=1)
        return [
            part.view(-1, *parameter.shape)
            for part, parameter in zip(parts, self._params, strict=True)
        ]

    def _set_parameters(self, member: Tensor) -> None:
        for parameter, values in zip(self._params, self._split(member[None]), strict=True):
            parameter.copy_(values[0])
