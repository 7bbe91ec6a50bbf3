"""Finding a plant's tables in a workbook, a folder, a file or DataFrames."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hybrid_sched.errors import InputError, Question, unknown
from hybrid_sched.io.cells import Grid
from hybrid_sched.io.header_row import Wanted, count_wanted, header_row
from hybrid_sched.io.headings import key
from hybrid_sched.io.table import Table, as_table, fitting_grid, read_grids
from hybrid_sched.planning.settings import Settings, joined, listed
from hybrid_sched.planning.tables.vocabulary import OF_JOBS, OF_OPERATIONS, OF_SHEETS, SHEETS

TEXT_FILES = (".csv", ".tsv", ".txt")
_MOST_NAMES = 20
"""Of the columns that the settings name, this many are enough to find the header by."""


class Book:
    """The source is loaded once, however often the reader tries it under other settings.

    Attributes:
        paths: The files that were read.
        unused: The names of the sheets or files that play no part.
    """

    def __init__(self, source: Any) -> None:
        self._source, self._loaded = source, list[Grid]()
        self.paths, self.unused = list[Path](), list[str]()
        self._passed_over: list[str] = []

    def tables(self, settings: Settings) -> dict[str, Table]:
        """By the names that the manual gives them. `jobs` or `operations` is among them."""
        self._loaded = self._loaded or self._load(settings)
        ignored = {SHEETS.get(key(name), key(name)) for name in listed(settings.ignore)}
        grids = [grid for grid in self._loaded if grid.rows]
        grids = [
            grid for grid in grids if SHEETS.get(key(grid.title), key(grid.title)) not in ignored
        ]
        lone = len(self._loaded) == 1 == len(grids)  # whatever its name, it is the order book
        named, others = ({"jobs": grids[0]}, []) if lone else _by_name(grids, settings.sheet)
        wanted = _wanted(settings)
        if "jobs" not in named:
            if "operations" in named:
                others = [grid for grid in others if _lists_jobs(grid, wanted)]
            if named and not others and "operations" not in named:
                raise InputError("There are no jobs: neither jobs nor operations has any rows.")
            if others or "operations" not in named:
                named["jobs"] = fitting_grid(self._source, others, wanted)[0]
        tables = {}
        for name, grid in named.items():
            header = header_row(
                grid, list(OF_SHEETS[name].values()) if name in OF_SHEETS else wanted
            )
            needed = name == "jobs" and "operations" not in named
            if needed or header + 1 < len(grid.rows):  # a sheet that is not filled in says nothing
                tables[name] = as_table(grid, header)
        if "jobs" not in tables and "operations" not in tables:
            raise InputError(f"{named['operations'].place} has no rows under its header.")
        read = {id(grid) for grid in named.values()}
        for grid in (grid for grid in grids if id(grid) not in read):
            _ask_if_it_looks_like_downtime(grid)
        left = [grid.title for grid in self._loaded if grid.rows and id(grid) not in read]
        self.unused = left + self._passed_over
        return tables

    def _load(self, settings: Settings) -> list[Grid]:
        source = self._source
        if isinstance(source, Mapping):
            for name in (name for name in source if key(name) not in SHEETS):
                raise unknown("table", name, dict.fromkeys(SHEETS.values()))
            parts = [(str(name), part) for name, part in source.items() if part is not None]
        elif isinstance(source, str | os.PathLike) and Path(source).expanduser().is_dir():
            files = sorted(Path(source).expanduser().iterdir())
            files = [path for path in files if path.suffix.lower() in TEXT_FILES]
            parts = [(path.stem, path) for path in files if key(path.stem) in SHEETS]
            self._passed_over = [path.name for path in files if key(path.stem) not in SHEETS]
        else:
            return self._grids(source, settings.sheet, settings)
        if not any(SHEETS[key(name)] in ("jobs", "operations") for name, _ in parts):
            raise InputError("A plant needs a table of jobs or of operations, such as jobs.csv.")
        return [self._titled(name, part, settings) for name, part in parts]

    def _titled(self, name: str, part: Any, settings: Settings) -> Grid:
        if hasattr(part, "columns") and list(part.index) == list(part.columns):
            part = part.rename_axis(index="from")  # a matrix, whose index is no mere count
        grid = self._grids(part, None, settings)[0]
        return replace(
            grid, title=name, place=f"{grid.place} {name!r}" if grid.framed else grid.place
        )

    def _grids(self, source: Any, sheet: str | None, settings: Settings) -> list[Grid]:
        text = settings.encoding, settings.separator
        grids = read_grids(source, sheet, *text, beside=SHEETS, units=True)
        if isinstance(source, str | os.PathLike):
            self.paths.append(Path(source).expanduser().resolve())
        return grids


def _by_name(grids: Sequence[Grid], sheet: str | None) -> tuple[dict[str, Grid], list[Grid]]:
    """The sheets that say which table they are, and the others."""
    chosen = [grid for grid in grids if sheet is not None and key(grid.title) == key(sheet)]
    named, others = dict[str, Grid](), []
    for grid in grids:
        name = SHEETS.get(key(grid.title))
        if chosen and grid is chosen[0]:
            named["operations" if name == "operations" else "jobs"] = grid
        elif name is None or (chosen and name == "jobs" and "jobs" in named):
            others.append(grid)
        elif named.setdefault(name, grid) is not grid:
            raise InputError(
                f"Both {named[name].title!r} and {grid.title!r} are tables of {name}. Join them."
            )
    return named, others


def _ask_if_it_looks_like_downtime(grid: Grid) -> None:
    """A sheet with machines and periods, but no jobs, would change the plan if it were read."""
    wanted = [OF_SHEETS["downtime"][role] for role in ("machine", "from", "to")]
    header = grid.rows[header_row(grid, wanted)]
    if count_wanted(header, wanted) == len(wanted) and not count_wanted(header, [OF_JOBS["job"]]):
        raise Question(
            f"{grid.place} looks like a table of downtime or changeovers. To use it, give the "
            "sheet one of those names. To plan without it, use ignore=.",
            {"ignore": joined([grid.title])},
        )


def _wanted(settings: Settings) -> Wanted:
    """The headings by which the table of jobs and its header are found."""
    machines = () if isinstance(settings.machines, Mapping) else settings.machines
    lists = [settings.stages, machines, *settings.columns.values()]
    names = [name for each in lists if each is not None for name in listed(each)]
    # A number is as likely a count of machines, and would match a row of times.
    named = [[key(name)] for name in names[:_MOST_NAMES] if not str(name).isdecimal()]
    stages = [[f"stage{number}"] for number in (1, 2)]
    return [OF_JOBS["job"], OF_JOBS["due"], OF_OPERATIONS["stage"], *stages, *named]


def _lists_jobs(grid: Grid, wanted: Wanted) -> bool:
    """Beside `operations`, a sheet with any name is the jobs if it has their ids and due dates."""
    return count_wanted(grid.rows[header_row(grid, wanted)], wanted[:2]) == 2
