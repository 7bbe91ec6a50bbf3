"""Many shops at once: a file of them, or a folder with a job file for each."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from hybrid_sched.errors import InputError, Question
from hybrid_sched.io.headings import key
from hybrid_sched.io.table import WORKBOOKS
from hybrid_sched.planning.reader import read_plant
from hybrid_sched.planning.shop_files import is_json_lines, load_shops
from hybrid_sched.planning.tables.book import TEXT_FILES
from hybrid_sched.planning.tables.vocabulary import SHEETS
from hybrid_sched.shop.model import Shop

_NOT_DATA = (".", "~$", "__MACOSX", "readme", "license")
"""How the names of hidden files, Excel's lock files and notes begin."""


def read_collection(path: Path, kind: str, settings: Mapping[str, Any]) -> dict[str, Shop]:
    """Each shop under a name that says where it is, in order of file name.

    Args:
        path: A file, a folder, or a pattern for the files of one, as in `plans/week*.csv`.
        kind: One of `settings.KINDS`, for reading job files.
        settings: Those of `Shop.read`, for every job file; or the `format` of published files.
    """
    reading = dict(settings)
    format, shops = reading.pop("format", None), {}
    for source in _sources(path, any_file=format is not None):
        name = source.relative_to(path if source != path and path.is_dir() else path.parent)
        if format is None and not is_json_lines(source):
            shops[name.as_posix()] = _job_file(source, kind, reading)
        elif reading:
            raise InputError(f"{next(iter(reading))}= is for job files, and {source} is not one.")
        else:
            listed = load_shops(source, format)
            shops |= {f"{name.as_posix()}:{n}": shop for n, shop in enumerate(listed, 1)}
    if not shops:
        raise InputError(f"{path} holds no shops: no JSON lines, job files or dataset.json.")
    return shops


def _sources(path: Path, any_file: bool) -> Iterator[Path]:
    """The files, and the folders that hold one plant's tables."""
    if path.is_file() or (path.is_dir() and _is_one_plant(path)):
        yield path
        return
    if not path.is_dir() and "*" not in path.name:
        raise InputError(f"There is no file or folder at {path}.")
    for entry in sorted(path.iterdir() if path.is_dir() else path.parent.glob(path.name)):
        is_data = entry.suffix.lower() in (*TEXT_FILES, *WORKBOOKS) or is_json_lines(entry)
        if not entry.name.lower().startswith(tuple(map(str.lower, _NOT_DATA))) and (
            is_data or any_file or entry.is_dir()
        ):
            yield from _sources(entry, any_file)


def _is_one_plant(folder: Path) -> bool:
    """It has a table of jobs or operations, either alone or beside another of a plant's tables."""
    stems = [key(file.stem) for file in folder.iterdir() if file.suffix.lower() in TEXT_FILES]
    tables = [SHEETS[stem] for stem in stems if stem in SHEETS]
    return bool({"jobs", "operations"} & set(tables)) and (len(tables) > 1 or len(stems) == 1)


def _job_file(source: Path, kind: str, settings: Mapping[str, Any]) -> Shop:
    try:
        return read_plant(source, kind, settings)
    except InputError as error:
        place = "" if str(source) in str(error) else f"{source}: "
        advice = "\nHere, put data.read. before each setting." * isinstance(error, Question)
        raise InputError(f"{place}{error}{advice}") from None
