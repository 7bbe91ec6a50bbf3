"""One training run: the settings that every task shares, its Trainer and its folder."""

import json
import logging
import reprlib
import signal
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from lightning import Trainer
from lightning.fabric.plugins.environments.lightning import LightningEnvironment
from lightning.pytorch.loggers import TensorBoardLogger
from lightning.pytorch.strategies import DDPStrategy
from torch import nn
from torch.optim import Optimizer

from hybrid_sched.compute import one_thread, repeatable, resolve_device
from hybrid_sched.errors import InputError, seed_number, whole_number
from hybrid_sched.io.files import OwnFiles, claimed, remove_partial
from hybrid_sched.optim import PopulationOptimizer
from hybrid_sched.optim.plan import Plan
from hybrid_sched.targets import pop_target
from hybrid_sched.zoo.catalogue import create_model, find_model
from hybrid_sched.zoo.registry import describe
from hybrid_sched.zoo.storage import RUN_MODEL as MODEL
from hybrid_sched.zoo.storage import model_bytes

from .callbacks import Checkpoint, Progress, WholeFiles
from .folder import CHECKPOINT, CONFIG, EVENTS, METRICS, config_bytes
from .phased import PhasedModule
from .resume import check_unchanged, reached


@contextmanager
def section(name: str) -> Iterator[None]:
    """Blame a part of the config for whatever rejects its settings."""
    try:
        yield
    except (ValueError, TypeError) as error:
        raise InputError(f"In the {name} settings: {error}") from error


class _EventsOnly(TensorBoardLogger):
    def save(self) -> None:
        """Lightning would also write the settings, which `CONFIG` has, to a file of its own."""


class Run:
    """Creating one checks the settings and writes no file.

    Args:
        resumed: The settings in the run's folder, if it is to go on.
        shares_data: Whether the task can share its data among several devices.
    """

    def __init__(
        self,
        config: Mapping[str, Any],
        resumed: Mapping[str, Any] | None,
        shares_data: bool = False,
    ) -> None:
        self.config, self.resumed, self.steps_done = dict(config), resumed, 0
        self.device = resolve_device(config["device"])
        self.seed = seed_number("seed", config["seed"])
        reports = whole_number("reports", config["reports"])
        with section("optimizer"):
            self.plan = Plan.of(config["optimizer"], reports)
            trial = _tried(self.plan)
        self.evolves = isinstance(trial, PopulationOptimizer)
        if self.plan.decay and "lr" not in trial.defaults:
            raise InputError("optimizer.decay lowers a learning rate, and this optimizer has none.")
        self.devices = whole_number("devices", config.get("devices", 1), most=64)
        if self.devices > 1 and (self.evolves or not shares_data):
            raise InputError(
                f"devices={self.devices} is for training a selector on shops, or a shop's policy, "
                "by gradients, as with optimizer=adam. These settings use one device."
            )
        if self.devices > 1 and isinstance(trial, torch.optim.LBFGS):
            raise InputError("L-BFGS steers by the whole loss, so it uses one device.")
        if self.device.type == "cuda":
            resolve_device(f"cuda:{(self.device.index or 0) + self.devices - 1}")
        self.folder = Path(config["out"])
        if self.folder.exists() and not self.folder.is_dir():
            raise InputError(f"out={self.folder} is a file. Give a folder.")
        self._files = OwnFiles(overwrite=not resumed and config["overwrite"])
        self._check_free()
        self.logger = _EventsOnly(self.folder, name="", version="", default_hp_metric=False)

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
        self._reached = None
        if fingerprint is not None:
            self.config["fingerprint"] = fingerprint
        with claimed(self.folder):
            self._check_free()  # another run may have come and gone since the first check
            if self.resumed:
                if self.resumed.get("fingerprint", fingerprint) != fingerprint:
                    raise InputError("The data has changed since this run began. Start a new run.")
                check_unchanged(self.resumed, self.config)
                self._reached = reached(self.folder, self.resumed, self.config)
            else:
                for pattern in (CHECKPOINT, METRICS, EVENTS):
                    for stale in self.folder.glob(pattern):
                        self._files.remove(stale)
            remove_partial(self.folder)
            remove_partial((self.folder / CHECKPOINT).parent)
            self._write(CONFIG, config_bytes(self.config))
            with repeatable(self.device):
                yield

    def fit(self, module: PhasedModule, watch: str) -> None:
        """Train, with the figure named `watch` beside the progress bar."""
        module.seed, self.steps_done = self.seed, len(module.phases) * module.plan.steps
        imports = self.config["imports"]
        module.imports = imports if isinstance(imports, list) else [imports]
        if self._reached is not None:
            module.carry_on(*self._reached)
        if not module.epochs:
            return
        first, cuda = self.device.index or 0, self.device.type == "cuda"
        together = DDPStrategy(start_method="spawn", find_unused_parameters=True)
        with _quiet_lightning(), _interruptible(), one_thread():
            trainer = Trainer(
                accelerator=self.device.type,
                devices=list(range(first, first + self.devices)) if cuda else self.devices,
                strategy=together if self.devices > 1 else "auto",
                max_epochs=len(module.epochs),
                logger=self.logger,
                callbacks=[Progress(watch), Checkpoint(self.folder / CHECKPOINT, self.config)],
                plugins=[
                    WholeFiles(self._files),
                    LightningEnvironment(),  # a Slurm job is one run, too
                ],
                enable_checkpointing=False,
                enable_progress_bar=False,
                enable_model_summary=False,
                use_distributed_sampler=False,
                log_every_n_steps=1,
                num_sanity_val_steps=0,
                reload_dataloaders_every_n_epochs=1,
            )
            trainer.fit(module)

    def finish(self, model: nn.Module, metrics: dict[str, Any]) -> None:
        """Leave the model and its scores, and give TensorBoard the hyperparameters."""
        self._write(MODEL, model_bytes(model))
        self._write(METRICS, json.dumps(metrics, indent=2).encode() + b"\n")
        settings = {"name": self.config["name"], "seed": self.seed} | {
            f"{group}/{key}": value
            for group in ("model", "optimizer", "data", "algorithm")
            for key, value in self.config.get(group, {}).items()
            if isinstance(value, int | float | str) and key != "_target_"
        }
        scores = {
            name: value for name, value in sorted(metrics.items()) if isinstance(value, float)
        }
        self.logger.log_hyperparams(settings, scores, step=self.steps_done)
        self.logger.finalize("success")

    def _write(self, name: str, content: bytes) -> None:
        self._files.write(self.folder / name, content)

    def _check_free(self) -> None:
        own = (MODEL, METRICS, CONFIG, CHECKPOINT, EVENTS)
        taken = [file.name for pattern in own for file in self.folder.glob(pattern)]
        if taken and not (self.resumed or self._files.overwrite):
            raise InputError(
                f"{self.folder} already has {taken[0]}. Choose another out=, or add overwrite=true."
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


@contextmanager
def _quiet_lightning() -> Iterator[None]:
    """Hide Lightning's hardware notes and tips, which do not apply to one whole batch."""
    logger = logging.getLogger("lightning.pytorch")
    level = logger.level
    logger.setLevel(logging.WARNING)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="lightning")
            yield
    finally:
        logger.setLevel(level)
