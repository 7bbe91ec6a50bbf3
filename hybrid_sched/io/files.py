"""Writing a file so that its name never holds half of it, and nothing is replaced unasked."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from hybrid_sched.errors import InputError

PathLike = str | os.PathLike[str]


def check_writable(path: PathLike, overwrite: bool = False) -> Path:
    """`path`, if a file may be written there."""
    final = Path(path).expanduser()
    if not final.parent.is_dir():
        raise InputError(f"Cannot write {final}: the folder {final.parent} does not exist.")
    if final.is_dir():
        raise InputError(f"Cannot write {final}: it is a folder. Give a file name.")
    if final.exists() and not overwrite:
        raise InputError(f"{final} exists. Choose another name, or set overwrite=true.")
    return final


@contextmanager
def writing(path: PathLike, overwrite: bool = False) -> Iterator[Path]:
    """Yield a temporary path beside `path`, and rename it once the block has filled it."""
    final = check_writable(path, overwrite)
    temporary = final.with_name(f".{uuid4().hex}{final.suffix}.part")
    try:
        yield temporary
        temporary.replace(final)
    finally:
        temporary.unlink(missing_ok=True)


def write_bytes(path: PathLike, content: bytes, overwrite: bool = False) -> None:
    with writing(path, overwrite) as temporary:
        temporary.write_bytes(content)
