"""A run folder's settings and checkpoint: written with checksums, and checked when read."""

import zlib
from collections.abc import Iterator, Mapping
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import torch
from omegaconf import OmegaConf

from hybrid_sched.errors import InputError

METRICS, CONFIG = "metrics.json", "config.yaml"
CHECKPOINT, EVENTS = "checkpoints/last.ckpt", "events.out.tfevents.*"
CURVES = ("csv/version_*/metrics.csv", "csv/version_*/hparams.yaml")

_SEAL = b"# checksum "
"""It begins the first line, which a cut spares. Folders in the first two layouts have none."""

_SECTIONS = ("data", "model", "optimizer")
_NEEDED = ("task", "name", "seed", "device", "init_from", "imports", "command", "reports")


def config_bytes(config: Mapping[str, Any]) -> bytes:
    """The settings as YAML, below a line with their checksum."""
    body = OmegaConf.to_yaml(dict(config)).encode()
    return _seal_line(body) + b"\n" + body


def stored_config(folder: Path) -> dict[str, Any]:
    """A run's settings, in today's layout. It runs no code."""
    return _upgraded(_as_stored(folder))


def _upgraded(config: dict[str, Any]) -> dict[str, Any]:
    """The first two layouts lack some settings. These are the values that such runs go by."""
    if "trainer" in config:
        return config
    events = {"tensorboard": {"_target_": "hybrid_sched.trainers.tools.EventsLogger"}}
    config = config | {"keep_best": None, "callbacks": {}, "logger": events, "trainer": {}}
    if str(config["data"].get("_target_")).endswith("read_scenario"):
        config["data"] = config["data"] | {"steps": "all"}
    return config


def _as_stored(folder: Path) -> dict[str, Any]:
    """The checkpoint's copy, if the settings' own file is gone."""
    path = folder / CONFIG
    if not path.is_file():
        if copy := _copy_in_checkpoint(folder):
            return copy
        raise InputError(f"{folder} is not a run folder: it has no {CONFIG}.")
    content = path.read_bytes().replace(b"\r\n", b"\n")  # as Git may check it out on Windows
    config, (first_line, _, body) = _parsed(content), content.partition(b"\n")
    intact = first_line == _seal_line(body) or not first_line.startswith(_SEAL)
    if intact and _complete(config):
        return config
    remedy = "Train again from the start."
    if copy := _copy_in_checkpoint(folder):
        kept, found = dict(flattened(copy)), dict(flattened(config))
        changes = [f"{key}={kept[key]}" for key in found if kept.get(key, found[key]) != found[key]]
        remedy = "Delete it to use the checkpoint's copy" + "".join(
            f", which has {change}" for change in changes[:1]
        )
        remedy += ", and give any changes on the command line."
    raise InputError(f"{path} is damaged, or was edited. {remedy}")


def stored_checkpoint(folder: Path) -> dict[str, Any] | None:
    """None if there is none yet. It holds tensors and plain values only, so it runs no code."""
    path = folder / CHECKPOINT
    if not path.exists():
        return None
    content = path.read_bytes()
    try:
        checkpoint: dict[str, Any] = torch.load(_verified(content), "cpu", weights_only=True)
        whole = {"epoch", "global_step", "state_dict", "optimizer_states"} <= checkpoint.keys()
    except Exception:  # damaged bytes can make the zip reader or the unpickler raise anything
        whole = False
    if not whole:
        raise InputError(f"{path} is damaged. Delete it to train again from the start.")
    return checkpoint


def flattened(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each setting under its dotted name."""
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _verified(archive: bytes) -> BytesIO:
    """torch writes a CRC-32 for each part of its zip files, but does not check them. Python does.

    torch gets a new archive of the checked parts, since it might read damaged headers otherwise.
    """
    copy = BytesIO()
    with ZipFile(BytesIO(archive)) as stored, ZipFile(copy, "w") as checked:
        for part in stored.infolist():
            checked.writestr(part.filename, stored.read(part))
    copy.seek(0)
    return copy


def _seal_line(body: bytes) -> bytes:
    return _SEAL + b"%08x" % zlib.crc32(body)


def _parsed(content: bytes) -> dict[str, Any]:
    """Empty if it is no table of settings. `${...}` stays text."""
    try:
        config: Any = OmegaConf.to_container(OmegaConf.create(content.decode()))
    except Exception:  # the YAML parser and OmegaConf share no kind of error
        return {}
    return config if isinstance(config, dict) else {}


def _complete(config: Any) -> bool:
    return (
        isinstance(config, dict)
        and all(key in config for key in _NEEDED)
        and all(isinstance(config.get(section), dict) for section in _SECTIONS)
    )


def _copy_in_checkpoint(folder: Path) -> dict[str, Any]:
    """Empty if there is none, as in the first layout."""
    copy = (stored_checkpoint(folder) or {}).get("config", {})
    return dict(copy) if _complete(copy) else {}
