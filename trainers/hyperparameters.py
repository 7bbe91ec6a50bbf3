"""A run's settings and final scores, in the form that loggers take."""

from collections.abc import Mapping
from typing import Any

from lightning.pytorch.loggers import Logger, TensorBoardLogger

from .folder import flattened

_SECTIONS = ("model", "optimizer", "data", "algorithm", "trainer", "callbacks")
_TOP = ("name", "seed", "init_from", "keep_best", "devices", "batch_jobs")


def log_hyperparameters(
    logger: Logger, config: Mapping[str, Any], metrics: Mapping[str, Any], step: int
) -> None:
    """Give a logger the settings, and those `metrics` that are scores."""
    scores = {name: value for name, value in sorted(metrics.items()) if isinstance(value, float)}
    if isinstance(logger, TensorBoardLogger):  # its table takes both in one call
        logger.log_hyperparams(hyperparameters(config), scores, step=step)
    else:
        logger.log_hyperparams(hyperparameters(config))
        logger.log_metrics({f"final/{name}": value for name, value in scores.items()}, step)


def hyperparameters(config: Mapping[str, Any]) -> dict[str, Any]:
    """Named as in `optimizer/lr`. A class becomes its section's `name`, and a list becomes text."""
    chosen = {name: config[name] for name in (*_TOP, *_SECTIONS) if name in config}
    settings = {}
    for key, value in flattened(chosen):
        if key.endswith("._target_"):
            key, value = key.replace("._target_", ".name"), value.rpartition(".")[2]
        settings[key.replace(".", "/")] = value if isinstance(value, int | float) else str(value)
    return settings
