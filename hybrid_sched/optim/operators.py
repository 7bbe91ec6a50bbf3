"""The steps of a genetic algorithm, each on a whole population [members, weights].

`roulette`, `uniform` and `redraw` are those of Gupta, Sexton and Tunc, §2.3.
Populations arrive sorted by loss, the best member first.
"""

import math
from collections.abc import Callable

import torch
from torch import Generator, Tensor

from hybrid_sched.compute import add_at

BLEND_REACH = 0.5
"""How far beyond its parents a blended weight can fall, as a share of their distance."""

STEP_RANGE = (1e-3, 1.0)
"""Least and greatest deviation of a Gaussian mutation, as shares of `weight_range`."""


def roulette(losses: Tensor, count: int, random: Generator) -> Tensor:
    """Parents, with chances proportional to the worst finite loss minus their own."""
    finite = losses.isfinite()
    margin = torch.where(finite, losses.nan_to_num(posinf=-math.inf).max() - losses, 0)
    chances = torch.where(margin.sum() > 0, margin, finite | ~finite.any())
    return torch.multinomial(chances, count, replacement=True, generator=random)


def tournament(losses: Tensor, count: int, random: Generator) -> Tensor:
    """Parents, each the better of two members."""
    return torch.randint(len(losses), (2, count), generator=random, device=losses.device).amin(0)


def uniform(mothers: Tensor, fathers: Tensor, random: Generator) -> Tensor:
    """Each pair swaps each weight with probability one half."""
    swap = _uniform(mothers, random) < 0.5
    return torch.cat([torch.where(swap, fathers, mothers), torch.where(swap, mothers, fathers)])


def blend(mothers: Tensor, fathers: Tensor, random: Generator) -> Tensor:
    """Each weight is drawn on the line through its parents', mirrored in the sibling (BLX-α)."""
    shift = _uniform(mothers, random, -BLEND_REACH, 1 + BLEND_REACH).mul_(fathers - mothers)
    return torch.cat([mothers + shift, fathers - shift])


def redraw(children: Tensor, rate: float, weight_range: float, random: Generator) -> Tensor:
    """Each weight is drawn anew with probability `rate`."""
    fresh = _uniform(children, random, -weight_range, weight_range)
    return torch.where(_uniform(children, random) < rate, fresh, children)


def gaussian(children: Tensor, rate: float, weight_range: float, random: Generator) -> Tensor:
    """Noise on a share `rate` of each child's weights, with a log-uniform step size a child."""
    members, weights = children.shape
    shape = members, math.ceil(rate * weights)
    low, high = (math.log(share * weight_range) for share in STEP_RANGE)
    step = children.new_empty(members, 1).uniform_(low, high, generator=random).exp_()
    noise = children.new_empty(shape).normal_(generator=random).mul_(step)
    places = torch.randint(weights, shape, generator=random, device=children.device)
    places += torch.arange(0, members * weights, weights, device=children.device)[:, None]
    return add_at(children.flatten(), places.flatten(), noise.flatten()).view(members, weights)


def _uniform(like: Tensor, random: Generator, low: float = 0, high: float = 1) -> Tensor:
    return torch.empty_like(like).uniform_(low, high, generator=random)


SELECTIONS: dict[str, Callable[[Tensor, int, Generator], Tensor]] = {
    "roulette": roulette,
    "tournament": tournament,
}
CROSSOVERS: dict[str, Callable[[Tensor, Tensor, Generator], Tensor]] = {
    "uniform": uniform,
    "blend": blend,
}
MUTATIONS: dict[str, Callable[[Tensor, float, float, Generator], Tensor]] = {
    "redraw": redraw,
    "gaussian": gaussian,
}
