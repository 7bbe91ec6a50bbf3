"""The text formats in which benchmark instances are published."""

import gzip
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from hybrid_sched.arrays import MAX_VALUES, Floats
from hybrid_sched.errors import InputError, choice, whole_number
from hybrid_sched.io.files import PathLike

MAX_BYTES = 300_000_000


def check_shape(jobs: int, machines: int) -> None:
    if not jobs or not machines:
        raise InputError("There must be at least one job and one machine.")
    if jobs * machines > MAX_VALUES:
        raise InputError(
            f"{jobs:,} jobs on {machines:,} machines is past the limit of {MAX_VALUES:,} pairs."
        )


def read_matrix(path: PathLike, format: str | None) -> Floats:
    """The times [jobs, machines] in a file. Line breaks count as any other space."""
    name, file = choice("format", format, FORMATS), Path(path).expanduser()
    with reading(file, name):
        return FORMATS[name](read_text(file))


def read_text(file: Path) -> str:
    """A file's UTF-8 text, unpacked if its name ends in `.gz`."""
    with gzip.open(file) if file.suffix.lower() == ".gz" else file.open("rb") as opened:
        content = opened.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(f"it is past the limit of {MAX_BYTES // 10**6} MB.")
    return content.decode("utf-8-sig")


@contextmanager
def reading(file: Path, format: str) -> Iterator[None]:
    """Blame the file for whatever goes wrong in parsing it."""
    if not file.is_file():
        raise InputError(f"There is no file at {file}.")
    if file.stat().st_size > MAX_BYTES:
        raise InputError(f"{file} is past the limit of {MAX_BYTES // 10**6} MB.")
    try:
        yield
    except (ValueError, LookupError, TypeError, EOFError, OSError, zlib.error) as error:
        raise InputError(f"{file} is not in the {format} format: {error}") from None


def _braun(text: str) -> Floats:
    """`jobs machines 0`, then the times, job by job."""
    jobs, machines, rest = sized(text)
    return exactly(rest[1:], jobs * machines).reshape(jobs, machines)


def _fanjul(text: str) -> Floats:
    """`jobs machines 1`, `machines`, then each job's pairs `machine time`, with machines from 0."""
    jobs, machines, rest = sized(text)
    pairs = exactly(rest[2:], 2 * jobs * machines).reshape(jobs, machines, 2)
    order = pairs[..., 0].argsort(axis=1)
    listed = np.take_along_axis(pairs, order[..., None], axis=1)
    if (wrong := (listed[..., 0] != np.arange(machines)).any(axis=1)).any():
        raise InputError(f"job {wrong.argmax()} does not list each of the machines once.")
    return listed[..., 1]


def _pcmax(text: str) -> Floats:
    """`p p_cmax jobs machines`, the times on identical machines, and a closing 0."""
    words = text.split(maxsplit=2)
    if len(words) < 3 or [word.lower() for word in words[:2]] != ["p", "p_cmax"]:
        raise InputError("it must begin with 'p p_cmax'.")
    jobs, machines, rest = sized(words[2])
    if not len(rest) or rest[-1] != 0:
        raise InputError("it must end with 0.")
    return np.broadcast_to(exactly(rest[:-1], jobs)[:, None], (jobs, machines))


def sized(text: str) -> tuple[int, int, Floats]:
    """The two leading numbers, and those after them."""
    words = text.split(maxsplit=2)
    if len(words) < 3:
        raise InputError("it must begin with the numbers of jobs and of machines or stages.")
    jobs = whole_number("the number of jobs", float(words[0]))
    machines = whole_number("the number of machines", float(words[1]))
    check_shape(jobs, machines)
    return jobs, machines, np.array(words[2].split(), dtype=np.float64)


def exactly(numbers: Floats, count: int) -> Floats:
    """The numbers, if there are that many."""
    if len(numbers) != count:
        raise InputError(
            f"its header calls for {count:,} more numbers, but {len(numbers):,} follow."
        )
    return numbers


FORMATS: dict[str, Callable[[str], Floats]] = {"braun": _braun, "fanjul": _fanjul, "pcmax": _pcmax}
