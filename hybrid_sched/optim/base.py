"""What the population optimizers share: candidates, a closure that scores them, a random state."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor, nn

from hybrid_sched.errors import InputError, seed_number
from hybrid_sched.optim.population import Loss, population_loss
from hybrid_sched.threads import stop_if_told

MAX_POPULATION = 10_000

Closure = Callable[[], Tensor]


class PopulationOptimizer(torch.optim.Optimizer):
    """`step(closure, generations)` minimises a loss without gradients.

    `closure()` must return one loss for each row of `candidates`. NaN counts as the worst.

    A parameter with `requires_grad=False` is frozen: it is no part of a member, and never moves.
    Freezing or thawing one between steps starts a new population from the present weights.

    Args:
        params: The parameters to evolve.
        settings: A subclass's own, which go in its one parameter group.
        seed: Seeds the optimizer's own random generator; with None it is drawn from torch's.
    """

    def __init__(
        self, params: Iterable[Tensor], settings: dict[str, Any], seed: int | None
    ) -> None:
        super().__init__(params, settings)
        seed = int(torch.randint(2**32, ())) if seed is None else seed_number("seed", seed)
        self._random = torch.Generator(self._held[0].device).manual_seed(seed)
        self.candidates = self._held[0].new_empty(0, 0)
        """The weight sets that the closure is to score: [members, weights]."""

    def step(self, closure: Closure, generations: int = 1) -> Tensor:  # type: ignore[override]
        """Improve the parameters.

        Args:
            closure: It gives a loss for each row of `candidates`; see `closure`.
            generations: How many to run.

        Returns:
            The least loss.

        Raises:
            InputError: If every parameter is frozen, or the closure's result has the wrong shape.
        """
        raise NotImplementedError

    def rescore(self, closure: Closure) -> None:
        """Score any members that live on with the `closure`, after the loss has changed."""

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
        """Make a closure for `step`, which scores all `candidates` in one call where it can.

        Args:
            module: The Module that has the parameters.
            loss: Maps it to its scalar loss. Without one, calling the Module gives its loss.

        Returns:
            The closure; see `population_loss`.

        Raises:
            InputError: If one of the optimizer's parameters is not in the Module.
        """
        name_of = {id(parameter): name for name, parameter in module.named_parameters()}
        if any(id(parameter) not in name_of for parameter in self._held):
            raise InputError("The optimizer holds a parameter that is not in this module.")
        batched = population_loss(module, loss)

        def score() -> Tensor:
            names = [name_of[id(parameter)] for parameter in self._params]
            return batched(dict(zip(names, self._split(self.candidates), strict=True)))

        return score

    def add_param_group(self, param_group: dict[str, Any]) -> None:
        """Take the first `param_group`, and refuse any other."""
        if self.param_groups:
            raise InputError("The genetic algorithm evolves one group of parameters, not several.")
        super().add_param_group(param_group)

    def state_dict(self) -> dict[str, Any]:
        """Settings, members and random state: all that is needed to go on exactly."""
        return super().state_dict() | {"random": self._random.get_state()}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Go on exactly from a `state_dict`."""
        super().load_state_dict(state_dict)
        self._random.set_state(state_dict["random"].cpu())

    def __getstate__(self) -> dict[str, Any]:
        """torch leaves a subclass's own attributes out of copies and pickles."""
        return super().__getstate__() | {"_random": self._random, "candidates": self.candidates}

    @property
    def _held(self) -> list[Tensor]:
        """All the parameters, frozen or not."""
        held: list[Tensor] = self.param_groups[0]["params"]
        return held

    @property
    def _params(self) -> list[Tensor]:
        """Those that evolve."""
        return [parameter for parameter in self._held if parameter.requires_grad]

    @property
    def _state(self) -> dict[str, Tensor]:
        """It is emptied if other parameters are frozen than when it was filled."""
        frozen = [place for place, each in enumerate(self._held) if not each.requires_grad]
        state: dict[str, Any] = self.state[self._held[0]]
        if state.get("frozen", []) != frozen:
            state.clear()
            state["frozen"] = frozen
        return state

    def _present(self) -> Tensor:
        """The evolving weights as they are now: [weights]."""
        if not self._params:
            raise InputError("Every parameter has requires_grad=False, so none can evolve.")
        return torch.cat([parameter.reshape(-1) for parameter in self._params])

    def _score(self, closure: Closure, members: Tensor) -> Tensor:
        stop_if_told()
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
