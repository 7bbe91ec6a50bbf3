"""The container for stored models and datasets: safetensors with a versioned JSON header."""

import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from hybrid_sched.errors import InputError
from hybrid_sched.io.files import PathLike

_KEY = "hybrid_sched"


def pack_tensors(
    kind: str, version: int, tensors: Mapping[str, Tensor], header: Mapping[str, Any]
) -> bytes:
    plain = {name: value.detach().cpu().contiguous().clone() for name, value in tensors.items()}
    try:
        fields = json.loads(json.dumps({"kind": kind, "version": version, **header}))
    except TypeError as error:
        raise InputError(f"A {kind}'s settings must be plain values: {error}.") from None
    fields["checksum"] = _checksum(plain, fields)
    return save(plain, {_KEY: json.dumps(fields)})


def read_tensors(
    path: PathLike, kind: str, version: int
) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """The tensors and header of a file of that kind, in a format no newer than `version`."""
    file = Path(path).expanduser()
    if not file.is_file():
        raise InputError(f"There is no {kind} file at {file}.")
    try:
        with safe_open(file, framework="pt") as stored:
            header = json.loads((stored.metadata() or {}).get(_KEY, "{}"))
            if not isinstance(header, dict) or header.get("kind") != kind:
                raise InputError(f"{file} is a safetensors file, but not a hybrid_sched {kind}.")
            if header["version"] > version:
                raise InputError(
                    f"{file} has format version {header['version']}, and this release reads up "
                    f"to {version}. Upgrade hybrid_sched."
                )
            tensors = {name: stored.get_tensor(name).clone() for name in stored.offset_keys()}
        intact = header.pop("checksum") == _checksum(tensors, header)
    except (SafetensorError, json.JSONDecodeError, KeyError, TypeError) as error:
        raise InputError(f"{file} is damaged, or is not a hybrid_sched {kind} ({error}).") from None
    if not intact:
        raise InputError(f"{file} is damaged: its checksum does not match.")
    return tensors, header


def _checksum(tensors: Mapping[str, Tensor], header: Mapping[str, Any]) -> int:
    """CRC-32 of the header, then of each tensor's bytes in order of name."""
    checksum = zlib.crc32(json.dumps(header).encode())
    for name in sorted(tensors):
        checksum = zlib.crc32(tensors[name].reshape(-1).view(torch.uint8).numpy().data, checksum)
    return checksum
