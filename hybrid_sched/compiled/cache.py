"""The cache of compiled kernels. It may save time, but never changes or prevents an answer.

Numba's own cache notices changes only to a kernel's file, though helpers and constants from other
files are compiled into it. It also fails when its folder cannot be written or a file is damaged.
This one builds on Numba's private classes, which is why the package sets an upper bound on Numba.
"""

import pickle
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache
from numba.core.serialize import dumps

_ROOT = Path(__file__).parents[2]
_OWN_IMPORT = re.compile(r"^from (hybrid_sched[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def cache_for(function: Callable[..., Any]) -> Any:
    """The cache for one kernel, or one that keeps nothing if no folder can be written."""
    try:
        return _KernelCache(function)
    except RuntimeError, OSError:
        return NullCache()


class _KernelCache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = _source_digest(Path(function.__code__.co_filename))
        self._cache_file = _CheckedFiles(self.cache_path, vars(self)["_impl"].filename_base, stamp)


class _CheckedFiles(IndexDataCacheFile):
    """A file that is damaged, stale or cannot be written counts as one that is not there."""

    _source_stamp: bytes

    def save(self, key: Any, data: Any) -> None:
        with suppress(OSError):
            super().save(key, data)

    def _load_index(self) -> Any:
        try:
            return super()._load_index()
        except Exception:  # unpickling damaged bytes can raise nearly anything
            return {}

    def _save_data(self, name: str, data: Any) -> None:
        code = dumps(data)
        super()._save_data(name, (self._seal(code), code))

    def _load_data(self, name: str) -> Any:
        try:
            seal, code = super()._load_data(name)
            return pickle.loads(code) if seal == self._seal(code) else None
        except Exception:
            return None

    def _seal(self, code: bytes) -> bytes:
        """It covers the source too: a full disk can leave a new index beside old code."""
        return sha256(self._source_stamp + code).digest()


@cache
def _source_digest(file: Path) -> bytes:
    """Of a file, and of all the package's files that it imports, directly or not."""
    found, unread = {file}, [file]
    while unread:
        new = _imported_by(unread.pop()) - found
        found |= new
        unread += new
    return sha256(b"".join(map(_source, sorted(found)))).digest()


@cache
def _imported_by(file: Path) -> set[Path]:
    candidates = []
    for module, names in _OWN_IMPORT.findall(_source(file).decode()):
        path = _ROOT.joinpath(*module.split("."))
        candidates.append(path.with_suffix(".py"))
        candidates += [path / f"{name}.py" for name in re.findall(r"\w+", names)]
    return {candidate for candidate in candidates if candidate.is_file()}


@cache
def _source(file: Path) -> bytes:
    return file.read_bytes()
