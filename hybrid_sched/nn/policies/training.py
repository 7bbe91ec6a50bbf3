"""The loss that a dispatch policy is evolved on: its share of tardy jobs."""

from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor

from hybrid_sched.flowshop.problem import FlowShopProblem
from hybrid_sched.flowshop.simulator.batch import ShopBatch
from hybrid_sched.nn.loss import Sampled
from hybrid_sched.nn.policies.dispatch import DispatchPolicy

BAND = 10
"""A minibatch's shops are within this many jobs of each other, so that little is padding."""


class TardyShare(Sampled):
    """On about `jobs` jobs a step. All the members and all those shops run as one batch."""

    def __init__(
        self, policy: DispatchPolicy, shops: Sequence[FlowShopProblem], jobs: int, seed: int = 0
    ) -> None:
        super().__init__(seed)
        self.policy, self._jobs = policy, jobs
        bands = defaultdict(list)
        for shop in shops:
            bands[(len(shop) - 1) // BAND].append(shop)
        self._bands = list(bands.values())
        self._chances = torch.tensor([float(len(band)) for band in self._bands])
        self.at(0)

    def draw(self, random: torch.Generator) -> None:
        band = self._bands[int(self._chances.multinomial(1, generator=random))]
        rows = torch.randint(len(band), (1 + self._jobs // len(band[0]),), generator=random)
        self._batch = ShopBatch.of([band[row] for row in rows.tolist()], self.policy.trained.device)

    def population_loss(self, weights: dict[str, Tensor]) -> Tensor:
        own = {name.removeprefix("policy."): value for name, value in weights.items()}
        with torch.inference_mode():
            jobs = self._batch.real.sum(0)
            on_time = self.policy(self._batch, own).on_time.view(-1, len(jobs))
        shares: Tensor = 1 - (on_time / jobs).mean(dim=1)
        return shares


def tardy_shares(policy: DispatchPolicy, shops: Sequence[FlowShopProblem]) -> Tensor:
    """Each shop's, after one pass, to set beside a `labelled_table`."""
    return policy.label(shops).cpu() / torch.tensor(list(map(len, shops)), dtype=torch.float64)
