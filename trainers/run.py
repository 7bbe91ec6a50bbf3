"""One training run: the settings that every task shares, its Trainer and its folder."""

import json
import reprlib
import signal
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from lightning.pytorch.loggers import Logger, TensorBoardLogger
from torch import nn
from torch.optim import Optimizer
from torch.utils.tensorboard import SummaryWriter

from hybrid_sched.compute import one_thread, repeatable, resolve_device
from hybrid_sched.errors import InputError, seed_number, whole_number
from hybrid_sched.io.files import OwnFiles, claimed, remove_partial
from hybrid_sched.nn.selectors.base import tuning_steps
from hybrid_sched.optim import PopulationOptimizer
from hybrid_sched.optim.plan import Plan
from hybrid_sched.targets import pop_target
from hybrid_sched.zoo.catalogue import create_model, find_model
from hybrid_sched.zoo.registry import describe
from hybrid_sched.zoo.storage import RUN_MODEL as MODEL
from hybrid_sched.zoo.storage import model_bytes

from .best import Best, snapshot
from .callbacks import Monitored, Progress, Reports, WholeFiles
from .folder import CHECKPOINT, CONFIG, CURVES, EVENTS, METRICS, config_bytes, stored_checkpoint
from .hyperparameters import log_hyperparameters
from .phased import PhasedModule
from .resume import Reached, check_unchanged, reached
from .tools import Tools, quiet_lightning, section


class Run:
    """Creating one checks the settings and writes no file.

    Args:
        resumed: The settings in the run's folder, if it is to go on.
        shares_data: Whether the task can share its data among several devices.
        validates: Whether it has a validation set, by which `keep_best` can choose.
    """

    def __init__(
        self,
        config: Mapping[str, Any],
        resumed: Mapping[str, Any] | None,
        shares_data: bool = False,
        validates: bool = True,
    ) -> None:
        self.config, self.resumed, self.steps_done = dict(config), resumed, 0
        self.device = resolve_device(config["device"])
        self.seed = seed_number("seed", config["seed"])
        whole_number("reports", config["reports"])
        self._given_optimizer = config["optimizer"]
        with section("optimizer"):
            self.plan_for(rows=0)
            trial = _tried(self.plan)
        self.evolves = isinstance(trial, PopulationOptimizer)
        self.tools = Tools(config, self.device)
        self._check_optimizer(trial, shares_data)
        if not validates and any(name.startswith("val/") for name in self.tools.monitors):
            raise InputError(
                "This experiment has no validation curve for early stopping to watch. Drop "
                "callbacks=, or for rbf_hopfield add callbacks.early_stopping.monitor=best/cost."
            )
        self._best, self._kept = Best(config["keep_best"] if validates else None), ""
        self.folder = Path(config["out"])
        if self.folder.exists() and not self.folder.is_dir():
            raise InputError(f"out={self.folder} is a file. Give a folder.")
        self._files = OwnFiles(overwrite=not resumed and config["overwrite"])
        self._reached: Reached | None = None
        self._loggers: list[Logger] = []
        if self.tools.leads:
            self._check_free()

    @property
    def boards(self) -> list[SummaryWriter]:
        """TensorBoard's writers, for charts. There are none if no logger is TensorBoard's."""
        return [each.experiment for each in self._loggers if isinstance(each, TensorBoardLogger)]

    @property
    def closing_words(self) -> str:
        """Which weights were saved, and where."""
        return f"\n{self._kept}Saved in {self.folder}"

    def plan_for(self, rows: int) -> None:
        """Make the plan. With `steps: auto`, it is one for fine-tuning on so many `rows`."""
        settings = dict(self._given_optimizer)
        if settings.get("steps") == "auto":
            # A rate that falls to 0 is half as high on average.
            settings["steps"] = tuning_steps(rows) * (2 if settings.get("decay") else 1)
        self.config["optimizer"] = settings
        self.plan = Plan.of(settings, int(self.config["reports"]))

    def data[Data](self, kind: type[Data], choices: str) -> Data:
        """What the `data` settings describe, which must be of that kind."""
        return self.built("data", kind, choices)

    def built[Part](self, name: str, kind: type[Part], choices: str) -> Part:
        """What the settings of that section describe, which must be of that kind."""
        with section(name):
            settings = dict(self.config.get(name) or {})
            part = pop_target(settings)(**settings) if "_target_" in settings else None
            if not isinstance(part, kind):
                raise InputError(f"this experiment needs {choices}.")
        return part

    def model[Model: nn.Module](self, kind: type[Model], **shape: Any) -> Model:
        """The model to start from, new or from `init_from`, for data of that shape."""
        torch.manual_seed(self.seed)
        if (source := self.config["init_from"]) is None:
            with section("model"):
                model = create_model(**self.config["model"], **shape)
        else:
            model = find_model(source).train()
        if not isinstance(model, kind):
            raise InputError(
                f"This experiment trains a {kind.__name__}, not a {type(model).__name__}."
            )
        if source is not None:
            name, settings = describe(model)
            for key, value in shape.items():
                if settings[key] != value:
                    raise InputError(
                        f"{source} has {key} {reprlib.repr(settings[key])}, but the data has "
                        f"{reprlib.repr(value)}. Give the experiment= that it was trained by."
                    )
            self.config["model"] = {"name": name} | {
                k: v for k, v in settings.items() if k not in shape
            }
        return model

    @contextmanager
    def started(self, fingerprint: str | None = None) -> Iterator[None]:
        """Make and hold the folder. A model that is overwritten stays until the new one is ready.

        A `fingerprint` of data that is read from files must be the same when the run resumes.
        """
        if fingerprint is not None:
            self.config["fingerprint"] = fingerprint
        with self._leading() if self.tools.leads else self._following(), repeatable(self.device):
            yield

    def fit(self, module: PhasedModule, watch: str) -> None:
        """Train, with the figure named `watch` beside the progress bar, and keep the best."""
        module.seed, self.steps_done = self.seed, len(module.phases) * module.plan.steps
        imports = self.config["imports"]
        module.imports = imports if isinstance(imports, list) else [imports]
        module.best, module.clipping = self._best, self.tools.clipping
        start = snapshot(module.model)
        if self._reached is not None:
            module.carry_on(*self._reached)
        if module.epochs:
            self._train(module, watch)
        if self.tools.leads:
            # Under DDP, only the checkpoint tells this process what the others found.
            checkpoint = stored_checkpoint(self.folder) or {}
            self._kept = _early_stops(checkpoint, module.plan)
            self._kept += self._choose(module, start, checkpoint.get("best", {}))

    def finish(self, model: nn.Module, metrics: dict[str, Any]) -> None:
        """Leave the model and its scores, and give the loggers the hyperparameters."""
        self._write(MODEL, model_bytes(model))
        self._write(METRICS, json.dumps(metrics, indent=2).encode() + b"\n")
        with quiet_lightning():
            for logger in self._loggers if self.tools.leads else ():
                log_hyperparameters(logger, self.config, metrics, self.steps_done)
                logger.finalize("success")

    @contextmanager
    def _leading(self) -> Iterator[None]:
        with claimed(self.folder):
            self._check_free()  # another run may have come and gone since the first check
            if self.resumed:
                self._resume(self.resumed)
            else:
                self._remove_stale()
            remove_partial(self.folder)
            remove_partial((self.folder / CHECKPOINT).parent)
            self._write(CONFIG, config_bytes(self.config))
            self._loggers = self.tools.loggers(self.folder)
            yield

    @contextmanager
    def _following(self) -> Iterator[None]:
        """A further node reads the run's folder to resume. What it writes or prints is dropped."""
        if self.resumed:
            self._resume(self.resumed)
        with TemporaryDirectory() as scratch, redirect_stdout(None):
            self.folder = Path(scratch)
            self._loggers = self.tools.loggers(self.folder)
            yield

    def _resume(self, stored: Mapping[str, Any]) -> None:
        fingerprint = self.config.get("fingerprint")
        if stored.get("fingerprint", fingerprint) != fingerprint:
            raise InputError(
                "The data has changed since this run began, or other data settings were given. "
                "Resume with no experiment= or data=, or start a new run."
            )
        check_unchanged(stored, self.config)
        self._reached = reached(self.folder, stored, self.config)

    def _remove_stale(self) -> None:
        for pattern in (CHECKPOINT, METRICS, EVENTS, *CURVES):
            for stale in list(self.folder.glob(pattern)):
                self._files.remove(stale)
                if pattern in CURVES:
                    with suppress(OSError):  # it holds something else too
                        stale.parent.rmdir()

    def _train(self, module: PhasedModule, watch: str) -> None:
        states = self._reached.checkpoint.get("callbacks", {}) if self._reached else {}
        callbacks = [
            Progress(watch),
            Monitored([self._best.figure, *self.tools.monitors]),
            *self.tools.callbacks,
            Reports(self.folder / CHECKPOINT, self.config, states),
        ]
        with quiet_lightning(), _interruptible(), one_thread():
            self.tools.trainer(
                len(module.epochs),
                [WholeFiles(self._files)],
                logger=self._loggers or False,
                callbacks=callbacks,
                default_root_dir=self.folder,
            ).fit(module)

    def _choose(
        self, module: PhasedModule, start: Mapping[str, Any], kept: Mapping[str, Any]
    ) -> str:
        """Go back to the weights of `init_from` if they validate better, and say which are kept."""
        last = list(module.phases)[-1]
        if (best := kept.get(last)) is None:
            return ""
        if self.config["init_from"] is not None:
            trained = snapshot(module.model)
            module.model.load_state_dict(start)
            figures = {f"val/{name}": value for name, value in module.validated(last).items()}
            # Lightning logs figures in single precision, and a tie goes to the trained weights.
            if float(torch.tensor(self._best.loss(figures))) < best["loss"]:
                return f"Training did not improve {self._best.figure}, so the model is unchanged.\n"
            module.model.load_state_dict(trained)
        step = f"{module.plan.unit.removesuffix('s')} {best['step']:,}"
        return f"The weights are those of {step}, the best by {self._best.figure}.\n"

    def _check_optimizer(self, trial: Optimizer, shares_data: bool) -> None:
        if self.plan.decay and "lr" not in trial.defaults:
            raise InputError("optimizer.decay lowers a learning rate, and this optimizer has none.")
        if self.tools.clipping is not None and self.evolves:
            raise InputError("This optimizer takes no gradients, so there are none to clip.")
        if self.tools.processes > 1 and (self.evolves or not shares_data):
            raise InputError(
                "Several devices or nodes are for training a selector on shops, or a shop's "
                "policy, by gradients, as with optimizer=adam. These settings use one device."
            )
        if self.tools.processes > 1 and isinstance(trial, torch.optim.LBFGS):
            raise InputError("L-BFGS steers by the whole loss, so it uses one device.")
        if self.device.type == "cuda":
            resolve_device(f"cuda:{(self.device.index or 0) + self.tools.devices - 1}")

    def _write(self, name: str, content: bytes) -> None:
        self._files.write(self.folder / name, content)

    def _check_free(self) -> None:
        own = (MODEL, METRICS, CONFIG, CHECKPOINT, EVENTS, *CURVES)
        taken = [file.name for pattern in own for file in self.folder.glob(pattern)]
        if taken and not (self.resumed or self._files.overwrite):
            raise InputError(
                f"{self.folder} already has {taken[0]}. Choose another out=, or add overwrite=true."
            )


def _early_stops(checkpoint: Mapping[str, Any], plan: Plan) -> str:
    return "".join(
        f"Training of {phase} stopped early, after {end['step']:,} of {plan.steps:,} {plan.unit}.\n"
        for phase, end in checkpoint.get("ends", {}).items()
        if end["step"] < plan.steps
    )


def _tried(plan: Plan) -> Optimizer:
    """One of the plan's optimizers, after a step on a toy, which shows that it can train."""
    weights, bias = nn.Parameter(torch.ones(1, 1)), nn.Parameter(torch.ones(1))
    optimizer = plan.optimizer(iter([weights, bias]))
    if not isinstance(optimizer, Optimizer):
        raise InputError("_target_ must name a torch Optimizer.")
    if not isinstance(optimizer, PopulationOptimizer):
        weights.grad, bias.grad = torch.ones_like(weights), torch.ones_like(bias)
        try:
            optimizer.step(lambda: 1.0)
        except RuntimeError as error:
            raise InputError(str(error)) from None
    return optimizer


@contextmanager
def _interruptible() -> Iterator[None]:
    """Lightning exits on Ctrl-C, and with the status of success on SIGTERM. Raise instead."""
    handler = signal.getsignal(signal.SIGINT)
    try:
        yield
    except SystemExit:
        signal.signal(signal.SIGINT, handler)
        raise KeyboardInterrupt from None
