"""What may change when a run is resumed, and where its checkpoint stands."""

import pickle
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import torch

from hybrid_sched.errors import InputError
from hybrid_sched.optim.plan import Plan

_FREE = ("out", "overwrite", "command", "fingerprint")
_FILES = ("data.path", "data.features", "data.costs")
"""These may move, since the fingerprint vouches for what they hold."""

_LENGTHS = ("optimizer.generations", "optimizer.steps")


class Reached(NamedTuple):
    checkpoint: dict[str, Any]
    done: int  # steps, over all stages
    steps: int  # that a stage had


def check_unchanged(old: Mapping[str, Any], new: Mapping[str, Any]) -> None:
    before, after = dict(_flat(old)), dict(_flat(new))
    added = [key for key in after if key.startswith(("model.", "optimizer."))]
    for key in [*before, *added]:
        value, now = before.get(key), after.get(key)
        longer = key in _LENGTHS and isinstance(now, int) and value and now > value
        moved = key in _FILES and value and now and "fingerprint" in before
        if now != value and not (longer or moved or key in _FREE):
            raise InputError(
                f"The run has {key}={value}, not {now}. Resuming may only make it longer. "
                "For other settings, start a new run, perhaps with init_from=."
            )


def reached(path: Path, stored: Mapping[str, Any], config: Mapping[str, Any]) -> Reached | None:
    """None if there is no checkpoint yet. `stored` is the config in the run's folder."""
    if not path.exists():
        return None
    try:
        checkpoint = torch.load(path, map_location="cpu", weights_only=True)
    except (RuntimeError, EOFError, OSError, pickle.UnpicklingError):
        raise InputError(f"{path} is damaged. Delete it to train again from the start.") from None
    made_under = checkpoint.get("config", stored)
    check_unchanged(made_under, config)
    plan = Plan.of(made_under["optimizer"], made_under["reports"])
    if "config" in checkpoint:
        return Reached(checkpoint, checkpoint["global_step"], plan.steps)
    # The first format counts epochs, not steps.
    stage, report = divmod(checkpoint["epoch"], plan.reports)
    return Reached(checkpoint, stage * plan.steps + plan.spans()[report].stop, plan.steps)


def _flat(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
