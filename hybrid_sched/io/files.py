"""Writing a file so that its name never holds half of it, and nothing is replaced unasked."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from hybrid_sched.errors import InputError

PathLike = str | os.PathLike[str]
PARTIAL, LOCK = ".hybrid_sched-*.part", ".hybrid_sched.lock"
_OWNER_ONLY, _ANYONE, _PERMISSIONS = 0o600, 0o666, 0o777


def check_writable(path: PathLike, overwrite: bool = False) -> Path:
    """The file that `path` names, through any symbolic links, if it may be written."""
    named = Path(path).expanduser()
    final = Path(os.path.realpath(named)) if named.is_symlink() else named
    if not final.parent.is_dir():
        raise InputError(f"Cannot write {named}: the folder {final.parent} does not exist.")
    if named.is_dir():
        raise InputError(f"Cannot write {named}: it is a folder. Give a file name.")
    if final.is_symlink() or (named.exists() and not named.is_file()):
        raise InputError(f"Cannot write {named}: it is not an ordinary file.")
    if final.exists() and not overwrite:
        raise _exists(named)
    return final


def check_target(
    path: PathLike, suffixes: Collection[str], overwrite: bool, *sources: PathLike | None
) -> Path:
    """`path`, if such a file may be written there. The `sources` are what was read."""
    target = Path(path).expanduser()
    read = (Path(source).expanduser() for source in sources if source)
    if target.exists() and any(each.exists() and target.samefile(each) for each in read):
        raise InputError(f"{target} is the input, which is never replaced. Choose another name.")
    if target.suffix.lower() not in suffixes:
        raise InputError(f"Cannot write {target}: its name must end in {', '.join(suffixes)}.")
    if not os.access(check_writable(target, overwrite).parent, os.W_OK):
        raise InputError(f"Cannot write {target}: you may not write in that folder.")
    return target


def write_bytes(path: PathLike, content: bytes, overwrite: bool = False) -> None:
    """Write a file that the user has named. If it is a symbolic link, its target is written."""
    _write_whole(check_writable(path, overwrite), content, overwrite)


class OwnFiles:
    """The files of a run or a dataset, which a command writes and replaces as it goes.

    Their folder may have come from someone else, so a symbolic link there is replaced, and is
    followed only if the user has asked to `overwrite`.
    """

    def __init__(self, overwrite: bool) -> None:
        self.overwrite, self._removed = overwrite, dict[Path, os.stat_result]()

    def write(self, path: Path, content: bytes) -> None:
        final = self._final(path)
        _write_whole(final, content, overwrite=True, like=self._removed.get(final))

    def remove(self, path: Path) -> None:
        """Delete a stale file. The next one of that name gets its permissions."""
        final = self._final(path)
        with suppress(FileNotFoundError):
            self._removed[final] = final.stat()
            final.unlink()

    def _final(self, path: Path) -> Path:
        return check_writable(path, overwrite=True) if self.overwrite else path


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Make the folder, and keep other commands from writing in it meanwhile.

    The system lifts the lock if the process dies.
    """
    from filelock import FileLock, Timeout

    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"Another command is writing in {folder}. Wait for it, or choose another out=."
        ) from None
    try:
        yield
    finally:
        with suppress(OSError):  # Windows cannot delete it while it is held, and does so after
            (folder / LOCK).unlink()
        lock.release()


def remove_partial(folder: Path) -> None:
    """Delete what a killed process left half written."""
    for path in folder.glob(PARTIAL):
        path.unlink(missing_ok=True)


def _write_whole(
    final: Path, content: bytes, overwrite: bool, like: os.stat_result | None = None
) -> None:
    """Write under a temporary name, and rename the file once it is whole and on the disk."""
    temporary = final.with_name(PARTIAL.replace("*", uuid4().hex))
    try:
        replaced = final.stat() if final.is_file() else like
        temporary.touch(_OWNER_ONLY if replaced else _ANYONE, exist_ok=False)
        with temporary.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if replaced:
            _copy_access(replaced, temporary)
        if not overwrite:
            final.touch(exist_ok=False)  # of two writers that found the name free, one fails here
        temporary.replace(final)
    except FileExistsError:
        raise _exists(final) from None
    except OSError as error:
        raise OSError(f"Cannot write {final}: {error.strerror}.") from error
    finally:
        temporary.unlink(missing_ok=True)


def _copy_access(was: os.stat_result, new: Path) -> None:
    """Give a file the group, owner and mode of the one that it replaces, as far as we may."""
    with suppress(OSError, AttributeError):  # Windows has no `chown`
        os.chown(new, -1, was.st_gid)
        os.chown(new, was.st_uid, -1)
    with suppress(OSError):  # nor has every file system modes
        new.chmod(was.st_mode & _PERMISSIONS)


def _exists(path: Path) -> InputError:
    return InputError(f"{path} exists. Choose another name, or set overwrite=true.")
