"""Writing a file so that its name never holds half of it, and nothing is replaced unasked."""

import os
from collections.abc import Collection
from pathlib import Path
from uuid import uuid4

from hybrid_sched.errors import InputError

PathLike = str | os.PathLike[str]
PARTIAL = ".hybrid_sched-*.part"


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


def check_target(
    path: PathLike, suffixes: Collection[str], overwrite: bool, source: PathLike | None
) -> Path:
    """`path`, if such a file may be written there."""
    target = Path(path).expanduser()
    if (
        source
        and target.exists()
        and (read := Path(source).expanduser()).exists()
        and target.samefile(read)
    ):
        raise InputError(f"{target} is the input, which is never replaced. Choose another name.")
    if target.suffix.lower() not in suffixes:
        raise InputError(f"Cannot write {target}: its name must end in {', '.join(suffixes)}.")
    check_writable(target, overwrite)
    if not os.access(target.parent, os.W_OK):
        raise InputError(f"Cannot write {target}: you may not write in that folder.")
    return target


def write_bytes(path: PathLike, content: bytes, overwrite: bool = False) -> None:
    """Write under a temporary name, and rename the file once it is whole and on the disk."""
    final = check_writable(path, overwrite)
    temporary = final.with_name(PARTIAL.replace("*", uuid4().hex))
    try:
        with temporary.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(final)
    except OSError as error:
        raise OSError(f"Cannot write {final}: {error.strerror}.") from error
    finally:
        temporary.unlink(missing_ok=True)


def remove_partial(folder: Path) -> None:
    """Delete what a killed process left half written."""
    for path in folder.glob(PARTIAL):
        path.unlink(missing_ok=True)
