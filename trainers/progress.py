"""A progress bar on standard error that counts generations, not epochs."""

from typing import Any

from lightning import Callback, LightningModule, Trainer
from tqdm import tqdm

from hybrid_sched.optim.plan import Plan


class Progress(Callback):
    def __init__(self, plan: Plan, watch: str) -> None:
        self.plan, self.watch = plan, watch
        self.bar = tqdm(disable=True)

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self.bar = tqdm(
            total=self.plan.steps_after(trainer.max_epochs or 0),
            initial=self.plan.steps_after(trainer.current_epoch),
            unit=f" {self.plan.unit}",
            dynamic_ncols=True,
        )

    def on_train_epoch_end(self, trainer: Trainer, pl_module: Any) -> None:
        self.bar.set_description(pl_module.stage, refresh=False)
        self.bar.set_postfix({self.watch: float(trainer.callback_metrics[self.watch])}, False)
        self.bar.update(self.plan.steps_after(trainer.current_epoch + 1) - self.bar.n)

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self.bar.close()

    def on_exception(self, trainer: Trainer, pl_module: LightningModule, _: BaseException) -> None:
        self.bar.close()
