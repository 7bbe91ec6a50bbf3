"""REINFORCE with a baseline that a shop's samples share (Kool et al. 2019; Kwon et al. 2020)."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from hybrid_sched.env import ShopEnv
from hybrid_sched.env.rollout import MAX_SAMPLES
from hybrid_sched.errors import real_number, whole_number
from hybrid_sched.learning.decisions import Decisions, Descent, sample_episodes

TRUST = 0.8, 1.25
"""Within a step, a choice's probability is pushed no further than these factors, as in PPO."""


@dataclass(frozen=True, kw_only=True)
class Reinforce(Descent):
    """Makes the passes that beat a shop's other passes more likely.

    With one update a step this is plain REINFORCE. Further updates correct for the policy's having
    moved since the samples were drawn.

    Args:
        operations: About how many there are in a batch's shops.
        batches: The batches in a step, each of its own kind and size.
        updates: The optimizer's steps in a step, each on an equal part of the decisions.
        samples: The passes over each shop.
        best_of: The best of this many passes is what is minimised. 1 is the mean cost, which suits
            a single pass. More keeps the policy varied, which suits `samples=` in `solve`.
        entropy: The reward for staying undecided, in standard deviations of a shop's cost. It keeps
            choices that are about equally good about equally likely.
    """

    samples: int = 16
    best_of: int = 1
    entropy: float = 0.0

    on_policy = True

    def __post_init__(self) -> None:
        super().__post_init__()
        whole_number("samples", self.samples, least=2, most=MAX_SAMPLES)
        whole_number("best_of", self.best_of, most=self.samples)
        real_number("entropy", self.entropy)

    def record(
        self, policy: nn.Module, env: ShopEnv, generator: torch.Generator
    ) -> tuple[Decisions, Tensor]:
        """Passes of the `policy` in `env`, drawn by the `generator`, weighted by advantage."""
        decisions, episode, costs = sample_episodes(env, policy, self.samples, generator)
        unit = 1 if env.objective == "tardy_jobs" else env.routes.unit / env.tables.per_unit
        gain = advantages((costs.T / unit).T, self.best_of)
        # Shops with a wide spread count for more, but not so much that they drown the rest.
        spread = gain.std(dim=1, keepdim=True)
        weight = (2 * gain / (spread + spread.mean())).nan_to_num(0).flatten().float()[episode]
        return decisions._replace(weight=weight).rows(weight.nonzero()[:, 0]), costs

    def losses(self, decisions: Decisions, log_chance: Tensor, entropy: Tensor) -> Tensor:
        """The clipped loss of each of the `decisions`, from its `log_chance` and `entropy`."""
        ratio = (log_chance - decisions.log_chance).exp()
        gain = torch.minimum(ratio * decisions.weight, ratio.clamp(*TRUST) * decisions.weight)
        return -gain - self.entropy * entropy


def advantages(costs: Tensor, best_of: int) -> Tensor:
    """What each sample adds to the best of a few, less the shop's mean of that: [shops, samples].

    For more than one, it is the mean gain from adding the sample to `best_of` − 1 of the others.
    """
    gain = -costs
    if best_of > 1:
        ranked, order = costs.sort(dim=1)
        samples = costs.shape[1]
        ways = [math.comb(samples - 1 - rank, best_of - 2) for rank in range(samples)]
        # The chance that the best of the others is the one of that rank, if it is a worse one.
        chance = costs.new_tensor([each / math.comb(samples - 1, best_of - 1) for each in ways])
        over_others = (ranked[:, None] - ranked[..., None]).clamp(min=0) @ chance
        gain = torch.empty_like(costs).scatter(1, order, over_others)
    # Measured from one sample first, equal costs give exactly 0.
    gain = gain - gain[:, :1]
    return gain - gain.mean(dim=1, keepdim=True)
