"""A selector for any table of features and costs: an ensemble of networks, and a forest."""

from collections.abc import Iterable
from functools import partial
from itertools import pairwise

import torch
from torch import Tensor, nn

from hybrid_sched.errors import whole_number
from hybrid_sched.flowshop.features import FEATURES
from hybrid_sched.flowshop.names import HEURISTICS
from hybrid_sched.nn.loss import Loss, Sampled
from hybrid_sched.nn.selectors.base import Selector
from hybrid_sched.nn.selectors.forest import Forest
from hybrid_sched.optim.plan import Plan
from hybrid_sched.selection.table import SelectionTable

QUANTILES, PIECES = 256, 4
"""Each feature becomes its rank among that many quantiles, then that many ramps."""

NOISE = 0.2
"""On the ramps, which run from -1 to 1, while training."""

BATCHES = 64, 256
"""The range of a member's rows in a step. Between them it is a twentieth of the table."""

FOREST_WEIGHT = 6
"""Beside the networks' 1. On solvers' tables the trees are the better part by far."""


class Ranks(nn.Module):
    """Each feature's rank in the training data, from 0 to 1, and then the share that is missing.

    A missing value ranks in the middle.
    """

    quantiles: Tensor  # float64 as its bits, which no change of the Module's precision rounds

    def __init__(self, features: int) -> None:
        super().__init__()
        self.register_buffer("quantiles", torch.zeros(features, QUANTILES, dtype=torch.int64))

    def fit(self, features: Tensor) -> None:
        values = features.double().T
        known = (~values.isnan()).sum(dim=1, keepdim=True)
        places = (torch.arange(QUANTILES, device=values.device) + 0.5) / QUANTILES * known
        self.quantiles.copy_(values.sort().values.gather(1, places.long()).view(torch.int64))

    def forward(self, features: Tensor) -> Tensor:
        quantiles, values = self.quantiles.view(torch.float64), features.double().T.contiguous()
        twice = sum(torch.searchsorted(quantiles, values, side=side) for side in ("left", "right"))
        missing, learned = values.isnan(), ~quantiles[:, :1].isnan()
        varies = learned & (quantiles[:, :1] != quantiles[:, -1:])
        ranks = torch.where(missing | ~varies, 0.5, twice / (2 * QUANTILES))
        return torch.cat([ranks, (missing & learned).float().mean(dim=0, keepdim=True).sqrt()]).T


class Ensemble(nn.Module):
    """Independent networks as one batch axis, on values [members, rows, units]."""

    def __init__(self, members: int, sizes: Iterable[int]) -> None:
        super().__init__()
        shapes = list(pairwise(sizes))
        self.weights = nn.ParameterList(
            torch.empty(members, *shape).uniform_(-1, 1) / shape[0] ** 0.5 for shape in shapes
        )
        self.biases = nn.ParameterList(torch.zeros(members, 1, outputs) for _, outputs in shapes)

    def forward(self, values: Tensor) -> Tensor:
        for layer, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            values = torch.baddbmm(bias, values.relu() if layer else values, weight)
        return values


class TabularSelector(Selector):
    """The networks and the forest each predict the logarithm of every cost, and its regret. The
    networks also learn chances that minimise the expected regret, and further trees compare the
    algorithms in pairs. The pick is by a weighted sum of all.

    Args:
        algorithms: The names to choose among.
        feature_names: The names of the inputs.
        members: Networks in the ensemble.
        hidden: Units in each of their two hidden layers.
        trees: Trees in the forest; 0 for none.
    """

    plan = Plan(
        partial(torch.optim.AdamW, lr=0.01, weight_decay=0.1, fused=True), "steps", 150, decay=True
    )
    takes_doubles = True

    def __init__(
        self,
        algorithms: Iterable[str] = HEURISTICS,
        feature_names: Iterable[str] = FEATURES,
        members: int = 4,
        hidden: int = 64,
        trees: int = 240,
    ) -> None:
        super().__init__(
            algorithms,
            feature_names,
            members=(members := whole_number("members", members, most=256)),
            hidden=(hidden := whole_number("hidden", hidden, most=1024)),
            trees=whole_number("trees", trees, least=0, most=2000),
        )
        count = len(self.feature_names)
        self.ranks, self.forest = Ranks(count), Forest(self.settings["trees"])
        sizes = PIECES * (count + 1), hidden, hidden, 3 * len(self.algorithms)
        self.networks = Ensemble(members, sizes)

    def forward(self, inputs: Tensor) -> Tensor:
        """Each algorithm's score for each row of `inputs`: [instances, algorithms]."""
        ranks = self.ranked(inputs)
        outputs = self.networks(_ramps(ranks).expand(self.settings["members"], -1, -1))
        level, regret, choice = outputs.chunk(3, dim=2)
        scores: Tensor = (choice.softmax(dim=2) - level - regret).mean(dim=0) - self.forest(ranks)
        return scores

    def ranked(self, inputs: Tensor) -> Tensor:
        """The ranks of the `inputs` in the training data, in the networks' precision."""
        ranks: Tensor = self.ranks(inputs).to(self.networks.biases[0].dtype)
        return ranks

    def stages(self) -> dict[str, nn.Module]:
        """One phase, for the networks. The forest is grown by `adapt`."""
        return {"networks": self.networks}

    def adapt(self, table: SelectionTable, seed: int = 0) -> None:
        """Rank the features of the `table`, and grow the forest on it from the `seed`."""
        super().adapt(table, seed)
        if not self.trained:
            self.ranks.fit(table.features)
        if self.forest.trees:
            from hybrid_sched.nn.selectors.trees import grow_trees  # scikit-learn is slow to load

            level, regret = _targets(table)
            both = torch.cat([level, regret], dim=1)
            parts = self.ranks(table.features), both, level + regret, table.costs
            inputs, targets, values, costs = (part.double().cpu().numpy() for part in parts)
            trees = grow_trees(self.forest.trees, inputs, targets, values, costs, seed)
            self.forest.hold(trees, FOREST_WEIGHT)

    def objective(self, phase: str, table: SelectionTable) -> Loss:
        """The networks' loss on minibatches of the `table`. There is only one `phase`."""
        return _Loss(self, table)


class _Loss(Sampled):
    def __init__(self, selector: TabularSelector, table: SelectionTable) -> None:
        super().__init__(selector.seed)
        self.networks, self._inputs = selector.networks, _ramps(selector.ranked(table.features))
        self._level, self._regret = (each.to(self._inputs) for each in _targets(table))
        self._shape = (
            selector.settings["members"],
            min(max(len(table) // 20, BATCHES[0]), BATCHES[1]),
        )
        # Drawing rows of noise from a stock is several times faster than making it.
        random = torch.Generator().manual_seed(selector.seed)
        noise = torch.randn(2048, self._inputs.shape[1], generator=random)
        self._noise = NOISE * noise.to(self._inputs)
        self.at(0)

    def draw(self, random: torch.Generator) -> None:
        self._rows, self._noisy = (
            torch.randint(len(stock), self._shape, generator=random).to(stock.device)
            for stock in (self._inputs, self._noise)
        )

    def forward(self) -> Tensor:
        rows, take = self._rows, nn.functional.embedding
        inputs = take(rows, self._inputs).add_(take(self._noisy, self._noise))
        level, regret, choice = self.networks(inputs).chunk(3, dim=2)
        errors = (level - self._level[rows]).square() + (regret - self._regret[rows]).square()
        loss: Tensor = errors.mean() + (choice.softmax(dim=2) * self._regret[rows]).sum(2).mean()
        return loss


def _ramps(ranks: Tensor) -> Tensor:
    starts = torch.arange(PIECES, device=ranks.device)
    return ((PIECES * ranks[..., None] - starts).clamp(0, 1) * 2 - 1).flatten(1)


def _targets(table: SelectionTable) -> tuple[Tensor, Tensor]:
    """The costs, by their logarithms if none is negative, and the regrets, both of unit size."""
    level, regret = table.costs, table.regrets
    if level.min() >= 0 and len(positive := level[level > 0]):
        level = (level + positive.kthvalue(1 + len(positive) // 10).values).log()
    level = level - level.mean()
    level, regret = (x / x.square().mean().sqrt().clamp(min=1e-300) for x in (level, regret))
    return level.float(), regret.float()
