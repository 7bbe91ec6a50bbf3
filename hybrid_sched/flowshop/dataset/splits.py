"""Flow shops as tables for selectors, split for training."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import torch
from torch import Tensor

from hybrid_sched.compute import Device
from hybrid_sched.errors import InputError, seed_number, whole_number
from hybrid_sched.flowshop.dataset.batches import known_labels
from hybrid_sched.flowshop.dataset.off_grid import off_grid_shops
from hybrid_sched.flowshop.dataset.shards import Recipe
from hybrid_sched.flowshop.dataset.sources import open_source
from hybrid_sched.flowshop.dataset.stored import Dataset
from hybrid_sched.flowshop.features import FEATURES, features
from hybrid_sched.flowshop.generator import Suite
from hybrid_sched.flowshop.heuristics import MAX_JOBS, label, parse
from hybrid_sched.flowshop.names import HEURISTICS
from hybrid_sched.flowshop.problem import FlowShopProblem
from hybrid_sched.flowshop.profile import PROFILE
from hybrid_sched.planning.own_shops import SHARES, OwnShops
from hybrid_sched.selection.table import SelectionTable
from hybrid_sched.shop.model import Shop

WINDOW_SHARDS = 20
"""The shards of a dataset that training holds in memory at once."""


def labelled_table(
    shops: Sequence[FlowShopProblem | Shop],
    heuristics: Iterable[str] = HEURISTICS,
    device: Device = "cpu",
    feature_names: Sequence[str] = FEATURES,
    tardy: Tensor | None = None,
) -> SelectionTable:
    """Make a table for training a selector: the shops' features, and their shares of tardy jobs.

    Args:
        shops: The flow shops, which may be `Shop`s of that form, as `load_shops` gives them.
        heuristics: The names of those to choose among.
        device: Where they run.
        feature_names: `FEATURES` or `PROFILE`.
        tardy: The shops' counts under the 20 heuristics, if they are known already.

    Returns:
        A `SelectionTable` on the CPU.

    Raises:
        InputError: If a name is unknown, or a shop has unequal weights or over 5,000 jobs.

    Example:
        >>> import hybrid_sched as hs
        >>> from hybrid_sched.flowshop.dataset import labelled_table
        >>> table = labelled_table(hs.generate(replicates=1, jobs=10))
        >>> table.features.shape, table.costs.shape
        (torch.Size([60, 8]), torch.Size([60, 20]))
    """
    names = tuple(map(str, parse(heuristics)))
    problems = [FlowShopProblem.from_shop(s) if isinstance(s, Shop) else s for s in shops]
    if tardy is not None and set(names) <= set(HEURISTICS):
        tardy = tardy[:, [HEURISTICS.index(name) for name in names]]
    else:
        tardy = label(problems, names, device).cpu()
    jobs = torch.tensor([len(shop.jobs) for shop in problems], dtype=torch.float64)
    inputs = features(problems, feature_names)
    return SelectionTable(inputs, tardy / jobs[:, None], tuple(feature_names), names)


class SuiteSplits:
    """A suite: odd replicates train, even ones test, and a separate draw validates.

    Creating it checks the settings. The suite is generated, or streamed from the dataset at
    `path`. If that holds a user's own shops, those are split at random and none is generated.

    Args:
        read: The settings for reading a user's job files.
        split: The shares of their shops to train, validate and test on.
        profile: Whether the features are `PROFILE`, and not the paper's.
        longer: Further numbers of jobs, for training shops only.
        varied: Pairs of a count and a most jobs, for further training shops off the grid.
        correlated: The same, for shops whose two times are strongly correlated.
        varied_machines: The most machines of those two kinds.
    """

    def __init__(
        self,
        seed: int = 0,
        replicates: int = 10,
        validation_replicates: int = 3,
        heuristics: Sequence[str] | None = None,
        exclude: Sequence[str] = (),
        path: str | None = None,
        profile: bool = False,
        longer: Sequence[int] = (),
        varied: Sequence[Sequence[int]] = (),
        correlated: Sequence[Sequence[int]] = (),
        varied_machines: int = 24,
        read: Mapping[str, Any] | None = None,
        split: Sequence[float] = SHARES,
        **suite: Any,
    ) -> None:
        self.suite, self.seed = Suite(**suite), seed_number("seed", seed)
        source = None if path is None else open_source(path, read)
        self.own = source if isinstance(source, OwnShops) else None
        self.dataset = source if isinstance(source, Dataset) else None
        if self.own is not None:
            self._shares = split
            self.split_own()
        if self.dataset is not None:
            recipe, usual = self.dataset.recipe, Recipe(Suite(), 0, 10).settings
            assert isinstance(recipe, Recipe)
            for name, value in Recipe(self.suite, seed, replicates).settings.items():
                # Each experiment has its own usual number of replicates.
                if (
                    value not in (own := recipe.settings[name], usual[name])
                    and name != "replicates"
                ):
                    raise InputError(f"{path} was generated with {name}={own}; drop data.{name}=.")
            self.suite, self.seed, replicates = recipe.suite, recipe.seed, recipe.replicates
        self.replicates = whole_number("replicates", replicates, least=2)
        self.validation_replicates = whole_number("validation_replicates", validation_replicates)
        self.suite.check_size(self.replicates * (path is None) + self.validation_replicates)
        whole_number("jobs", max(self.suite.jobs), most=MAX_JOBS)
        chosen, excluded = parse(HEURISTICS if heuristics is None else heuristics), parse(exclude)
        self.algorithms = tuple(str(each) for each in chosen if each not in excluded)
        self.feature_names = PROFILE if profile else FEATURES
        if not isinstance(longer, Sequence):
            raise InputError("longer is a list such as [200].")
        self.longer = [whole_number("longer", jobs, most=MAX_JOBS) for jobs in longer]
        self.varied_machines = whole_number("varied_machines", varied_machines, most=1000)
        self.varied = _counts_and_sizes("varied", varied)
        self.correlated = _counts_and_sizes("correlated", correlated)
        self.windows = math.ceil(self.dataset.recipe.shards / WINDOW_SHARDS) if self.dataset else 1
        self._tables: dict[str, SelectionTable] = {}

    @property
    def settings(self) -> dict[str, Any]:
        """Those that decide the shops."""
        if self.own is not None:
            return self.own.about | {"seed": self.seed, "split": list(self._shares)}
        own = Recipe(self.suite, self.seed, self.replicates).settings
        off_grid = {"varied": self.varied}
        if self.correlated:  # a stored run's fingerprint is made from these settings
            off_grid["correlated"] = self.correlated
        return own | {"longer": self.longer} | off_grid

    def split_own(self, seen: str = "") -> None:
        """Split a user's shops, with none to test on that is in the record `seen`."""
        if self.own is not None:
            self.sides = self.own.split(self._shares, self.seed, seen)

    @property
    def training_shops(self) -> int:
        """How many there are, without making them."""
        if self.own is not None:
            return len(self.sides["train"])
        sizes = len(self.suite.jobs)
        cells = self.suite.cells // sizes * (sizes + len(self.longer))
        off_grid = sum(count for count, _ in self.varied + self.correlated)
        return cells * ((self.replicates + 1) // 2) + off_grid

    def shops(self) -> dict[str, list[FlowShopProblem]]:
        """`train`, `val` and `test`, each in the generator's order. A dataset's are left out."""
        if self.own is not None:
            return {name: list(self.own.take(places).shops) for name, places in self.sides.items()}
        count, shops = self.replicates, []
        if self.dataset is None:
            shops = self.suite.draw(count, np.random.default_rng(self.seed))
        # No single seed gives these streams, so they are apart from every other set.
        extra = self.suite.draw(self.validation_replicates, np.random.default_rng([self.seed, 1]))
        random = np.random.default_rng([self.seed, 2])
        train, test = ([s for i, s in enumerate(shops) if i % count % 2 == side] for side in (0, 1))
        if self.longer:
            train += replace(self.suite, jobs=tuple(self.longer)).draw((count + 1) // 2, random)
        for size, most_jobs in self.varied:
            train += off_grid_shops(size, random, most_jobs, self.varied_machines)
        for size, most_jobs in self.correlated:
            train += off_grid_shops(size, random, most_jobs, self.varied_machines, correlated=True)
        return {"train": train, "val": extra, "test": test}

    def tables(self, device: Device = "cpu") -> dict[str, SelectionTable]:
        """Those shops, labelled on the first call."""
        if not self._tables:
            splits, first = self.shops(), 0
            every = [shop for shops in splits.values() for shop in shops]
            names = self.algorithms, device, self.feature_names
            table = labelled_table(every, *names, known_labels(every))
            for split, shops in splits.items():
                self._tables[split] = table.rows(slice(first, first := first + len(shops)))
        return self._tables

    def parts(self, split: str, numbers: slice = slice(None)) -> Iterator[SelectionTable]:
        """A split a piece at a time: those of a dataset's shards, then whatever was generated."""
        if self.dataset is not None and split != "val":
            recipe = Recipe(self.suite, self.seed, self.replicates)
            for number in range(recipe.shards)[numbers]:
                (shops, tardy), trains = self.dataset.shard(number), recipe.trains(number)
                rows = trains if split == "train" else ~trains
                if chosen := list(compress(shops, rows.tolist())):
                    names = self.algorithms, "cpu", self.feature_names
                    yield labelled_table(chosen, *names, tardy[rows])
        if len(generated := self.tables()[split]):
            yield generated

    def window(self, number: int) -> SelectionTable:
        """The part of the training shops that has its turn."""
        numbers = slice(number % self.windows, None, self.windows)
        return SelectionTable.stacked(list(self.parts("train", numbers)))


def _counts_and_sizes(what: str, pairs: Sequence[Sequence[int]]) -> list[list[int]]:
    if pairs and np.shape(pairs)[1:] != (2,):
        raise InputError(f"{what} is a list of pairs, such as [[5000,100]].")
    return [
        [
            whole_number(f"a {what} count", count, most=10**6),
            whole_number("jobs", most, most=MAX_JOBS),
        ]
        for count, most in pairs
    ]
