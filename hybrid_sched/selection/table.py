"""Features and costs, a row an instance, from any source."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Self

import torch
from torch import Tensor


@dataclass(frozen=True)
class SelectionTable:
    """What a selector learns from. A lower cost is better."""

    features: Tensor  # [instances, features]; a user's are float64, and NaN where missing
    costs: Tensor  # float64 [instances, algorithms]
    feature_names: tuple[str, ...]
    algorithms: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.costs)

    @classmethod
    def stacked(cls, tables: Sequence[Self]) -> Self:
        features, costs = zip(*((table.features, table.costs) for table in tables), strict=True)
        return replace(tables[0], features=torch.cat(features), costs=torch.cat(costs))

    def rows(self, index: Tensor | slice) -> Self:
        return replace(self, features=self.features[index], costs=self.costs[index])

    def among(self, algorithms: Sequence[str]) -> Self:
        """With only these algorithms, in this order."""
        columns = [self.algorithms.index(name) for name in algorithms]
        return replace(self, costs=self.costs[:, columns], algorithms=tuple(algorithms))

    def fingerprint(self) -> str:
        numbers = torch.cat([self.features, self.costs], dim=1).numpy().tobytes()
        return sha256(repr((self.feature_names, self.algorithms)).encode() + numbers).hexdigest()

    def cost_of(self, algorithm: int | Tensor) -> Tensor:
        """Each instance's cost under one algorithm, or under its own: [instances]."""
        return self.costs[torch.arange(len(self)), algorithm]

    def to(self, device: torch.device) -> Self:
        return replace(self, features=self.features.to(device), costs=self.costs.to(device))

    @property
    def best(self) -> Tensor:
        """Which algorithms tie the least cost: bool [instances, algorithms]."""
        return self.costs == self.costs.amin(dim=1, keepdim=True)

    @property
    def relative_costs(self) -> Tensor:
        """β of Eq. 4: each cost over the instance's worst, or 0 where all are 0.

        Negative costs are first raised until the least is 0.
        """
        costs = self.costs - self.costs.min().clamp(max=0)
        return (costs / costs.amax(dim=1, keepdim=True)).nan_to_num(0)

    @property
    def regrets(self) -> Tensor:
        """Each cost above the instance's least: [instances, algorithms]."""
        return self.costs - self.costs.amin(dim=1, keepdim=True)

    @property
    def ranks(self) -> Tensor:
        """The share of the algorithms that cost strictly less: [instances, algorithms]."""
        costs = self.costs.contiguous()
        return torch.searchsorted(costs.sort().values, costs) / costs.shape[1]

    @property
    def single_best(self) -> int:
        """The algorithm with the least mean cost."""
        return int(self.costs.mean(dim=0).argmin())
