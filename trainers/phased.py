"""The Lightning module for networks that train a phase at a time, on data held in memory."""

from collections.abc import Mapping
from copy import deepcopy
from importlib import import_module
from typing import Any

import torch
from lightning import LightningModule
from torch import Tensor, nn
from torch.optim import Optimizer
from torch.utils.data import DataLoader, TensorDataset

from hybrid_sched.compute import repeatable
from hybrid_sched.nn.loss import Loss, minimise
from hybrid_sched.optim import PopulationOptimizer
from hybrid_sched.optim.plan import Plan

from .best import Best, snapshot
from .clipping import Clipping


class PhasedModule(LightningModule):
    """An epoch is one Lightning step, which runs all the optimizer's steps up to the next report.

    Lightning's hooks would cost ten times a generation if they ran around each.
    """

    streams = False
    """Whether the data, and so the loss, changes from epoch to epoch."""

    def __init__(self, model: nn.Module, phases: Mapping[str, nn.Module], plan: Plan) -> None:
        super().__init__()
        self.automatic_optimization = False
        self.model, self.phases, self.plan, self.seed = model, dict(phases), plan, 0
        self.epochs = [(phase, span) for phase in self.phases for span in plan.spans()]
        self.imports: list[str] = []
        self.best = Best(None)
        self.clipping: Clipping | None = None
        self._skipped = 0  # the steps that this phase gave up by stopping early
        self._ends: dict[str, dict[str, Any]] = {}  # each ended phase's last `step` and `weights`
        self._losses: dict[str, Loss] = {}
        self._optimizer_states: list[dict[str, Any]] = []

    @property
    def phase(self) -> str:
        return self.epochs[self.current_epoch][0]

    @property
    def span(self) -> range:
        """This epoch's steps of the phase."""
        return self.epochs[self.current_epoch][1]

    @property
    def steps_done(self) -> int:
        """Over all the phases, once this epoch has ended."""
        return list(self.phases).index(self.phase) * self.plan.steps + self.span.stop

    def loss(self) -> Loss:
        """The loss of the present phase."""
        raise NotImplementedError

    def after_steps(self) -> None:
        """Called once an epoch's steps are done, to finish or log."""

    def validated(self, phase: str) -> Mapping[str, float]:
        """The scores on the validation set, as of that `phase`; none if there is no such set."""
        return {}

    def setup(self, stage: str) -> None:
        for name in self.imports:  # each of DDP's processes needs the user's rules too
            import_module(name)

    def train_dataloader(self) -> DataLoader[Any]:
        return DataLoader(TensorDataset(torch.zeros(1)))

    def configure_optimizers(self) -> list[Optimizer]:
        torch.manual_seed(self.seed)
        optimizers = [self.plan.optimizer(part.parameters()) for part in self.phases.values()]
        for optimizer, state in zip(optimizers, self._optimizer_states, strict=False):
            optimizer.load_state_dict(deepcopy(state))  # DDP's processes share the original
        return optimizers

    def training_step(self, _: Any) -> None:
        torch.manual_seed(self.seed + self.steps_done)  # for any dropout, also after resuming
        if self.phase not in self._losses or self.streams:
            self._losses = {}
            with self.in_full_precision():
                self._losses[self.phase] = self.loss()
        loss = self._losses[self.phase]
        optimizer = self.trainer.optimizers[list(self.phases).index(self.phase)]
        if self.streams and isinstance(optimizer, PopulationOptimizer):
            optimizer.rescore(optimizer.closure(loss))
        with repeatable(self.device):  # each of DDP's processes has a switch of its own
            figures = minimise(loss, optimizer, self.plan, self.span, self.gradients)
        self.report(self.phase, figures)
        with self.in_full_precision():
            self.after_steps()
            self.report("val", self.validated(self.phase))

    def gradients(self, loss: Tensor) -> None:
        """Take them, average them among the devices, and clip them."""
        self.manual_backward(loss)
        if self.clipping is not None:
            self.clipping(self.trainer.optimizers[list(self.phases).index(self.phase)])

    def in_full_precision(self) -> torch.autocast:
        """Mixed precision is for the steps alone, so that scores are those of the saved model."""
        return torch.autocast(self.device.type, enabled=False)

    def report(self, group: str, figures: Mapping[str, float]) -> None:
        """Log against the number of optimizer steps done."""
        named = {f"{group}/{name}": value for name, value in figures.items()}
        step = {"step": float(self.steps_done)}
        self.log_dict(named | step, on_step=False, on_epoch=True, batch_size=1)

    def note(self, figures: Mapping[str, Any]) -> None:
        """Keep the weights, if the `figures` of this report are the phase's best so far."""
        self._skipped = 0
        self.best.offer(self.model, self.phase, self.steps_done, figures)

    def end_phase(self) -> None:
        """Skip the rest of the phase, and go back to its best weights."""
        phase, following = self.phase, self.current_epoch + 1
        self._skipped = self.plan.steps - self.span.stop
        self.epochs[following:] = [each for each in self.epochs[following:] if each[0] != phase]
        self._ends[phase] = {"step": self.span.stop, "weights": snapshot(self)}
        self.best.restore(self.model, phase)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["global_step"] = self.steps_done + self._skipped
        checkpoint["best"], checkpoint["ends"] = self.best.phases, self._ends

    def carry_on(
        self, checkpoint: Mapping[str, Any], done: int, earlier_steps: int, stops_stand: bool
    ) -> None:
        """From a checkpoint, after `done` steps of a run with `earlier_steps` a phase.

        If the phases are now longer, the first goes on. So does one that was stopped early, unless
        those `stops_stand`. The phases that build on it then start afresh.
        """
        names, weights = list(self.phases), dict(checkpoint["state_dict"])
        self.best.phases, self._ends = (dict(checkpoint.get(key, {})) for key in ("best", "ends"))
        short = [name for name, end in self._ends.items() if end["step"] < earlier_steps]
        reached = (done - 1) // earlier_steps
        if self.plan.steps > earlier_steps or (short and not stops_stand):
            reached = 0 if self.plan.steps > earlier_steps else names.index(short[0])
            end = self._ends.get(names[reached], {"step": min(done, earlier_steps)})
            done, later = reached * self.plan.steps + end["step"], names[reached + 1 :]
            unused = {id(p) for name in later for p in self.phases[name].parameters()}
            weights |= end.get("weights", {})
            weights |= {name: p.detach() for name, p in self.named_parameters() if id(p) in unused}
            self._ends = {name: self._ends[name] for name in names[:reached] if name in self._ends}
            self.best.phases = {k: v for k, v in self.best.phases.items() if k not in later}
        self.load_state_dict(weights)
        self._optimizer_states = checkpoint["optimizer_states"][: reached + 1]
        self.epochs = [
            (name, span)
            for number, name in enumerate(names)
            for span in self.plan.spans(max(done - number * self.plan.steps, 0))
        ]
