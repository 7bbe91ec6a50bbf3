"""Shops in files: our JSON lines, and the published benchmark formats."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from hybrid_sched.errors import InputError, choice, whole_number
from hybrid_sched.io.files import PathLike, write_bytes
from hybrid_sched.io.matrices import read_text, reading
from hybrid_sched.planning.benchmark_formats import FORMATS
from hybrid_sched.shop.model import Shop
from hybrid_sched.shop.records import as_record, from_record


def save_shops(shops: Iterable[Shop], path: PathLike, overwrite: bool = False) -> None:
    """Write shops as JSON lines, from which `load_shops` makes the same ones again.

    Args:
        shops: The shops. A special case, such as a `FlowShopProblem`, is saved as its `as_shop()`.
        path: The file, whose name should end in `.jsonl`.
        overwrite: Whether an existing file may be replaced.

    Raises:
        InputError: If the file may not be written, or a name is neither text nor a number.

    Example:
        >>> import hybrid_sched as hs
        >>> shops = hs.generate_shops("plant", count=3, jobs=5)
        >>> hs.save_shops(shops, "plants.jsonl")
        >>> hs.load_shops("plants.jsonl") == shops
        True
    """
    listed: list[Any] = list(shops) if isinstance(shops, Iterable) else [shops]
    if not all(hasattr(shop, "as_shop") for shop in listed):
        raise InputError("save_shops takes a list of shops, and then the file's name.")
    records = (as_record(shop.as_shop()) for shop in listed)
    lines = (json.dumps(record, separators=(",", ":")) + "\n" for record in records)
    write_bytes(path, "".join(lines).encode(), overwrite)


def load_shops(path: PathLike, format: str | None = None) -> list[Shop]:
    """All the shops in a file.

    Args:
        path: The file, in UTF-8. One whose name ends in `.gz` is unpacked.
        format: `jsonl`, which is the default for a name that ends so. Or a published format:
            `naderi`, `viagas`, `ffsp`, `vallada`, `cicirello`, `orlib_wt`, `braun`, `fanjul`,
            `pcmax`, `circuit_boards` or `steel`.

    Returns:
        The shops, in the file's order.

    Raises:
        InputError: If the file is missing, too large or not in that format.
    """
    file, formats = Path(path).expanduser(), {"jsonl": _json_lines} | FORMATS
    if format is None and not is_json_lines(file):
        raise InputError(
            f"Give the format= of {file}: {', '.join(formats)}. For a spreadsheet of jobs, use "
            "Shop.read or solve shop, with no index=."
        )
    name = choice("format", format or "jsonl", formats)
    parse: Callable[[Path], Iterable[Shop]] = formats[name]
    with reading(file, name):
        return list(parse(file))


def read_shop(path: Any, format: str | None, index: int | None, settings: dict[str, Any]) -> Shop:
    """The shop in a plant's tables; or the one shop in a file of shops, or the one at `index`."""
    listing = isinstance(path, str | os.PathLike) and is_json_lines(Path(path))
    if format is None and index is None and not listing:
        from hybrid_sched.planning.reader import read_plant

        return read_plant(path, "shop", settings)
    if settings:
        raise InputError(f"{next(iter(settings))}= is for a plant's tables, not a file of shops.")
    shops = load_shops(path, format)
    if not shops:
        raise InputError(f"{path} holds no shop.")
    if index is None and len(shops) > 1:
        raise InputError(
            f"{path} holds {len(shops):,} shops. Choose one with index=, or use load_shops."
        )
    return shops[whole_number("index", index or 0, least=0, most=len(shops) - 1)]


def is_json_lines(path: Path) -> bool:
    return ".jsonl" in map(str.lower, path.suffixes)


def _json_lines(path: Path) -> Iterator[Shop]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            yield from [from_record(json.loads(line))] if line.strip() else []
        except KeyError as error:
            raise InputError(f"line {number} has no {error}.") from None
        except (ValueError, TypeError, AttributeError) as error:
            raise InputError(f"line {number}: {error}") from None
