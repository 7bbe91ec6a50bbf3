"""The genetic algorithm of Gupta, Sexton and Tunc, §2.3, with a choice of operators."""

from collections.abc import Iterable

import torch
from torch import Tensor

from hybrid_sched.errors import choice, real_number, whole_number
from hybrid_sched.optim.base import MAX_POPULATION, Closure, PopulationOptimizer
from hybrid_sched.optim.operators import CROSSOVERS, MUTATIONS, SELECTIONS

SURVIVORS = ("best", "children")


class GeneticAlgorithm(PopulationOptimizer):
    """Minimises a loss without gradients. After each step the parameters are the best member yet.

    A member is scored once, so call `rescore` whenever the loss becomes another function.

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

    Example:
        >>> import torch
        >>> from hybrid_sched.optim import GeneticAlgorithm
        >>> model, x = torch.nn.Linear(1, 1), torch.linspace(0, 1, 9)[:, None]
        >>> ga = GeneticAlgorithm(model.parameters(), seed=0)
        >>> closure = ga.closure(model, lambda net: (net(x) - 2 * x).abs().mean())
        >>> float(ga.step(closure, generations=500)) < 0.05
        True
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
        super().__init__(params, settings, seed)

    @torch.no_grad()
    def step(self, closure: Closure, generations: int = 1) -> Tensor:  # type: ignore[override]
        """Breed, and leave the best member yet in the parameters.

        Args:
            closure: It gives a loss for each row of `candidates`; see `closure`.
            generations: How many to run.

        Returns:
            Its loss.

        Raises:
            InputError: If every parameter is frozen, or the closure's result has the wrong shape.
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
        self._set_parameters(population[0])
        return losses[0]

    @torch.no_grad()
    def rescore(self, closure: Closure) -> None:
        """Score and sort the members again with the `closure`, after the loss has changed."""
        if len(self.population):
            losses, order = self._score(closure, self.population).sort(stable=True)
            self._state.update(population=self.population[order], losses=losses)

    def _first_members(self) -> Tensor:
        settings = self.param_groups[0]
        present = self._present()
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
