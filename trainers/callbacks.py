"""A progress bar that counts the optimizer's steps, and checkpoints that are always whole."""

from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from typing import Any

import torch
from lightning import Callback, Trainer
from lightning.pytorch.plugins import TorchCheckpointIO
from tqdm import tqdm

from hybrid_sched.io.files import OwnFiles


class Progress(Callback):
    """On standard error, with the figure named `watch` beside it."""

    bar: "tqdm[Any] | None" = None

    def __init__(self, watch: str) -> None:
        self.watch = watch

    def on_train_start(self, trainer: Trainer, pl_module: Any) -> None:
        self.bar = tqdm(
            total=len(pl_module.phases) * pl_module.plan.steps,
            initial=pl_module.steps_done - len(pl_module.span),
            unit=f" {pl_module.plan.unit}",
            dynamic_ncols=True,
            disable=not trainer.is_global_zero,
        )

    def on_train_batch_end(self, trainer: Trainer, pl_module: Any, *_: Any) -> None:
        assert self.bar is not None
        self.bar.set_description(pl_module.phase, refresh=False)
        self.bar.update(len(pl_module.span) // trainer.num_training_batches)

    def on_train_epoch_end(self, trainer: Trainer, pl_module: Any) -> None:
        assert self.bar is not None
        self.bar.set_postfix({self.watch: float(trainer.callback_metrics[self.watch])})

    def on_train_end(self, *_: Any) -> None:
        if self.bar is not None:
            self.bar.close()

    def on_exception(self, *_: Any) -> None:
        self.on_train_end()


class Checkpoint(Callback):
    """After each epoch, with the settings that it was made under."""

    def __init__(self, path: Path, config: Mapping[str, Any]) -> None:
        self.path, self.config = path, dict(config)

    def on_train_epoch_end(self, trainer: Trainer, pl_module: Any) -> None:
        trainer.save_checkpoint(self.path, weights_only=False)

    def on_save_checkpoint(self, trainer: Trainer, pl_module: Any, checkpoint: Any) -> None:
        checkpoint["config"] = self.config


class WholeFiles(TorchCheckpointIO):
    def __init__(self, files: OwnFiles) -> None:
        super().__init__()
        self.files = files

    def save_checkpoint(self, checkpoint: Any, path: Any, storage_options: Any = None) -> None:
        Path(path).parent.mkdir(exist_ok=True)
        torch.save(checkpoint, content := BytesIO())
        self.files.write(Path(path), content.getvalue())
