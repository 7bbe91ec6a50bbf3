"""Training a policy without gradients. All of a population's members run as one batch."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from hybrid_sched.env import Observation, ShopEnv, State
from hybrid_sched.env.rollout import logits_of, play, shortlist_size
from hybrid_sched.learning.steps import Algorithm, Backward
from hybrid_sched.optim import PopulationOptimizer
from hybrid_sched.optim.population import population_loss


@dataclass(frozen=True, kw_only=True)
class Evolution(Algorithm):
    """A step is a generation, in which every member makes one pass over the same shops.

    Args:
        operations: About how many there are in a batch's shops.
        batches: The batches in a step, each of its own kind and size.
    """

    operations: int = 960

    evolves = True

    def update(
        self,
        policy: nn.Module,
        optimizer: Optimizer,
        envs: Sequence[ShopEnv],
        generator: torch.Generator,
        backward: Backward,
    ) -> dict[str, float]:
        """Run a generation of the `optimizer` for the `policy` on the `envs`.

        It needs neither the `generator` nor `backward`.
        """
        assert isinstance(optimizer, PopulationOptimizer)
        closure = optimizer.closure(fitness := _Fitness(policy, envs))
        with torch.no_grad():
            optimizer.rescore(closure)
            optimizer.step(closure)
        return {"cost": fitness.mean_cost, "population_spread": float(optimizer.spread)}


class _Fitness(nn.Module):
    """A member's mean cost. Each shop's is over the first members' mean, so all count alike."""

    def __init__(self, policy: nn.Module, envs: Sequence[ShopEnv]) -> None:
        super().__init__()
        self.scorer, self._envs, self.mean_cost = _Scorer(policy), envs, 0.0
        self._scale: Tensor | None = None

    def population_loss(self, weights: dict[str, Tensor]) -> Tensor:
        own = {name.removeprefix("scorer."): value for name, value in weights.items()}
        costs = torch.cat([self._costs(env, own) for env in self._envs])
        self.mean_cost = float(costs.mean())
        if self._scale is None:  # parents and children must be measured alike
            mean = costs.mean(dim=1, keepdim=True)
            self._scale = torch.where(mean > 0, mean, 1)
        return (costs / self._scale).mean(dim=0)

    def _costs(self, env: ShopEnv, weights: dict[str, Tensor]) -> Tensor:
        """[shops, members]."""
        members, all_logits = len(next(iter(weights.values()))), population_loss(self.scorer)

        def act(state: State) -> Tensor:
            seen = env.observe(state, shortlist_size(self.scorer.policy))
            by_member = {
                name: part.unflatten(0, (-1, members)).transpose(0, 1)
                for name, part in seen._asdict().items()
            }
            logits = all_logits(weights | by_member).transpose(0, 1).flatten(0, 1)
            return seen.actions.gather(1, logits.argmax(dim=1, keepdim=True))[:, 0]

        return play(env, env.reset(members), act).cost.view(-1, members)


class _Scorer(nn.Module):
    """The observation is held as buffers, so that each member has its own, like its weights."""

    def __init__(self, policy: nn.Module) -> None:
        super().__init__()
        self.policy = policy
        for name in Observation._fields:
            self.register_buffer(name, torch.empty(0))

    def forward(self) -> Tensor:
        seen = Observation._make(getattr(self, name) for name in Observation._fields)
        return logits_of(self.policy, seen)
