"""The callbacks of every run: a progress bar, and checkpoints that are always whole."""

from collections.abc import Mapping, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

import torch
from lightning import Callback, Trainer
from lightning.pytorch.callbacks import Checkpoint, EarlyStopping, Timer
from lightning.pytorch.plugins import TorchCheckpointIO
from tqdm import tqdm

from hybrid_sched.errors import choice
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


class Reports(Checkpoint):
    """After each epoch: note the best weights, end the phase if it is over, and save a checkpoint.

    Lightning calls a `Checkpoint` last, so any `EarlyStopping` has had its say by then. Stopping
    ends only the phase, since a network whose later phases are untrained would be of no use.
    """

    def __init__(self, path: Path, config: Mapping[str, Any], stored: Mapping[str, Any]) -> None:
        """`stored` has the callbacks' states, if the run is resumed. Its clock starts anew."""
        self.path, self.config, self._stored = path, dict(config), stored
        self._stoppers: list[tuple[Callback, dict[str, Any]]] = []

    def on_train_start(self, trainer: Trainer, pl_module: Any) -> None:
        for callback in vars(trainer)["callbacks"]:
            if isinstance(callback, EarlyStopping):
                self._stoppers.append((callback, callback.state_dict()))
            if callback.state_key in self._stored and not isinstance(callback, Timer):
                callback.load_state_dict(self._stored[callback.state_key])

    def on_train_epoch_end(self, trainer: Trainer, pl_module: Any) -> None:
        pl_module.note(trainer.callback_metrics)
        if trainer.should_stop or pl_module.span.stop == pl_module.plan.steps:
            pl_module.end_phase()
            trainer.should_stop, trainer.fit_loop.max_epochs = False, len(pl_module.epochs)
            for stopper, fresh in self._stoppers:
                stopper.load_state_dict(fresh)
        trainer.save_checkpoint(self.path, weights_only=False)

    def on_save_checkpoint(self, trainer: Trainer, pl_module: Any, checkpoint: Any) -> None:
        checkpoint["config"] = self.config


class Monitored(Callback):
    """Refuses a setting that watches a figure which is never logged, at the first report."""

    def __init__(self, figures: Sequence[str | None]) -> None:
        self.figures = [name for name in figures if name is not None]

    def on_train_epoch_end(self, trainer: Trainer, pl_module: Any) -> None:
        logged = [name for name in trainer.callback_metrics if name != "step"]
        for name in self.figures:
            choice("figure to watch", name, logged)


class WholeFiles(TorchCheckpointIO):
    def __init__(self, files: OwnFiles) -> None:
        super().__init__()
        self.files = files

    def save_checkpoint(self, checkpoint: Any, path: Any, storage_options: Any = None) -> None:
        Path(path).parent.mkdir(exist_ok=True)
        torch.save(checkpoint, content := BytesIO())
        self.files.write(Path(path), content.getvalue())
