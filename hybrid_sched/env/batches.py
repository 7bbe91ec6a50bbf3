"""Lists of shops: checking them, and sharing them out among environments of a good size."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch

from hybrid_sched.arrays import Integers
from hybrid_sched.env.tables import padded_size
from hybrid_sched.errors import InputError, choice
from hybrid_sched.shop.objectives import OBJECTIVES
from hybrid_sched.shop.result import Problem

CHUNK_ROWS = {"cpu": 1024, "cuda": 2**16}
"""The most rows in a batch. On a CPU, more would fall out of the cache."""

CHUNK_PAIRS = {"cpu": 2**21, "cuda": 2**27}
"""The most rows × stages × machines × jobs in a batch, which bounds its memory."""

CALL_PAIRS = {"cpu": 2**16, "cuda": 2**24}
"""A step on this many pairs takes about twice as long as one on none. So a smaller batch is better
filled with much smaller shops, padding and all, than left for them to make a batch of their own."""

MAX_WORK = 2 * 10**10
"""The limit on one shop's stages × machines × jobs², which is how the work of a long pass grows."""


def as_problems(shops: Any) -> list[Problem]:
    """The `shops` as a list, if each is a `Shop` or one of its special cases."""
    listed = list(shops) if isinstance(shops, Iterable) else None
    if listed is None or not all(hasattr(shop, "as_shop") for shop in listed):
        raise InputError("shops must be a list of Shop, as generate_shops and load_shops give.")
    return listed


def common_objective(shops: Sequence[Problem], objective: str | None) -> str:
    """The `objective`; or with None, the one that all the shops have by default."""
    if objective is not None:
        return choice("objective", objective, OBJECTIVES)
    own = sorted({shop.default_objective for shop in shops})
    if len(own) > 1:
        raise InputError(f"These shops have different objectives: {', '.join(own)}. Name one.")
    return own[0]


def chunks_of(
    shops: Sequence[Problem], objectives: Sequence[str], samples: int, device: torch.device
) -> list[list[int]]:
    """The shops' numbers, in groups of one objective that make good batches.

    Raises:
        InputError: If a shop is past `MAX_WORK`.
    """
    if not shops:
        return []
    stages, machines, jobs = np.array([padded_size([shop.as_shop().ticks]) for shop in shops]).T
    if (work := (stages * machines * jobs.astype(float) ** 2).max()) > MAX_WORK:
        raise InputError(
            f"Policies and dispatch rules take stages × machines × jobs² up to {MAX_WORK:,}, but a "
            f"shop has {work:,.0f}. Use method='auto'."
        )
    # Each row gets a copy of its machines' calendars, in which a window counts as much as a job.
    width = np.maximum(jobs, [_most_windows(shop) for shop in shops])
    chunks = []
    for objective in dict.fromkeys(objectives):
        own = np.flatnonzero([name == objective for name in objectives])
        own = own[np.argsort(-(stages * jobs)[own], kind="stable")]
        while len(own):
            count = _batch_size(stages[own], machines[own], width[own], samples, device)
            chunks.append(own[:count].tolist())
            own = own[count:]
    return chunks


def _most_windows(shop: Problem) -> int:
    downtimes = [stage.down for stage in shop.as_shop().ticks.stages if stage.down is not None]
    return max((len(each.ends) for down in downtimes for each in down.calendars), default=0)


def _batch_size(
    stages: Integers, machines: Integers, jobs: Integers, samples: int, device: torch.device
) -> int:
    """How many of these shops, which have the most operations first, go in the next batch."""
    most = max(CHUNK_ROWS[device.type] // samples, 1)
    own = np.stack([stages[:most], machines[:most], jobs[:most]]).astype(np.float64)
    padded = np.maximum.accumulate(own, axis=1).prod(axis=0)
    pairs = padded * samples * np.arange(1, len(padded) + 1)
    alike = own.prod(axis=0) * 4 >= padded  # at most three quarters of it would be padding
    fits = (pairs <= CALL_PAIRS[device.type]) | (alike & (pairs <= CHUNK_PAIRS[device.type]))
    return len(fits) if fits.all() else max(int(fits.argmin()), 1)
