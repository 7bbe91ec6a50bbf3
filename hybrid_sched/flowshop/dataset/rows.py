"""Reading single shops from a shard's file, without the rest of it."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from torch import Tensor

from hybrid_sched.arrays import Integers
from hybrid_sched.errors import InputError
from hybrid_sched.flowshop.dataset.batches import LabelledShop
from hybrid_sched.flowshop.dataset.shards import as_shops, times_name
from hybrid_sched.flowshop.names import HEURISTICS

_LENGTH_BYTES = 8
"""A safetensors file begins with the length of its JSON header, after which come the tensors."""


Row = tuple[np.ndarray, int, bytes]
"""A shop's times [3, jobs], its machines, and its labels as they are stored."""


class ShardRows:
    """Where each shop lies in a shard whose `tensors` have just been read and checked.

    It holds no open file, so it can be pickled for a DataLoader's workers. Plain reads are used,
    since a mapped file would count towards the memory of each of them.

    Args:
        shared: Arrays by content. The full shards of a generated dataset all have the same sizes
            and machines, and through this they hold one copy between them.
    """

    def __init__(
        self, path: Path, tensors: Mapping[str, Tensor], shared: dict[bytes, Integers]
    ) -> None:
        self.path, name = path.absolute(), times_name(tensors)
        with path.open("rb") as file:
            length = int.from_bytes(file.read(_LENGTH_BYTES), "little")
            header = json.loads(file.read(length))
            self._version = _version(file.fileno())
        self._times_at, self._tardy_at = (
            _LENGTH_BYTES + length + header[each]["data_offsets"][0] for each in (name, "tardy")
        )
        self._type, self._jobs = tensors[name].numpy().dtype, tensors[name].shape[1]
        sizes = tensors["jobs"].long().numpy()
        index = np.stack([sizes.cumsum() - sizes, sizes, tensors["machines"].long().numpy()])
        self._index = shared.setdefault(index.tobytes(), index)

    def read(self, places: Sequence[int]) -> list[Row]:
        """The shops at those `places` in the shard."""
        firsts, sizes, machines = self._index[:, places].tolist()
        width, label_bytes = self._type.itemsize, len(HEURISTICS) * np.int16().itemsize
        with self.path.open("rb", buffering=0) as file:
            if _version(file.fileno()) != self._version:
                raise InputError(f"{self.path} has changed. Load the dataset again.")

            def part(start: int, count: int) -> bytes:
                file.seek(start)
                return file.read(count)

            times = [
                b"".join(
                    part(self._times_at + (column * self._jobs + first) * width, size * width)
                    for column in range(3)
                )
                for first, size in zip(firsts, sizes, strict=True)
            ]
            tardy = [part(self._tardy_at + place * label_bytes, label_bytes) for place in places]
        tables = [np.frombuffer(each, self._type).reshape(3, -1) for each in times]
        return list(zip(tables, machines, tardy, strict=True))


def labelled(rows: Sequence[Row]) -> list[LabelledShop]:
    """The shops in those `rows`, which may come from many shards."""
    tables, machines, tardy = zip(*rows, strict=True)
    sizes = np.array([table.shape[1] for table in tables])
    labels = np.frombuffer(b"".join(tardy), np.int16).reshape(len(rows), -1)
    return as_shops(np.concatenate(tables, axis=1), sizes, np.array(machines), labels)


def _version(descriptor: int) -> tuple[int, int]:
    status = os.fstat(descriptor)
    return status.st_size, status.st_mtime_ns
