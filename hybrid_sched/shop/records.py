"""Shops as plain JSON values: the arguments of `Shop` and `Stage`, by name.

JSON has no infinity and no `nan`, so they are written as "inf" and null.
"""

import math
from dataclasses import fields
from typing import Any

import numpy as np

from hybrid_sched.errors import InputError, choice, whole_number
from hybrid_sched.shop.model import Shop
from hybrid_sched.shop.stage import Stage

FORMAT_VERSION = 1

_NUMBERS = ("times", "due", "down")
"""The arguments that may hold "inf"."""


def as_record(shop: Shop) -> dict[str, Any]:
    """What `from_record` makes the same shop from. What has its default is left out."""
    stages = []
    for stage in shop.stages:
        arguments = _arguments(stage)
        if isinstance(stage.machines, range):
            arguments["machines"] = len(stage.machines)
        if stage.down is not None and len(set(map(id, stage.down))) == 1:
            arguments["down"] = stage.down[0]
        stages.append({name: _plain(value) for name, value in arguments.items()})
    for names in (shop.jobs, *(stage.machines for stage in shop.stages)):
        _check_names(names)
    rest = {name: _plain(value) for name, value in _arguments(shop).items() if name != "stages"}
    return {"version": FORMAT_VERSION, "stages": stages} | rest


def from_record(record: Any) -> Shop:
    """The shop in a record. One with `stage1` and `stage2` is a two-stage flow shop."""
    if not isinstance(record, dict):
        raise InputError("it must be a JSON object.")
    if "stage1" in record:
        stages = Stage(record["stage1"]), Stage(record["stage2"], record["machines"])
        return Shop(stages, _numbers(record["due"]), weight=record.get("weight"))
    arguments = dict(record)
    if whole_number("version", arguments.pop("version", FORMAT_VERSION)) > FORMAT_VERSION:
        raise InputError("it has a newer format. Upgrade hybrid_sched.")
    arguments["stages"] = [_build(Stage, stage) for stage in record["stages"]]
    shop: Shop = _build(Shop, arguments)
    return shop


def _arguments(part: Shop | Stage) -> dict[str, Any]:
    values = {each.name: getattr(part, each.name) for each in fields(part) if each.init}
    return {
        name: value
        for name, value in values.items()
        if not (value is None or value is True or isinstance(value, range))
        and not (isinstance(value, tuple) and not value)
    }


def _build(kind: Any, arguments: dict[str, Any]) -> Any:
    for name in arguments:
        choice("key", name, [each.name for each in fields(kind) if each.init])
    return kind(**{k: _numbers(v) if k in _NUMBERS else v for k, v in arguments.items()})


def _check_names(names: Any) -> None:
    for name in () if isinstance(names, range) else names:
        if not isinstance(name, str | int | float | np.integer) or name != name:
            raise InputError(f"To be saved, a name must be text or a number, not {name!r}.")


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if not isinstance(value, float):
        return value
    if math.isfinite(value):
        return int(value) if value.is_integer() else value
    return None if math.isnan(value) else str(value)


def _numbers(value: Any) -> Any:
    if isinstance(value, list):
        return [_numbers(each) for each in value]
    if isinstance(value, dict):
        return {name: _numbers(each) for name, each in value.items()}
    return float(value) if value in ("inf", "-inf") else value
