"""The genetic algorithm of Gupta, Sexton and Tunc, §2.3, with a choice of operators."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor, nn

from hybrid_sched.errors import InputError, choice, real_number, seed_number, whole_number
from hybrid_sched.optim.operators import CROSSOVERS, MUTATIONS, SELECTIONS
from hybrid_sched.optim.population import Loss, population_loss

MAX_POPULATION = 10_000
SURVIVORS = ("best", "children")


class GeneticAlgorithm(torch.optim.Optimizer):
    """Minimises a loss without gradients. After each step the parameters are the best member yet.

        ga = GeneticAlgorithm(model.parameters())
        ga.step(ga.closure(model, lambda net: mse_loss(net(x), y)), generations=1000)

    A member is scored once, so the loss must stay the same function from step to step.

    Args:
        params: The parameters to evolve. Their present values are one of the first members.
        population: Weight sets in a generation.
        selection: `tournament` or `roulette`.
        crossover: `blend` or `uniform`.
        mutation: `gaussian` or `redraw`.
        mutation_rate: Share of the weights that mutate.
        survivors: `best` keeps the best of parents and children. With `children`, only the best
            parent competes with them.
        weight_range: New weights are uniform within ± this; it also scales Gaussian mutation.
        seed: Seeds the optimizer's own random generator; by default it is drawn from torch's.
    """

    def __init__(
        self,
        params: Iterable[Tensor],
        population: int = 20,
        selection: str = "tournament",
        crossover: str = "blend",
        mutation: str = "gaussian",
        mutation_rate: float = 0.05,
        survivors: str = "best",
        weight_range: float = 1.0,
        seed: int | None = None,
    ) -> None:
        settings = {
            "population": whole_number("population", population, 2, MAX_POPULATION),
            "selection": choice("selection", selection, SELECTIONS),
            "crossover": choice("crossover", crossover, CROSSOVERS),
            "mutation": choice("mutation", mutation, MUTATIONS),
            "mutation_rate": real_number("mutation_rate", mutation_rate, most=1),
            "survivors": choice("survivors", survivors, SURVIVORS),
            "weight_range": real_number("weight_range", weight_range, least=1e-12),
        }
        super().__init__(params, settings)
        self._params: list[Tensor] = self.param_groups[0]["params"]
        seed = int(torch.randint(2**32, ())) if seed is None else seed_number("seed", seed)
        self._random = torch.Generator(self._params[0].device).manual_seed(seed)
        self.candidates = self._params[0].new_empty(0, 0)
        """The weight sets that the closure is to score: [members, weights]."""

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

    def closure(self, module: nn.Module, loss: Loss | None = None) -> Callable[[], Tensor]:
        """A closure for `step` that scores all `candidates` in one call; see `population_loss`."""
        name_of = {id(parameter): name for name, parameter in module.named_parameters()}
        if any(id(parameter) not in name_of for parameter in self._params):
            raise InputError("The optimizer holds a parameter that is not in this module.")
        names = [name_of[id(parameter)] for parameter in self._params]
        batched = population_loss(module, loss)
        return lambda: batched(dict(zip(names, self._split(self.candidates), strict=True)))

    @torch.no_grad()
    def step(self, closure: Callable[[], Tensor], generations: int = 1) -> Tensor:  # type: ignore[override]
        """Breed `generations` times, and return the least loss.

        `closure()` must return one loss for each row of `candidates`. NaN counts as the worst.
        """
        settings = self.param_groups[0]
        size = settings["population"]
        rivals = size if settings["survivors"] == "best" else 1
        population, losses = self.population, self.losses
        if not len(population):
            population = self._first_members()
            losses, order = self._score(closure, population).sort(stable=True)
            population = population[order]
        for _ in range(whole_number("generations", generations, least=0)):
            children = self._breed(population, losses)
            pooled = torch.cat([losses[:rivals], self._score(closure, children)])
            losses, order = pooled.sort(stable=True)
            population = torch.cat([population[:rivals], children]).index_select(0, order[:size])
            losses = losses[:size]
        self._state.update(population=population, losses=losses)
        for parameter, best in zip(self._params, self._split(population[:1]), strict=True):
            parameter.copy_(best[0])
        return losses[0]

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

    def _first_members(self) -> Tensor:
        settings = self.param_groups[0]
        present = torch.nn.utils.parameters_to_vector(self._params)
        members = present.new_empty(settings["population"], len(present))
        members.uniform_(
            -settings["weight_range"], settings["weight_range"], generator=self._random
        )
        members[0] = present
        return members

    def _breed(self, population: Tensor, losses: Tensor) -> Tensor:
        settings, random, size = self.param_groups[0], self._random, len(losses)
        parents = SELECTIONS[settings["selection"]](losses, size + size % 2, random)
        mothers, fathers = population.index_select(0, parents).chunk(2)
        children = CROSSOVERS[settings["crossover"]](mothers, fathers, random)[:size]
        mutate = MUTATIONS[settings["mutation"]]
        return mutate(children, settings["mutation_rate"], settings["weight_range"], random)

    def _score(self, closure: Callable[[], Tensor], members: Tensor) -> Tensor:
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
