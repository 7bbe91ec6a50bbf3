"""The Lightning module for networks trained on one whole batch, a stage at a time."""

from collections.abc import Mapping
from typing import Any, cast

from lightning import LightningModule
from lightning.pytorch.core.optimizer import LightningOptimizer
from torch import nn
from torch.optim import Optimizer

from hybrid_sched.nn.objective import Objective, minimise
from hybrid_sched.optim.plan import Plan


class StagedModule(LightningModule):
    """Runs many optimizer steps in each Lightning step, which costs as much as ten generations."""

    def __init__(self, model: nn.Module, stages: Mapping[str, nn.Module], plan: Plan) -> None:
        super().__init__()
        self.automatic_optimization = False
        self.model, self.stages, self.plan = model, dict(stages), plan
        self._objectives: dict[str, Objective] = {}

    @property
    def epochs(self) -> int:
        return len(self.stages) * self.plan.reports

    @property
    def stage(self) -> str:
        return list(self.stages)[self.current_epoch // self.plan.reports]

    def objective(self, batch: Any) -> Objective:
        """The loss of the present stage. It is built once, when the stage begins."""
        raise NotImplementedError

    def configure_optimizers(self) -> list[Optimizer]:
        return [self.plan.optimizer(part.parameters()) for part in self.stages.values()]

    def training_step(self, batch: Any) -> None:
        if self.stage not in self._objectives:
            self._objectives = {self.stage: self.objective(batch)}
        optimizers, epoch = self.optimizers(), self.current_epoch
        counted = (
            optimizers[epoch // self.plan.reports] if isinstance(optimizers, list) else optimizers
        )
        assert isinstance(counted, LightningOptimizer)
        objective = self._objectives[self.stage]
        steps = self.plan.steps_after(epoch + 1) - self.plan.steps_after(epoch)
        # Lightning saves nothing unless it sees a step, but its hooks would slow every generation.
        minimise(objective, counted.optimizer, steps - 1, self.manual_backward)
        self.report(
            self.stage, minimise(objective, cast(Optimizer, counted), 1, self.manual_backward)
        )

    def report(self, group: str, figures: Mapping[str, float]) -> None:
        """Log against the number of optimizer steps done."""
        named = {f"{group}/{name}": value for name, value in figures.items()}
        step = {"step": float(self.plan.steps_after(self.current_epoch + 1))}
        self.log_dict(named | step, on_step=False, on_epoch=True, batch_size=1)
