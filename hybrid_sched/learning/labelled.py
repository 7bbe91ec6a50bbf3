"""General shops as tables for selectors: their features, and each dispatch rule's cost."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Any

import torch

from hybrid_sched.compute import Device
from hybrid_sched.env.batches import as_problems
from hybrid_sched.env.features import SHOP_FEATURES
from hybrid_sched.errors import whole_number
from hybrid_sched.labelling import features, label
from hybrid_sched.learning.mix import Batch, ShopMix
from hybrid_sched.planning.own_shops import SPLITS
from hybrid_sched.selection.table import SelectionTable
from hybrid_sched.shop.model import Shop
from hybrid_sched.shop.result import Problem
from hybrid_sched.shop.rule_names import DISPATCH_RULES

BATCH_OPERATIONS = 1500
"""Shops of one size are drawn this many operations at a time, so that many sizes come up."""


def rule_table(
    shops: Iterable[Problem],
    objective: str | None = None,
    rules: Sequence[str] = DISPATCH_RULES,
    device: Device = "cpu",
) -> SelectionTable:
    """Make a table for training a selector among the dispatch rules.

    Args:
        shops: The shops.
        objective: What is minimised. By default each one's own.
        rules: The names of those to choose among.
        device: Where they run.

    Returns:
        A `SelectionTable` on the CPU. Each cost is over the shop's mean under all the rules, so
        that shops of any size and objective count alike. A rule that finds no schedule costs 2.

    Raises:
        InputError: If a name is unknown, or a shop is too large.
    """
    shops = as_problems(shops)
    costs = label(shops, rules, device, objective).cpu()
    found = costs.nan_to_num(posinf=torch.nan)
    relative = (costs / found.nanmean(dim=1, keepdim=True)).nan_to_num(nan=1, posinf=2)
    inputs = features(shops, SHOP_FEATURES, objective)
    return SelectionTable(inputs, relative, SHOP_FEATURES, tuple(rules))


def table_of(batches: Iterable[Batch], rules: Sequence[str], device: Device) -> SelectionTable:
    """One table for all of them. Those with one objective are labelled together."""
    by_objective: dict[str, list[Shop]] = {}
    for shops, objective in batches:
        by_objective.setdefault(objective, []).extend(shops)
    tables = [rule_table(shops, name, rules, device) for name, shops in by_objective.items()]
    return SelectionTable.stacked(tables)


class LabelledMix(ShopMix):
    """A `ShopMix` in the form that a selector trains on.

    Args:
        train: About how many shops to train on.
        mix: As for `ShopMix`.
    """

    algorithms, feature_names = DISPATCH_RULES, SHOP_FEATURES
    windows = 1

    def __init__(self, train: int = 4000, **mix: Any) -> None:
        super().__init__(**mix)
        self._train = whole_number("train", train, most=10**6)
        self._tables: dict[str, SelectionTable] = {}

    @property
    def training_shops(self) -> int:
        """About how many there are."""
        return self._train if self.own is None else len(self.sides["train"])

    def tables(self, device: Device = "cpu") -> dict[str, SelectionTable]:
        """Each split's, labelled on that `device` at the first call."""
        for split in () if self._tables else SPLITS:
            drawn = split == "train" and self.own is None
            batches = self._drawn() if drawn else self.fixed(split).values()
            self._tables[split] = table_of(batches, self.algorithms, device)
        return self._tables

    def parts(self, split: str) -> Iterator[SelectionTable]:
        """The table of that `split`, in one piece."""
        yield self.tables()[split]

    def window(self, number: int) -> SelectionTable:
        """All the training shops are in memory, so every `number` gives them all."""
        return self.tables()["train"]

    def _drawn(self) -> Iterator[Batch]:
        numbers, missing = count(), self._train
        while missing > 0:
            batch = self.batch(next(numbers), BATCH_OPERATIONS)
            missing -= len(batch.shops)
            yield batch
