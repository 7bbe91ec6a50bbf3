"""The 8 features of §2.1, or ours."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor

from hybrid_sched.errors import InputError
from hybrid_sched.flowshop.problem import FlowShopProblem, as_shops
from hybrid_sched.flowshop.profile import PROFILE, profile

FEATURES = (
    "jobs",
    "machines",
    "stage1_mean",
    "stage1_std",
    "stage2_mean",
    "stage2_std",
    "due_mean",
    "due_std",
)
"""The names of the paper's eight features, in the order of the columns of `features`."""

_CHUNK = 2048
"""Shops summarised together, few enough for their times to stay in the cache."""


def are_shop_features(names: Sequence[str]) -> bool:
    return tuple(names) in (FEATURES, PROFILE)


def features(shops: Iterable[FlowShopProblem], names: Sequence[str] = FEATURES) -> Tensor:
    """Describe flow shops by numbers that a selector can learn from.

    Args:
        shops: Any number of them, of any sizes.
        names: `FEATURES`, the paper's eight, which are in each shop's own unit of time and whose
            deviations divide by n. Or `PROFILE`, ours.

    Returns:
        A float32 tensor [shops, names].

    Raises:
        InputError: If a shop is not a `FlowShopProblem`, or `names` is neither of those.
    """
    problems = as_shops(shops)
    if not are_shop_features(names):
        raise InputError("The features of a flow shop are FEATURES or PROFILE.")
    if tuple(names) == PROFILE:
        return profile(problems)
    table = np.empty((len(problems), len(FEATURES)), dtype=np.float32)
    for start in range(0, len(problems), _CHUNK):
        chunk, rows = problems[start : start + _CHUNK], table[start : start + _CHUNK]
        sizes = np.array([len(shop.jobs) for shop in chunk])
        scales = np.array([shop.scale for shop in chunk], dtype=np.float64)
        ticks = np.concatenate([shop.ticks for shop in chunk], axis=1, dtype=np.float64)
        firsts = sizes.cumsum() - sizes
        mean = np.add.reduceat(ticks, firsts, axis=1) / sizes
        ticks -= mean.repeat(sizes, axis=1)
        variance = np.add.reduceat(np.square(ticks, out=ticks), firsts, axis=1) / sizes
        rows[:, 0], rows[:, 1] = sizes, [shop.machines for shop in chunk]
        rows[:, 2::2], rows[:, 3::2] = (mean / scales).T, (np.sqrt(variance) / scales).T
    return torch.from_numpy(table)
