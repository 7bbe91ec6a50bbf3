"""Labelled flow shops for training a selector."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from lightning import LightningDataModule
from torch.utils.data import DataLoader

from hybrid_sched.compute import Device
from hybrid_sched.errors import seed_number, whole_number
from hybrid_sched.flowshop.dataset import labelled_table
from hybrid_sched.flowshop.features import FEATURES
from hybrid_sched.flowshop.generator import Suite
from hybrid_sched.flowshop.heuristics import MAX_JOBS, parse
from hybrid_sched.flowshop.names import HEURISTICS
from hybrid_sched.selection.table import SelectionTable

from .staged import one_batch


class SuiteData(LightningDataModule):
    """A generated suite: odd replicates train, even ones test, and a separate draw validates.

    Each loader has one batch, the whole table.
    """

    feature_names = FEATURES

    def __init__(
        self,
        seed: int = 0,
        replicates: int = 10,
        validation_replicates: int = 3,
        heuristics: Sequence[str] | None = None,
        exclude: Sequence[str] = (),
        device: Device = "cpu",
        **suite: Any,
    ) -> None:
        super().__init__()
        self.suite, self.seed, self.device = Suite(**suite), seed_number("seed", seed), device
        self.replicates = whole_number("replicates", replicates, least=2)
        self.validation_replicates = whole_number("validation_replicates", validation_replicates)
        self.suite.check_size(self.replicates + self.validation_replicates)
        whole_number("jobs", max(self.suite.jobs), most=MAX_JOBS)
        chosen, excluded = parse(HEURISTICS if heuristics is None else heuristics), parse(exclude)
        self.algorithms = [str(heuristic) for heuristic in chosen if heuristic not in excluded]
        self.tables: dict[str, SelectionTable] = {}

    def setup(self, stage: str) -> None:
        if self.tables:
            return
        shops = self.suite.draw(self.replicates, np.random.default_rng(self.seed))
        # No single seed gives this stream, so it is apart from every training and test set.
        extra = self.suite.draw(self.validation_replicates, np.random.default_rng([self.seed, 1]))
        table = labelled_table(shops + extra, self.algorithms, self.device)
        rows = torch.arange(len(shops))
        trains = rows % self.replicates % 2 == 0
        self.tables = {
            "train": table.rows(rows[trains]),
            "val": table.rows(slice(len(shops), None)),
            "test": table.rows(rows[~trains]),
        }

    def train_dataloader(self) -> DataLoader[Any]:
        return one_batch(self.tables["train"])

    def val_dataloader(self) -> DataLoader[Any]:
        return one_batch(self.tables["val"])
