"""Flow shops as a table for selectors."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch

from hybrid_sched.compute import Device
from hybrid_sched.errors import seed_number, whole_number
from hybrid_sched.flowshop.features import FEATURES, features
from hybrid_sched.flowshop.generator import Suite
from hybrid_sched.flowshop.heuristics import MAX_JOBS, label, parse
from hybrid_sched.flowshop.names import HEURISTICS
from hybrid_sched.flowshop.problem import FlowShopProblem
from hybrid_sched.selection.table import SelectionTable


def labelled_table(
    shops: Sequence[FlowShopProblem], heuristics: Iterable[str] = HEURISTICS, device: Device = "cpu"
) -> SelectionTable:
    """The shops' features, and each heuristic's share of tardy jobs as its cost, on the CPU."""
    names = tuple(map(str, parse(heuristics)))
    inputs = features(shops)
    costs = label(shops, names, device).cpu().double() / inputs[:, :1]
    return SelectionTable(inputs, costs, FEATURES, names)


class SuiteSplits:
    """A generated suite: odd replicates train, even ones test, and a separate draw validates.

    Creating it checks the settings; `tables` does the work.
    """

    feature_names = FEATURES

    def __init__(
        self,
        seed: int = 0,
        replicates: int = 10,
        validation_replicates: int = 3,
        heuristics: Sequence[str] | None = None,
        exclude: Sequence[str] = (),
        **suite: Any,
    ) -> None:
        self.suite, self.seed = Suite(**suite), seed_number("seed", seed)
        self.replicates = whole_number("replicates", replicates, least=2)
        self.validation_replicates = whole_number("validation_replicates", validation_replicates)
        self.suite.check_size(self.replicates + self.validation_replicates)
        whole_number("jobs", max(self.suite.jobs), most=MAX_JOBS)
        chosen, excluded = parse(HEURISTICS if heuristics is None else heuristics), parse(exclude)
        self.algorithms = tuple(str(each) for each in chosen if each not in excluded)

    def tables(self, device: Device = "cpu") -> dict[str, SelectionTable]:
        """`train`, `val` and `test`, each in the generator's order."""
        shops = self.suite.draw(self.replicates, np.random.default_rng(self.seed))
        # No single seed gives this stream, so it is apart from every training and test set.
        extra = self.suite.draw(self.validation_replicates, np.random.default_rng([self.seed, 1]))
        table = labelled_table(shops + extra, self.algorithms, device)
        rows = torch.arange(len(shops))
        trains = rows % self.replicates % 2 == 0
        return {
            "train": table.rows(rows[trains]),
            "val": table.rows(slice(len(shops), None)),
            "test": table.rows(rows[~trains]),
        }
