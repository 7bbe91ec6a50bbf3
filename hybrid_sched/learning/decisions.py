"""What the gradient methods share: recorded decisions, and descent on minibatches of them."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from hybrid_sched.compute import evaluating
from hybrid_sched.env import Observation, ShopEnv
from hybrid_sched.env.rollout import gumbel_noise, logits_of, shortlist_size
from hybrid_sched.errors import InputError, whole_number
from hybrid_sched.learning.steps import Algorithm, Backward
from hybrid_sched.threads import stop_if_told

SURE = -0.02
"""A decision whose likeliest choice has this log probability or more teaches next to nothing."""


class Decisions(NamedTuple):
    """A row for each choice that was made.

    Attributes:
        seen: What the policy saw.
        choice: The candidate that was picked.
        log_chance: The log of its probability then.
        weight: How much more likely it should become; less, if negative.
    """

    seen: Observation
    choice: Tensor
    log_chance: Tensor
    weight: Tensor

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        seen = zip(*(part.seen for part in parts), strict=True)
        others = zip(*(part[1:] for part in parts), strict=True)
        return cls(Observation._make(map(torch.cat, seen)), *map(torch.cat, others))

    def rows(self, index: Tensor) -> Self:
        seen = Observation._make(part.index_select(0, index) for part in self.seen)
        return type(self)(seen, self.choice[index], self.log_chance[index], self.weight[index])


class Episodes(NamedTuple):
    """Sampled passes over some shops.

    Attributes:
        decisions: Those that were in doubt, each with a weight of 1.
        episode: Each decision's episode, as a place in the flattened `costs`.
        costs: [shops, samples].
    """

    decisions: Decisions
    episode: Tensor
    costs: Tensor


def sample_episodes(
    env: ShopEnv, policy: nn.Module, samples: int, generator: torch.Generator
) -> Episodes:
    state, recorded, episodes = env.reset(samples), [], []
    for _ in range(env.steps):
        stop_if_told()
        seen = env.observe(state, shortlist_size(policy))
        log_chances = logits_of(policy, seen).log_softmax(dim=1)
        choice = (log_chances + gumbel_noise(log_chances, generator)).argmax(dim=1, keepdim=True)
        log_chance = log_chances.gather(1, choice)[:, 0]
        in_doubt = (~(log_chances.amax(dim=1) >= SURE)).nonzero()[:, 0]
        made = Decisions(seen, choice[:, 0], log_chance, torch.ones_like(log_chance))
        recorded.append(made.rows(in_doubt))
        episodes.append(in_doubt)
        state, _ = env.step(state, seen.actions.gather(1, choice)[:, 0])
    return Episodes(Decisions.joined(recorded), torch.cat(episodes), state.cost.view(-1, samples))


@dataclass(frozen=True, kw_only=True)
class Descent(Algorithm):
    """An algorithm that records decisions without gradients, and then descends on them.

    Args:
        operations: About how many there are in a batch's shops.
        batches: The batches in a step, each of its own kind and size.
        updates: The optimizer's steps in a step, each on an equal part of the decisions.

    Attributes:
        on_policy: Whether the loss needs the very chances that the samples were drawn by. The
            policy then stays in evaluation mode, without dropout.
    """

    updates: int = 24

    on_policy = False

    def __post_init__(self) -> None:
        super().__post_init__()
        whole_number("updates", self.updates, most=10**5)

    def record(
        self, policy: nn.Module, env: ShopEnv, generator: torch.Generator
    ) -> tuple[Decisions, Tensor]:
        """Decisions for the `policy` in `env`, by the `generator`; and their episodes' costs."""
        raise NotImplementedError

    def losses(self, decisions: Decisions, log_chance: Tensor, entropy: Tensor) -> Tensor:
        """One for each of the `decisions`, from its present `log_chance` and `entropy`."""
        return -decisions.weight * log_chance

    def update(
        self,
        policy: nn.Module,
        optimizer: Optimizer,
        envs: Sequence[ShopEnv],
        generator: torch.Generator,
        backward: Backward,
    ) -> dict[str, float]:
        with torch.no_grad(), evaluating(policy):
            recorded, costs = zip(
                *(self.record(policy, env, generator) for env in envs), strict=True
            )
        decisions = Decisions.joined(recorded)
        order = torch.randperm(len(decisions.choice), generator=generator, device=envs[0].device)
        losses, entropies = [], []
        with evaluating(policy) if self.on_policy else nullcontext():
            for rows in order.tensor_split(self.updates):
                loss, entropy = self._loss(policy, decisions.rows(rows))
                optimizer.zero_grad()
                backward(loss)
                optimizer.step()
                losses.append(loss.detach())
                entropies.append(entropy.detach())
        if not (loss := torch.stack(losses).mean()).isfinite():
            raise InputError("The loss is not a number: training has diverged. Try a lower lr.")
        return {
            "loss": float(loss),
            "entropy": float(torch.cat(entropies).mean().nan_to_num(0)),
            "cost": float(torch.stack([each.mean() for each in costs]).mean()),
        }

    def _loss(self, policy: nn.Module, part: Decisions) -> tuple[Tensor, Tensor]:
        """Their mean loss, and each one's entropy."""
        if not len(part.choice):  # other devices may have some, and wait for this one's gradients
            return 0 * torch.stack([each.sum() for each in policy.parameters()]).sum(), part.weight
        log_chances = logits_of(policy, part.seen).log_softmax(dim=1)
        log_chance = log_chances.gather(1, part.choice[:, None])[:, 0]
        entropy = -(log_chances.exp() * log_chances.masked_fill(~part.seen.mask, 0)).sum(dim=1)
        return self.losses(part, log_chance, entropy).mean(), entropy
