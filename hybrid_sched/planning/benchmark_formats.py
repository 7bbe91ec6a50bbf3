"""The formats in which sets of shops are published. Each reader yields the shops in a file."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from hybrid_sched.arrays import Floats
from hybrid_sched.errors import InputError
from hybrid_sched.io import matrices
from hybrid_sched.io.cells import Cell
from hybrid_sched.io.matrices import exactly, read_text, sized
from hybrid_sched.io.numbers import convert, shown
from hybrid_sched.io.table import Table, read_table
from hybrid_sched.shop.model import Shop
from hybrid_sched.shop.stage import Stage

ORLIB_INSTANCES = 125
"""A file of the OR-Library's weighted tardiness set has this many. It does not give their size."""


def _hybrid(path: Path, by_job: bool) -> Iterator[Shop]:
    """`jobs stages`, each stage's number of identical machines, then the times."""
    jobs, stages, numbers = sized(read_text(path))
    machines, times = np.split(exactly(numbers, stages + jobs * stages), [stages])
    rows = times.reshape(jobs, stages).T if by_job else times.reshape(stages, jobs)
    yield Shop(map(Stage, rows, machines.tolist(), strict=True))


def _one_stage(path: Path, format: str) -> Iterator[Shop]:
    yield Shop([Stage(matrices.FORMATS[format](read_text(path)))])


def _vallada(path: Path) -> Iterator[Shop]:
    """As `fanjul`; then `SSD`, and for each machine `Mk` and a table of setups [from, to]."""
    head, found, tail = read_text(path).partition("SSD")
    if not found:
        raise InputError("it has no line SSD before the setup times.")
    times = matrices.FORMATS["fanjul"](head)
    jobs, machines = times.shape
    setups = exactly(_numbers(re.sub(r"M\d+", " ", tail)), machines * jobs**2)
    yield Shop([Stage(times, setup=setups.reshape(machines, jobs, jobs))])


def _cicirello(path: Path) -> Iterator[Shop]:
    """Named sections. Setups are `from to time`, where a `from` of −1 is the start."""
    text = read_text(path)

    def section(title: str) -> Floats:
        if not (found := re.search(rf"{title}:([-\d.\s]*)", text, re.IGNORECASE)):
            raise InputError(f"it has no section {title!r}.")
        return _numbers(found[1])

    times = section("Process Times")
    jobs = len(times)
    before, after, time = exactly(section("Setup Times"), 3 * jobs**2).reshape(-1, 3).T
    setup = np.zeros((jobs + 1, jobs + 1))  # the last family is the start, which no job has
    setup[before.astype(int), after.astype(int)] = time
    stage = Stage(times, setup=setup, set_up_for=jobs)
    yield Shop([stage], due=section("Duedates"), weight=section("Weights"))


def _orlib(path: Path) -> Iterator[Shop]:
    """For each instance on one machine: the times, the weights and the due dates."""
    numbers = _numbers(read_text(path))
    if not len(numbers) or len(numbers) % (3 * ORLIB_INSTANCES):
        raise InputError(f"it must hold {ORLIB_INSTANCES} instances of three numbers a job.")
    for times, weight, due in numbers.reshape(ORLIB_INSTANCES, 3, -1):
        yield Shop([Stage(times)], due=due, weight=weight)


def _ffsp(path: Path) -> Iterator[Shop]:
    """A table with a row for each `instance` and job. `s1m2` is stage 1's machine 2, from 0."""
    table, stages = read_table(path, [["instance"]]), dict[int, dict[int, Floats]]()
    for name in table.names:
        if found := re.fullmatch(r"s(\d+)m(\d+)", name, re.IGNORECASE):
            stages.setdefault(int(found[1]), {})[int(found[2])] = _column(table, name, float)
    tables = [np.column_stack(_in_order(machines)) for machines in _in_order(stages)]
    rows: dict[float, list[int]] = {}
    for row, instance in enumerate(_column(table, "instance", float).tolist()):
        if not instance.is_integer():
            raise table.error(
                table.named("instance", "the format"), row, "it must be a whole number."
            )
        rows.setdefault(instance, []).append(row)
    return (Shop(Stage(times[own]) for times in tables) for own in rows.values())


def _circuit_boards(path: Path) -> Iterator[Shop]:
    """A sheet for each order book of Lang et al. (2021). The machines are those of their plant."""
    from python_calamine import CalamineError, load_workbook

    try:
        sheets = load_workbook(path).sheet_names
    except CalamineError as error:
        raise InputError(f"{error}.") from None
    for sheet in sheets:
        table = read_table(path, [["id"], ["family"]], sheet)
        names, family = np.unique(_column(table, "family", str), return_inverse=True)
        between = np.where(np.eye(len(names)), 20, 65)
        placing = Stage(_column(table, "t_smd", float), 4, "placement", setup=between)
        always = np.full(between.shape, 25)
        inspecting = Stage(_column(table, "t_aoi", float), 5, "inspection", setup=always)
        due, jobs = _column(table, "due date", float), table.ids(table.named("id", "the format"))
        yield Shop([placing, inspecting], due=due, family=family, jobs=jobs)


def _steel(path: Path) -> Iterator[Shop]:
    """`NAME_pt.csv` has a row for each job and machine. Two JSON files lie beside it."""
    if not path.name.endswith("pt.csv"):
        raise InputError("give the file whose name ends in pt.csv.")
    plant, due = (
        json.loads(read_text(path.with_name(path.name.removesuffix("pt.csv") + ending)))
        for ending in ("mc_env.json", "duedate.json")
    )
    table = read_table(path, [["chid"], ["mcid"], ["pt"]])
    job, machine = (_column(table, name, str).tolist() for name in ("ch_id", "mc_id"))
    times = dict(zip(zip(job, machine, strict=True), _column(table, "pt", float), strict=True))
    if strangers := set(machine) - {each for name in plant["stage_seq"] for each in plant[name]}:
        raise InputError(f"the machine {min(strangers)!r} is at no stage.")
    jobs, stages = list(dict.fromkeys(job)), []
    for name in plant["stage_seq"]:
        rows = np.array([[times.get((j, m), np.inf) for m in plant[name]] for j in jobs])
        rows[np.isinf(rows).all(axis=1)] = np.nan
        stages.append(Stage(rows, plant[name], name))
    yield Shop(stages, due=[due[name] for name in jobs], jobs=jobs)


def _numbers(text: str) -> Floats:
    return np.array(text.split(), dtype=np.float64)


def _column(table: Table, name: str, kind: type) -> Any:
    """The cells under that heading, as `str` or `float`."""

    def parse(cell: Cell) -> Any:
        try:
            return kind(cell)
        except ValueError, TypeError:
            raise InputError(f"{shown(cell)} is not a number.") from None

    return np.array(convert(table, table.named(name, "the format"), parse))


def _in_order(numbered: dict[int, Any]) -> list[Any]:
    return [numbered[number] for number in sorted(numbered)]


FORMATS: dict[str, Callable[[Path], Iterable[Shop]]] = {
    "naderi": partial(_hybrid, by_job=True),
    "viagas": partial(_hybrid, by_job=False),
    "ffsp": _ffsp,
    "vallada": _vallada,
    "cicirello": _cicirello,
    "orlib_wt": _orlib,
    **{name: partial(_one_stage, format=name) for name in matrices.FORMATS},
    "circuit_boards": _circuit_boards,
    "steel": _steel,
}
