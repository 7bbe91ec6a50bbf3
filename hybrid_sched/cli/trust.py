"""A run folder may come from anyone, so it may name only our own code and torch's optimizers."""

import re
import shlex
from collections.abc import Collection, Mapping
from importlib.resources import files
from typing import Any

import yaml

from hybrid_sched.errors import InputError

_TORCH_OPTIMIZER = re.compile(r"torch\.optim\.[A-Z][A-Za-z]*")

_GROUPS = {
    "task": "experiment",
    "data._target_": "data",
    "optimizer._target_": "optimizer",
    "algorithm._target_": "algorithm",
}
"""The settings that name code, and the folder of configs in which we set each."""


def check_code_is_named(settings: Mapping[str, Any], typed: Collection[str]) -> None:
    """Refuse settings that name other code, unless their keys were `typed` on the command line."""
    foreign = {}
    for key, group in _GROUPS.items():
        section, _, name = key.rpartition(".")
        if section and not isinstance(settings.get(section), Mapping):
            continue  # only a policy's run has an algorithm
        target = str((settings[section] if section else settings).get(name))
        from_torch = group == "optimizer" and _TORCH_OPTIMIZER.fullmatch(target)
        if not (from_torch or target in _shipped(group, name)):
            foreign[key] = target
    foreign |= _foreign_tools(settings)
    if modules := settings["imports"]:
        listed = modules if isinstance(modules, list) else [modules]
        foreign["imports"] = f"[{','.join(map(str, listed))}]"
    words = [shlex.quote(f"{key}={value}") for key, value in foreign.items() if key not in typed]
    if words:
        shown = " ".join(word if word.isprintable() else repr(word) for word in words)
        raise InputError(
            f"This run names code that is not hybrid_sched's. If you trust it, add: {shown}"
        )


def _foreign_tools(settings: Mapping[str, Any]) -> dict[str, str]:
    """A logger must be just as we ship it, since its arguments say where it writes."""
    foreign = {}
    for group in ("logger", "callbacks"):
        configs = (files("hybrid_sched.conf") / group).iterdir()
        ours = [e for c in configs for e in yaml.safe_load(c.read_bytes()).values()]
        for name, entry in (settings.get(group) or {}).items():
            target = str(entry.get("_target_")) if isinstance(entry, Mapping) else None
            harmless = group == "callbacks" and target in _shipped(group, "_target_")
            if target is not None and not (harmless or entry in ours):
                foreign[f"{group}.{name}._target_"] = target
    return foreign


def _shipped(group: str, key: str) -> list[str]:
    """The values that the package's own configs give to a key."""
    folder = files("hybrid_sched.conf")
    configs = [folder / "train.yaml", *(folder / group).iterdir()]
    configs += (folder / "experiment").iterdir() if group == "data" else []
    text = "\n".join(config.read_text(encoding="utf-8") for config in configs if config.is_file())
    return re.findall(rf"^ *{key}: (\S+)", text, re.MULTILINE)
