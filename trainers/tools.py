"""Lightning's side of a run, from the `trainer`, `logger` and `callbacks` settings."""

import logging
import os
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from inspect import signature
from pathlib import Path
from typing import Any

import torch
from lightning import Callback, Trainer
from lightning.fabric.plugins.environments.lightning import LightningEnvironment
from lightning.fabric.utilities.exceptions import MisconfigurationException
from lightning.pytorch.callbacks import EarlyStopping, Timer
from lightning.pytorch.loggers import Logger, TensorBoardLogger
from lightning.pytorch.strategies import DDPStrategy

from hybrid_sched.errors import InputError, choice, real_number, whole_number
from hybrid_sched.targets import pop_target

from .clipping import Clipping

PRECISIONS = {"32": "32-true", "64": "64-true", "bf16": "bf16-mixed"}
"""Lightning's short and full names. float16 is left out: it needs a scaled loss, and one Lightning
step here runs many of the optimizer's."""

_OURS = {
    "accelerator": "device=",
    "devices": "devices=",
    "logger": "logger=",
    "callbacks": "callbacks=",
    "default_root_dir": "out=",
    "max_epochs": "optimizer.steps= or optimizer.generations=",
    "max_steps": "optimizer.steps= or optimizer.generations=",
    "val_check_interval": "reports=",
    "check_val_every_n_epoch": "reports=",
    "log_every_n_steps": "reports=",
}
"""Arguments of the Trainer that follow from other settings, and what to use in their place."""

_PASSED_ON = ("num_nodes", "precision", "max_time", "detect_anomaly", "profiler")


@contextmanager
def section(name: str) -> Iterator[None]:
    """Blame a part of the config for whatever rejects its settings."""
    try:
        yield
    except (ValueError, TypeError, ImportError, MisconfigurationException) as error:
        raise InputError(f"In the {name} settings: {error}") from error


class EventsLogger(TensorBoardLogger):
    """TensorBoard's events, straight in the run folder."""

    def __init__(self, save_dir: str) -> None:
        super().__init__(save_dir, name="", version="", default_hp_metric=False)

    def save(self) -> None:
        """Lightning would also write the settings, which the folder has, to a file of its own."""


class Tools:
    """Creating it checks the settings, and writes no file.

    Attributes:
        processes: How many train together, over all the nodes.
        monitors: The figures that early stopping watches.
        leads: Whether this is the first node, which alone writes the run's files.
    """

    def __init__(self, config: Mapping[str, Any], device: torch.device) -> None:
        self.device, self._config = device, config
        self.devices = whole_number("devices", config.get("devices", 1), most=64)
        with section("trainer"):
            given = {key: value for key, value in config["trainer"].items() if value is not None}
            self.clipping = _clipping(given)
            self._arguments = _checked(given)
            timers = _timers(self._arguments.pop("max_time", None))
        self.nodes = self._arguments.get("num_nodes", 1)
        self.processes = self.devices * self.nodes
        self.leads = self.nodes == 1 or _node_rank(self.nodes) == 0
        self.callbacks: list[Callback] = _built("callbacks", config, Callback) + timers
        self.monitors = [c.monitor for c in self.callbacks if isinstance(c, EarlyStopping)]
        self.loggers(Path(config["out"]))
        with section("trainer"), quiet_lightning():
            alone: dict[str, Any] = self._arguments | {"num_nodes": 1}
            Trainer(accelerator="cpu", logger=False, **alone)

    def loggers(self, folder: Path) -> list[Logger]:
        """New ones. Each writes in that `folder`, unless it was given a `save_dir`."""
        return _built("logger", self._config, Logger, save_dir=str(folder))

    def trainer(self, epochs: int, plugins: list[Any], **parts: Any) -> Trainer:
        """A Trainer for so many `epochs`. `parts` are further arguments of Lightning's."""
        first, cuda = self.device.index or 0, self.device.type == "cuda"
        together = DDPStrategy(start_method="spawn", find_unused_parameters=True)
        return Trainer(
            accelerator=self.device.type,
            devices=list(range(first, first + self.devices)) if cuda else self.devices,
            strategy=together if self.processes > 1 else "auto",
            plugins=[*plugins, LightningEnvironment()],  # each of a Slurm sweep's jobs is one run
            max_epochs=epochs,
            enable_progress_bar=False,
            enable_model_summary=False,
            use_distributed_sampler=False,
            log_every_n_steps=1,
            num_sanity_val_steps=0,
            reload_dataloaders_every_n_epochs=1,
            **parts,
            **self._arguments,
        )


def _clipping(arguments: dict[str, Any]) -> Clipping | None:
    """It is taken out of the `arguments`, since Lightning clips only where it runs the steps."""
    by = choice("clipping", arguments.pop("gradient_clip_algorithm", "norm"), ("norm", "value"))
    limit = real_number("gradient_clip_val", arguments.pop("gradient_clip_val", 0))
    return Clipping(limit, by) if limit else None


def _timers(max_time: Any) -> list[Callback]:
    """Lightning's own would stop between two reports, where no checkpoint can be made."""
    if max_time is None:
        return []
    timer = Timer(max_time, interval="epoch")
    if (timer.time_remaining() or 0) <= 0:
        raise InputError("max_time must be more than 0, as in '00:01:30:00'.")
    return [timer]


def _checked(arguments: dict[str, Any]) -> dict[str, Any]:
    for name in arguments:
        if name in _OURS:
            raise InputError(f"{name} follows from other settings. Use {_OURS[name]}.")
        choice("setting", name, _PASSED_ON)
    whole_number("num_nodes", arguments.get("num_nodes", 1), most=1024)
    precision = str(arguments.get("precision", 32))
    full_name = choice("precision", PRECISIONS.get(precision, precision), PRECISIONS.values())
    return arguments | {"precision": full_name}


def _node_rank(nodes: int) -> int:
    """Without these variables, each node would wait for ever for the others."""
    for name in ("MASTER_ADDR", "MASTER_PORT", "NODE_RANK"):
        if name not in os.environ:
            raise InputError(
                f"trainer.num_nodes={nodes} needs {name} in the environment. Run the same command "
                "on each node, with MASTER_ADDR, MASTER_PORT and its own NODE_RANK, from 0."
            )
    with section("trainer"):
        return whole_number("NODE_RANK", int(os.environ["NODE_RANK"]), least=0, most=nodes - 1)


def _built(group: str, config: Mapping[str, Any], kind: type, **defaults: Any) -> list[Any]:
    """An object for each entry of the `group`. It gets those `defaults` that it takes and lacks."""
    parts = []
    for name, entry in (config.get(group) or {}).items():
        if entry is None:
            continue
        with section(f"{group}.{name}"):
            if not isinstance(entry, Mapping):
                raise InputError(f"each entry needs a name, as in +{group}.mine._target_=CLASS.")
            settings = dict(entry)
            create = pop_target(settings)
            taken = {k: v for k, v in defaults.items() if k in signature(create).parameters}
            parts.append(create(**taken | settings))
            if not isinstance(parts[-1], kind):
                raise InputError(f"_target_ must name a Lightning {kind.__name__}.")
    return parts


@contextmanager
def quiet_lightning() -> Iterator[None]:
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
