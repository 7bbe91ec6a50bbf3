"""A labelled dataset as a folder of shards. Each depends only on the settings and its number."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self, overload

import numpy as np
import torch
from torch import Tensor

from hybrid_sched.compute import Device
from hybrid_sched.errors import InputError, seed_number, whole_number
from hybrid_sched.flowshop.features import features
from hybrid_sched.flowshop.generator import Suite
from hybrid_sched.flowshop.heuristics import MAX_JOBS, label
from hybrid_sched.flowshop.names import HEURISTICS
from hybrid_sched.flowshop.problem import FlowShopProblem
from hybrid_sched.flowshop.simulator.batch import narrowest
from hybrid_sched.io.files import PathLike
from hybrid_sched.io.tensors import pack_tensors, read_tensors

FORMAT_VERSION = 1
MANIFEST, SHARDS = "dataset.json", "shard-*.safetensors"
SHARD_JOBS = 330_000
"""About how many jobs a shard has: the paper's 6,000 shops. It is part of the format."""

MAX_SHARDS = 100_000


@dataclass(frozen=True)
class Recipe:
    """All that decides a dataset."""

    suite: Suite
    seed: int
    replicates: int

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
        own = min(self.shard_replicates, self.replicates - number * self.shard_replicates)
        return self.settings | {"replicates": own, "number": number, "heuristics": list(HEURISTICS)}

    def draw(self, number: int) -> list[FlowShopProblem]:
        """A short last shard is the start of the full one, so a dataset can grow."""
        size, own = self.shard_replicates, self.header(number)["replicates"]
        shops = self.suite.draw(size, np.random.default_rng([self.seed, 0, number]))
        return [shop for index, shop in enumerate(shops) if index % size < own]


def make_shards(recipe: Recipe, numbers: Sequence[int], device: Device = "cpu") -> list[bytes]:
    """The files' contents. The shards are labelled together."""
    drawn = [recipe.draw(number) for number in numbers]
    tardy = label([shop for shops in drawn for shop in shops], device=device).cpu()
    files = []
    for number, shops, counts in zip(
        numbers, drawn, tardy.split(list(map(len, drawn))), strict=True
    ):
        ticks = torch.from_numpy(np.concatenate([shop.ticks for shop in shops], axis=1))
        tensors = {
            "ticks": ticks.to(narrowest(int(ticks.max()))),
            "jobs": torch.tensor([len(shop) for shop in shops], dtype=torch.int32),
            "machines": torch.tensor([shop.machines for shop in shops], dtype=torch.int32),
            "tardy": counts.short(),
        }
        files.append(pack_tensors("shard", FORMAT_VERSION, tensors, recipe.header(number)))
    return files


class Shard(NamedTuple):
    shops: list[FlowShopProblem]
    tardy: Tensor  # [shops, HEURISTICS]
    trains: Tensor  # [shops]: the odd replicates


class Dataset(Sequence[FlowShopProblem]):
    """The shops of a generated dataset. Only the shard in use is held in memory."""

    algorithms = HEURISTICS

    def __init__(self, folder: Path, recipe: Recipe) -> None:
        self.folder, self.recipe = folder, recipe
        self._latest: dict[int, Shard] = {}

    @classmethod
    def open(cls, folder: Path) -> Self:
        """Its shards may not all be there yet."""
        if not (folder / MANIFEST).is_file():
            raise InputError(f"{folder} is not a dataset: it has no {MANIFEST}.")
        try:
            stored = json.loads((folder / MANIFEST).read_bytes())
            newer = stored["version"] > FORMAT_VERSION
            recipe = None if newer else Recipe.of(**stored["data"])
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{folder / MANIFEST} is damaged ({error}).") from None
        if recipe is None:
            raise InputError(f"{folder} has a newer format. Upgrade hybrid_sched.")
        return cls(folder, recipe)

    def path(self, number: int) -> Path:
        return self.folder / SHARDS.replace("*", f"{number:05}")

    def stored(self, number: int) -> dict[str, Tensor]:
        """A shard's tensors, checked against its checksum and the dataset's settings."""
        try:
            tensors, header = read_tensors(self.path(number), "shard", FORMAT_VERSION)
            if not self.recipe.header(number).items() <= header.items():
                raise InputError(f"{self.path(number)} was made with other settings.")
        except InputError as error:
            raise InputError(
                f"{error} Run the same generate command to mend the dataset."
            ) from None
        return tensors

    def shard(self, number: int) -> Shard:
        if number not in self._latest:
            stored, shops = self.stored(number), []
            sizes, counts = stored["jobs"].long().unique_consecutive(return_counts=True)
            blocks = stored["ticks"].long().split((sizes * counts).tolist(), dim=1)
            for block, machines in zip(
                blocks, stored["machines"].split(counts.tolist()), strict=True
            ):
                ticks = block.reshape(3, len(machines), -1).transpose(0, 1).contiguous()
                shops += FlowShopProblem.from_ticks(ticks.numpy(), machines.numpy())
            trains = torch.arange(len(shops)) % self.recipe.header(number)["replicates"] % 2 == 0
            self._latest = {number: Shard(shops, stored["tardy"].long(), trains)}
        return self._latest[number]

    def shards(self) -> Iterator[Shard]:
        return map(self.shard, range(self.recipe.shards))

    @cached_property
    def tardy(self) -> Tensor:
        """What `hs.label` gives for all the shops: int64 [shops, 20]."""
        return torch.cat([self.stored(n)["tardy"] for n in range(self.recipe.shards)]).long()

    @cached_property
    def features(self) -> Tensor:
        """What `hs.features` gives for them."""
        return torch.cat([features(shard.shops) for shard in self.shards()])

    def __len__(self) -> int:
        return self.recipe.replicates * self.recipe.suite.cells

    @overload
    def __getitem__(self, index: int) -> FlowShopProblem: ...
    @overload
    def __getitem__(self, index: slice) -> list[FlowShopProblem]: ...
    def __getitem__(self, index: int | slice) -> FlowShopProblem | list[FlowShopProblem]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        size = self.recipe.shard_replicates * self.recipe.suite.cells
        number, place = divmod(range(len(self))[index], size)
        return self.shard(number).shops[place]

    def __repr__(self) -> str:
        return f"Dataset({len(self):,} flow shops in {self.folder})"


def load_dataset(path: PathLike) -> Dataset:
    """Open a dataset that `hybrid-sched generate` wrote, and check every shard.

    Args:
        path: Its folder.

    Returns:
        A sequence of flow shops that are read as needed, with their `tardy` counts and `features`.

    Raises:
        InputError: If a shard is missing or damaged, or the format is newer.
    """
    dataset = Dataset.open(Path(path).expanduser())
    for number in range(dataset.recipe.shards):
        dataset.stored(number)
    return dataset
