"""What may change when a run is resumed, and where its checkpoint stands."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from hybrid_sched.errors import InputError
from hybrid_sched.optim.plan import Plan

from .folder import flattened, stored_checkpoint

_FREE = ("out", "overwrite", "command", "fingerprint", "imports")
_FREE_SECTIONS = ("logger.", "callbacks.", "trainer.max_time", "trainer.profiler")
_FILES = ("data.path", "data.features", "data.costs", "data.groups", "data.feature_costs")
"""These may move, since the fingerprint vouches for what they hold."""

_LENGTHS = ("optimizer.generations", "optimizer.steps")


class Reached(NamedTuple):
    checkpoint: dict[str, Any]
    done: int  # steps, over all phases
    steps: int  # that a phase had
    stops_stand: bool = True  # whether a phase that was stopped early stays ended


def check_unchanged(old: Mapping[str, Any], new: Mapping[str, Any]) -> None:
    before, after = dict(flattened(old)), dict(flattened(new))
    added = [key for key in after if key.startswith(("model.", "optimizer.", "algorithm."))]
    for key in [*before, *added]:
        value, now = before.get(key), after.get(key)
        longer = key in _LENGTHS and isinstance(now, int) and value and now > value
        moved = key in _FILES and value and now and "fingerprint" in before
        free = key in _FREE or key.startswith(_FREE_SECTIONS)
        if now != value and not (longer or moved or free):
            raise InputError(
                f"The run has {key}={value}, not {now}. Resuming may only make it longer. "
                "For other settings, start a new run, perhaps with init_from=."
            )


def reached(folder: Path, stored: Mapping[str, Any], config: Mapping[str, Any]) -> Reached | None:
    """None if there is no checkpoint yet. `stored` is the config in the run's folder."""
    if (checkpoint := stored_checkpoint(folder)) is None:
        return None
    made_under = checkpoint.get("config", stored)
    check_unchanged(made_under, config)
    # Only the lengths are the checkpoint's. It has no say in what is imported.
    optimizer = made_under["optimizer"] | {"_target_": config["optimizer"]["_target_"]}
    plan = Plan.of(optimizer, made_under["reports"])
    if "config" in checkpoint:
        timed = made_under.get("trainer", {}).get("max_time") is not None
        stops_stand = made_under.get("callbacks", {}) == config["callbacks"] and not timed
        return Reached(checkpoint, checkpoint["global_step"], plan.steps, stops_stand)
    # The first format counts epochs, not steps.
    phase, report = divmod(checkpoint["epoch"], plan.reports)
    return Reached(checkpoint, phase * plan.steps + plan.spans()[report].stop, plan.steps)
