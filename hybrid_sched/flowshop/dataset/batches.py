"""Labelled shops as a DataLoader's batches, with a row for each job."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.data._utils.collate import default_collate_fn_map

from hybrid_sched.arrays import Integers
from hybrid_sched.errors import InputError
from hybrid_sched.flowshop.features import features
from hybrid_sched.flowshop.problem import FlowShopProblem


class LabelledShop(FlowShopProblem):
    """A dataset's flow shop.

    Attributes:
        tardy: Its tardy jobs under each of `HEURISTICS`.
    """

    tardy: Integers


class LabelledBatch(NamedTuple):
    """Shops side by side, padded to the longest.

    Attributes:
        jobs: Each job's stage1, stage2 and due, in its shop's unit of time, and 0 for padding:
            float32 [shops, jobs, 3]. A job that is never late is due after all the work.
        mask: True for a job and False for padding: [shops, jobs].
        machines: The second stage's: int64 [shops].
        features: The paper's `FEATURES`: float32 [shops, 8].
        tardy: The tardy jobs under each of `HEURISTICS`: int64 [shops, 20].
    """

    jobs: Tensor
    mask: Tensor
    machines: Tensor
    features: Tensor
    tardy: Tensor

    @property
    def best(self) -> Tensor:
        """Which heuristics tie the fewest tardy jobs: bool [shops, 20]."""
        return self.tardy == self.tardy.amin(dim=1, keepdim=True)

    def to(self, device: str | torch.device) -> "LabelledBatch":
        """The same batch on that `device`."""
        return LabelledBatch(*(tensor.to(device) for tensor in self))


def known_labels(shops: Sequence[FlowShopProblem]) -> Tensor | None:
    """The shops' counts [shops, 20], if they all come from a dataset."""
    counts = [shop.tardy for shop in shops if isinstance(shop, LabelledShop)]
    return torch.from_numpy(np.stack(counts)) if 0 < len(counts) == len(shops) else None


def collate(shops: Sequence[LabelledShop]) -> LabelledBatch:
    """Put a dataset's shops in one batch. A DataLoader does this by default.

    Args:
        shops: Items of a dataset that `load_dataset` opened.

    Returns:
        Their jobs, features and labels, on the CPU.

    Raises:
        InputError: If there is none, or one has no labels.
    """
    if (tardy := known_labels(shops)) is None:
        raise InputError("collate takes one or more items of a dataset, which carry their labels.")
    sizes = np.array([len(shop) for shop in shops])
    mask = np.arange(sizes.max()) < sizes[:, None]
    ticks = np.concatenate([shop.ticks for shop in shops], axis=1)
    jobs = np.zeros((*mask.shape, 3), np.float32)
    jobs[mask] = (ticks / np.repeat([float(shop.scale) for shop in shops], sizes)).T
    return LabelledBatch(
        torch.from_numpy(jobs),
        torch.from_numpy(mask),
        torch.tensor([shop.machines for shop in shops]),
        features(shops),
        tardy,
    )


def _by_default(shops: Sequence[LabelledShop], **_: Any) -> LabelledBatch:
    return collate(shops)


default_collate_fn_map[LabelledShop] = _by_default  # as torch's docs on `default_collate` advise
