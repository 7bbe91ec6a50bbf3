"""The data module for networks that train on one whole batch."""

from typing import Any

from lightning import LightningDataModule
from torch.utils.data import DataLoader


class WholeBatches(LightningDataModule):
    """Each loader yields its batch once an epoch, as it is."""

    def __init__(self, train: Any, val: Any = None) -> None:
        super().__init__()
        self.batches: dict[str, Any] = {"train": [train], "val": [val]}

    def train_dataloader(self) -> DataLoader[Any]:
        return DataLoader(self.batches["train"], batch_size=None)

    def val_dataloader(self) -> DataLoader[Any]:
        return DataLoader(self.batches["val"], batch_size=None)
