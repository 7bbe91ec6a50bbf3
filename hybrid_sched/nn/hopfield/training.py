"""Training the cascade on its instance: the loss, and gradient descent without Lightning."""

from collections.abc import Iterator

import torch
from torch import Tensor

from hybrid_sched.assignment.batch import LoadBatch
from hybrid_sched.budget import Budget
from hybrid_sched.nn.hopfield.cascade import RBFHopfield
from hybrid_sched.nn.loss import Loss, step_seed

LEARNING_RATE = 0.03

NOISE, NOISY_JOBS = 0.1, 30
"""Deviation of the noise on the initial states as gradient training begins; it falls to 0. With
more jobs it is less in proportion, because every job's noise ends up in the loads."""

SOFT_MAXIMUM, SOFT_SHARE = 0.3, 0.1
"""The makespan is smoothed over this many typical job times, plus at first this share of itself."""

SPLIT_PENALTY = 0.1
"""Final weight of the variance that split jobs add to the loads."""


class CascadeCost(Loss):
    """The instance's cost at the soft state, summed over restarts. It remembers the best seen.

    Noise and the penalty on split jobs follow the share of the budget's steps that is done, or
    `progress` if given.
    """

    def __init__(
        self, cascade: RBFHopfield, batch: LoadBatch, prices: Tensor, budget: Budget, seed: int = 0
    ) -> None:
        super().__init__()
        self.cascade, self._batch, self._budget, self._seed = cascade, batch, budget, seed
        self._objective: str = cascade.settings["objective"]
        self._soft_batch = batch.for_makespan(prices) if self._objective == "makespan" else batch
        self._random = torch.Generator(batch.times.device)
        level = NOISE * min(1, NOISY_JOBS / cascade.settings["jobs"])
        self._noise = cascade.inputs.new_full(
            (cascade.settings["restarts"], *cascade.inputs.shape), level
        )
        self.latest = torch.empty(0)

    def forward(self, progress: float | None = None) -> Tensor:
        cascade, done = self.cascade, int(self.cascade.steps_done)
        progress = min(done / self._budget.steps, 1) if progress is None else progress
        self._random.manual_seed(step_seed(self._seed, done))
        state = cascade(torch.normal(0, self._noise * (1 - progress), generator=self._random))
        if torch.is_grad_enabled():
            cascade.steps_done += 1
            self.latest = cascade.remember(state, self._batch, self._budget)
        return self._soft_cost(state, progress).sum()

    def population_loss(self, weights: dict[str, Tensor]) -> Tensor:
        """Each member's best restart, without noise."""
        own = {name.removeprefix("cascade."): value for name, value in weights.items()}
        state = torch.func.functional_call(self.cascade, own)
        self.cascade.remember(state.flatten(0, 1), self._batch)
        return self._soft_cost(state, 1).amin(dim=1)

    def _soft_cost(self, state: Tensor, progress: float) -> Tensor:
        batch, shares = self._soft_batch, self.cascade.shares(state)
        loads = batch.loads(shares)
        variance = (shares * (1 - shares) * batch.times.square()).sum(dim=-1, keepdim=True)
        spread = SPLIT_PENALTY * progress * variance
        if self._objective == "balance":
            return batch.cost(loads, "balance") + spread.sum(dim=(-2, -1)) / 2
        makespan = loads.detach().amax(dim=-2, keepdim=True)
        width = SOFT_MAXIMUM + SOFT_SHARE * (1 - progress) * makespan
        return (width * ((loads + spread / (2 * width)) / width).logsumexp(-2, True))[..., 0, 0]


def descend(cost: CascadeCost, budget: Budget) -> Iterator[Tensor]:
    """Train with Adam, yielding at each step the present assignment of the best restart."""
    optimizer = torch.optim.Adam(cost.parameters(), LEARNING_RATE, fused=True)
    for progress in budget.progress():
        optimizer.zero_grad()
        cost(progress).backward()
        optimizer.step()
        yield cost.latest
