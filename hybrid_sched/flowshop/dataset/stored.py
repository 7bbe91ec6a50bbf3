"""A dataset's folder as a torch Dataset."""

import json
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple, Self, overload

import torch
from torch import Tensor
from torch.utils import data

from hybrid_sched.arrays import Integers
from hybrid_sched.errors import InputError
from hybrid_sched.flowshop.dataset.batches import LabelledShop, collate
from hybrid_sched.flowshop.dataset.rows import Row, ShardRows, labelled
from hybrid_sched.flowshop.dataset.shards import (
    FORMAT_VERSION,
    MANIFEST,
    SHARDS,
    OwnRecipe,
    Recipe,
    as_shops,
    times_name,
)
from hybrid_sched.flowshop.features import features
from hybrid_sched.flowshop.names import HEURISTICS
from hybrid_sched.io.files import PathLike
from hybrid_sched.io.tensors import read_tensors


class Shard(NamedTuple):
    shops: list[LabelledShop]
    tardy: Tensor  # [shops, HEURISTICS]


class Dataset(data.Dataset[LabelledShop], Sequence[LabelledShop]):
    """The shops of a stored dataset, each with its `tardy` counts. They are read as needed.

    A DataLoader gives `LabelledBatch`es of it, in any order and with any number of workers.

    Attributes:
        algorithms: The names of the labels' columns.
        collate: What makes those batches.
    """

    algorithms = HEURISTICS
    collate = staticmethod(collate)

    def __init__(self, folder: Path, recipe: Recipe | OwnRecipe) -> None:
        self.folder, self.recipe = folder, recipe
        self._firsts = [0, *accumulate(map(recipe.count, range(recipe.shards)))]
        self._rows: list[ShardRows] = []

    @classmethod
    def open(cls, folder: Path) -> Self:
        """Its shards may not all be there yet."""
        if not is_dataset(folder):
            raise InputError(f"{folder} is not a dataset: it has no {MANIFEST}.")
        try:
            stored = json.loads((folder / MANIFEST).read_bytes())
            if stored["version"] <= FORMAT_VERSION:
                own = stored["version"] == OwnRecipe.version
                return cls(folder, (OwnRecipe if own else Recipe.of)(**stored["data"]))
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{folder / MANIFEST} is damaged ({error}).") from None
        raise InputError(f"{folder} has a newer format. Upgrade hybrid_sched.")

    def check(self) -> None:
        """Read every shard against its checksum, and note where its shops lie."""
        shared: dict[bytes, Integers] = {}
        numbers = range(self.recipe.shards)
        self._rows = [ShardRows(self.path(n), self.stored(n), shared) for n in numbers]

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
        stored = self.stored(number)
        parts = (stored[name].numpy() for name in (times_name(stored), "jobs", "machines", "tardy"))
        return Shard(as_shops(*parts), stored["tardy"].long())

    def shards(self) -> Iterator[Shard]:
        return map(self.shard, range(self.recipe.shards))

    def column(self, name: str) -> Tensor:
        """One of the tensors that have a row for each shop, from all the shards."""
        return torch.cat([self.stored(number)[name] for number in range(self.recipe.shards)])

    @cached_property
    def tardy(self) -> Tensor:
        """What `hs.label` gives for all the shops: int64 [shops, 20]."""
        return self.column("tardy").long()

    @cached_property
    def features(self) -> Tensor:
        """What `hs.features` gives for them."""
        return torch.cat([features(shard.shops) for shard in self.shards()])

    def __len__(self) -> int:
        return self._firsts[-1]

    def __iter__(self) -> Iterator[LabelledShop]:
        for shard in self.shards():
            yield from shard.shops

    @overload
    def __getitem__(self, index: int) -> LabelledShop: ...
    @overload
    def __getitem__(self, index: slice) -> list[LabelledShop]: ...
    def __getitem__(self, index: int | slice) -> LabelledShop | list[LabelledShop]:
        if isinstance(index, slice):
            return self.__getitems__(range(len(self))[index])
        return self.__getitems__([index])[0]

    def __getitems__(self, indices: Sequence[int]) -> list[LabelledShop]:
        """A DataLoader asks for a whole batch this way, so each file is opened once."""
        every = range(len(self))
        wanted, by_shard = [every[index] for index in indices], defaultdict(list)
        found: dict[int, Row] = {}
        for index in wanted:
            by_shard[bisect_right(self._firsts, index) - 1].append(index)
        for number, own in by_shard.items():
            rows = self._rows[number].read([index - self._firsts[number] for index in own])
            found.update(zip(own, rows, strict=True))
        return labelled([found[index] for index in wanted]) if wanted else []

    def __repr__(self) -> str:
        return f"Dataset({len(self):,} flow shops in {self.folder})"


def is_dataset(path: PathLike) -> bool:
    return (Path(path).expanduser() / MANIFEST).is_file()


def load_dataset(path: PathLike) -> Dataset:
    """Open a dataset that `hybrid-sched generate` wrote, and check every shard.

    Args:
        path: Its folder.

    Returns:
        A torch Dataset, and sequence, of flow shops that are read as needed. Each has its `tardy`
        counts, and the dataset has all of those and the `features`.

    Raises:
        InputError: If a shard is missing or damaged, or the format is newer.
    """
    dataset = Dataset.open(Path(path).expanduser())
    dataset.check()
    return dataset
