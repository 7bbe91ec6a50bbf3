"""The dispatching network for any shop."""

import torch
from torch import Tensor, nn

from hybrid_sched.env import PAIR_INPUTS, SHOP_INPUTS, Observation
from hybrid_sched.env.observing.observation import SHORTLIST
from hybrid_sched.errors import whole_number

PRIOR = 3.0
"""Untrained, a logit is minus this times the shortlist's key, which is a fair rule by itself."""

SHARPNESS = 4.0
"""The output is scaled by this, so that small weights can still make a firm choice."""


class ShopPolicy(nn.Module):
    """Scores each candidate action from its own inputs, the shop's, and a summary of its rivals.

    Its weights are shared by all candidates, so one set serves shops of any size. They are all
    matrices, as `torch.optim.Muon` needs; the shop's input `one` stands in for biases.

    Args:
        hidden: The units for each candidate.
        layers: How many times the candidates are compared with each other.
        shortlist: The candidates that it sees at each step.
    """

    adjustable = ("shortlist",)

    def __init__(self, hidden: int = 64, layers: int = 1, shortlist: int = SHORTLIST) -> None:
        super().__init__()
        hidden = whole_number("hidden", hidden, most=4096)
        layers = whole_number("layers", layers, least=0, most=64)
        self.shortlist = whole_number("shortlist", shortlist, most=4096)
        self.settings = {"hidden": hidden, "layers": layers, "shortlist": self.shortlist}
        self.pair = nn.Linear(len(PAIR_INPUTS), hidden, bias=False)
        self.shop = nn.Linear(len(SHOP_INPUTS), hidden, bias=False)
        self.comparisons = nn.ModuleList(_Comparison(hidden) for _ in range(layers))
        self.score = nn.Linear(hidden, 1, bias=False)
        nn.init.zeros_(self.score.weight)

    def forward(self, seen: Observation) -> Tensor:
        """The logits [rows, candidates] for what is `seen`."""
        hidden = self.pair(seen.pairs).add_(self.shop(seen.shop)[:, None]).relu_()
        share = (seen.mask / seen.mask.sum(dim=1, keepdim=True)).to(hidden.dtype)[:, None]
        for comparison in self.comparisons:
            hidden = comparison(hidden, share, seen.shop)
        key = seen.pairs[..., PAIR_INPUTS.index("key")]
        logits: Tensor = SHARPNESS * self.score(hidden)[..., 0] - PRIOR * key
        return logits


class FFSPPolicy(ShopPolicy):
    """A `ShopPolicy` under a name of its own, for weights that know only the neural papers' FFSP.

    Args:
        hidden: The units for each candidate.
        layers: How many times the candidates are compared with each other.
        shortlist: The candidates that it sees at each step.
    """


class _Comparison(nn.Module):
    """A residual layer in which each candidate also sees the mean of them all."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.own = nn.Linear(hidden, hidden, bias=False)
        self.context = nn.Linear(hidden + len(SHOP_INPUTS), hidden, bias=False)

    def forward(self, hidden: Tensor, share: Tensor, shop: Tensor) -> Tensor:
        context = self.context(torch.cat([(share @ hidden)[:, 0], shop], dim=1))
        refined: Tensor = hidden + self.own(hidden).add_(context[:, None]).relu_()
        return refined
