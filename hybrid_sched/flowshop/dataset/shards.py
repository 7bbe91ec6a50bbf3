"""A labelled dataset as a folder of shards. Each depends only on the settings and its number."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar, Self

import numpy as np
import torch
from torch import Tensor

from hybrid_sched.arrays import Integers
from hybrid_sched.compute import Device
from hybrid_sched.errors import seed_number, whole_number
from hybrid_sched.flowshop.dataset.batches import LabelledShop
from hybrid_sched.flowshop.generator import Suite
from hybrid_sched.flowshop.heuristics import MAX_JOBS, label
from hybrid_sched.flowshop.names import HEURISTICS
from hybrid_sched.flowshop.problem import FlowShopProblem
from hybrid_sched.flowshop.simulator.batch import narrowest
from hybrid_sched.io.tensors import pack_tensors
from hybrid_sched.planning.own_shops import OwnShops

FORMAT_VERSION = 2
"""The newest that is read. Only a user's own shops need it; generated ones are in version 1."""

MANIFEST, SHARDS = "dataset.json", "shard-*.safetensors"
SHARD_JOBS = 330_000
"""About how many jobs a shard has: the paper's 6,000 shops. It is part of the format."""

MAX_SHARDS = 100_000


@dataclass(frozen=True)
class Recipe:
    """All that decides a generated dataset."""

    suite: Suite
    seed: int
    replicates: int
    version: ClassVar[int] = 1

    @classmethod
    def of(cls, seed: int, replicates: int, **suite: Any) -> Self:
        recipe = cls(
            Suite(**suite), seed_number("seed", seed), whole_number("replicates", replicates)
        )
        whole_number("jobs", max(recipe.suite.jobs), most=MAX_JOBS)
        whole_number("replicates", replicates, most=MAX_SHARDS * recipe.shard_replicates)
        recipe.suite.check_size(recipe.shard_replicates)
        return recipe

    @property
    def settings(self) -> dict[str, Any]:
        grid = {name: list(values) for name, values in asdict(self.suite).items()}
        return grid | {"seed": self.seed, "replicates": self.replicates}

    @cached_property
    def shard_replicates(self) -> int:
        """Even, so that a shard splits evenly into training and test shops."""
        jobs = self.suite.cells * sum(self.suite.jobs) // len(self.suite.jobs)
        return max(2, SHARD_JOBS // jobs // 2 * 2)

    @property
    def shards(self) -> int:
        return math.ceil(self.replicates / self.shard_replicates)

    def header(self, number: int) -> dict[str, Any]:
        own = self._replicates_in(number)
        return self.settings | {"replicates": own, "number": number, "heuristics": list(HEURISTICS)}

    def draw(self, number: int) -> list[FlowShopProblem]:
        """A short last shard is the start of the full one, so a dataset can grow."""
        size, own = self.shard_replicates, self._replicates_in(number)
        shops = self.suite.draw(size, np.random.default_rng([self.seed, 0, number]))
        return [shop for index, shop in enumerate(shops) if index % size < own]

    def count(self, number: int) -> int:
        return self._replicates_in(number) * self.suite.cells

    def trains(self, number: int) -> Tensor:
        """Which of a shard's shops are the odd replicates."""
        return torch.arange(self.count(number)) % self._replicates_in(number) % 2 == 0

    def only(self, numbers: Sequence[int]) -> Self:
        """What a worker needs to make those shards."""
        return self

    def _replicates_in(self, number: int) -> int:
        return min(self.shard_replicates, self.replicates - number * self.shard_replicates)


@dataclass(frozen=True)
class OwnRecipe:
    """A dataset of a user's shops, in their order. Only while it is written does it hold them."""

    source: str
    fingerprint: str
    counts: Sequence[int]  # of each shard's shops
    parts: Mapping[int, OwnShops[FlowShopProblem]] = field(default_factory=dict)
    version: ClassVar[int] = 2

    @classmethod
    def of(cls, own: OwnShops[FlowShopProblem]) -> Self:
        jobs_before = np.cumsum([0, *map(len, own.shops[:-1])])
        firsts = np.unique(jobs_before // SHARD_JOBS, return_index=True)[1].tolist()
        parts = [own.take(range(*ends)) for ends in pairwise([*firsts, len(own)])]
        counts = [len(part) for part in parts]
        return cls(own.source, own.about["fingerprint"], counts, dict(enumerate(parts)))

    @property
    def settings(self) -> dict[str, Any]:
        return {"source": self.source, "fingerprint": self.fingerprint, "counts": self.counts}

    @property
    def shards(self) -> int:
        return len(self.counts)

    def header(self, number: int) -> dict[str, Any]:
        return {"fingerprint": self.fingerprint, "number": number, "heuristics": list(HEURISTICS)}

    def draw(self, number: int) -> list[FlowShopProblem]:
        return list(self.parts[number].shops)

    def count(self, number: int) -> int:
        return whole_number("A shard's count", self.counts[number])

    def only(self, numbers: Sequence[int]) -> Self:
        """What a worker needs to make those shards."""
        return replace(self, parts={number: self.parts[number] for number in numbers})


def make_shards(
    recipe: Recipe | OwnRecipe, numbers: Sequence[int], device: Device = "cpu"
) -> list[bytes]:
    """The files' contents. The shards are labelled together."""
    drawn = [recipe.draw(number) for number in numbers]
    tardy = label([shop for shops in drawn for shop in shops], device=device).cpu()
    files = []
    for number, shops, counts in zip(
        numbers, drawn, tardy.split(list(map(len, drawn))), strict=True
    ):
        tensors = {
            "jobs": torch.tensor([len(shop) for shop in shops], dtype=torch.int32),
            "machines": torch.tensor([shop.machines for shop in shops], dtype=torch.int32),
            "tardy": counts.short(),
        }
        if isinstance(recipe, OwnRecipe):
            times = np.hstack([[shop.stage1, shop.stage2, shop.due] for shop in shops])
            tensors["times"] = torch.from_numpy(times)
            tensors["digests"] = torch.from_numpy(recipe.parts[number].digests)
        else:
            ticks = torch.from_numpy(np.concatenate([shop.ticks for shop in shops], axis=1))
            tensors["ticks"] = ticks.to(narrowest(int(ticks.max())))
        files.append(pack_tensors("shard", recipe.version, tensors, recipe.header(number)))
    return files


def times_name(tensors: Mapping[str, Tensor]) -> str:
    """The tensor with a shard's jobs: whole `ticks` if generated, or a user's `times`."""
    return "times" if "times" in tensors else "ticks"


def as_shops(
    times: np.ndarray, sizes: Integers, machines: Integers, tardy: np.ndarray
) -> list[LabelledShop]:
    """The shops whose `times` [3, jobs] lie end to end, with `sizes` jobs each."""
    firsts, shops = sizes.cumsum() - sizes, {}
    if times.dtype.kind == "f":
        for place, table in enumerate(np.split(times, firsts[1:], axis=1)):
            shops[place] = LabelledShop(table[0], table[1], table[2], int(machines[place]))
    else:  # whole ticks need no checks, and those of one size are made together
        for size in np.unique(sizes):
            alike = np.flatnonzero(sizes == size)
            ticks = times[:, firsts[alike, None] + np.arange(size)].swapaxes(0, 1)
            made = LabelledShop.from_ticks(ticks.astype(np.int64, order="C"), machines[alike])
            shops.update(zip(alike.tolist(), made, strict=True))
    for place, counts in enumerate(tardy.astype(np.int64)):
        vars(shops[place])["tardy"] = counts
    return [shops[place] for place in range(len(sizes))]
