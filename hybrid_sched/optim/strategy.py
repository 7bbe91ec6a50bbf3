"""An evolution strategy with mirrored noise and ranked losses (Salimans et al., 2017)."""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.optim.adamw import adamw

from hybrid_sched.errors import InputError, real_number, whole_number
from hybrid_sched.optim.base import MAX_POPULATION, Closure, PopulationOptimizer

MOMENTUM, MEMORY = 0.9, 0.99
"""Adam's two rates of decay."""


class EvolutionStrategy(PopulationOptimizer):
    """Moves the parameters, by Adam, towards the better of the members drawn around them.

    Every generation is drawn and scored afresh, so the loss may change, as with minibatches.

    Args:
        params: The parameters to evolve. They are the population's centre.
        population: Members in a generation, in mirrored pairs.
        sigma: The deviation of their weights from the centre.
        lr: About how far a weight moves in a generation.
        weight_decay: As in AdamW.
        seed: Seeds the optimizer's own random generator; by default it is drawn from torch's.
    """

    def __init__(
        self,
        params: Iterable[Tensor],
        population: int = 128,
        sigma: float = 0.05,
        lr: float = 0.02,
        weight_decay: float = 0.0,
        seed: int | None = None,
    ) -> None:
        settings = {
            "population": whole_number("population", population, 2, MAX_POPULATION),
            "sigma": real_number("sigma", sigma, least=1e-12),
            "lr": real_number("lr", lr),
            "weight_decay": real_number("weight_decay", weight_decay),
        }
        if population % 2:
            raise InputError(f"population must be even, for mirrored pairs, not {population}.")
        super().__init__(params, settings, seed)

    @torch.no_grad()
    def step(self, closure: Closure, generations: int = 1) -> Tensor:  # type: ignore[override]
        """Draw members around the parameters, and move those towards the better ones.

        Args:
            closure: It gives a loss for each row of `candidates`; see `closure`.
            generations: How many to run.

        Returns:
            The least loss of the last generation.

        Raises:
            InputError: If every parameter is frozen, or the closure's result has the wrong shape.
        """
        settings, state = self.param_groups[0], self._state
        centre = self._present()
        for _ in range(whole_number("generations", generations, least=0)):
            noise = centre.new_empty(settings["population"] // 2, len(centre))
            noise.normal_(generator=self._random)
            members = centre + settings["sigma"] * torch.cat([noise, -noise])
            losses = self._score(closure, members)
            ranked, order = losses.sort(stable=True)
            ahead, behind = torch.searchsorted(ranked, losses).to(centre).chunk(2)
            self._descend(centre, (ahead - behind) @ noise)
            state.update(population=members[order], losses=ranked)
        self._set_parameters(centre)
        return self.losses[:1].sum()

    def _descend(self, centre: Tensor, gradient: Tensor) -> None:
        """One step of AdamW, in place."""
        settings, state = self.param_groups[0], self._state
        if "step" not in state:
            state["mean"], state["square"] = torch.zeros_like(centre), torch.zeros_like(centre)
            state["step"] = torch.tensor(0.0)
        adamw(
            params=[centre],
            grads=[gradient],
            exp_avgs=[state["mean"]],
            exp_avg_sqs=[state["square"]],
            max_exp_avg_sqs=[],
            state_steps=[state["step"]],
            beta1=MOMENTUM,
            beta2=MEMORY,
            lr=settings["lr"],
            weight_decay=settings["weight_decay"],
            eps=1e-12,
            amsgrad=False,
            maximize=False,
        )
