"""Scenarios of ASlib, the algorithm selection library of Bischl et al. (2016)."""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import torch
import yaml

from hybrid_sched.arrays import Floats
from hybrid_sched.errors import InputError, choice
from hybrid_sched.io.cells import as_text
from hybrid_sched.io.files import PathLike
from hybrid_sched.selection.arff_files import Arff, commonest, mean
from hybrid_sched.selection.categories import indicators, level_of
from hybrid_sched.selection.columns import Columns
from hybrid_sched.selection.folds import AUTO, dealt, groups_of
from hybrid_sched.selection.tasks import FoldedTable, joined

PENALTY = 10
"""PAR10: a run that fails or passes the cutoff costs this many cutoffs."""


def read_scenario(
    path: PathLike,
    steps: str | Sequence[str] = "default",
    groups: Any = None,
    folds: int = 10,
    seed: int = 0,
) -> FoldedTable:
    """Repeated runs and features are averaged.

    Args:
        path: The scenario's folder.
        steps: The feature steps to use: `default`, `all` or their names, with what they require.
        groups: As for `from_files`. If it is given, or there is no `cv.arff`, folds are drawn.
        folds: How many are drawn.
        seed: It decides them.
    """
    folder = Path(path).expanduser()
    for name in ("description.txt", "algorithm_runs.arff", "feature_values.arff"):
        if not (folder / name).is_file():
            raise InputError(f"{folder} is not an ASlib scenario: it has no {name}.")
    try:
        about = yaml.safe_load((folder / "description.txt").read_text("utf-8-sig"))
        maximize = str(_listed(about["maximize"])[0]).lower() in ("true", "yes")
        used, runs = _steps(about, steps), _Runs(folder / "algorithm_runs.arff", about, maximize)
        features = _features(folder / "feature_values.arff", None if steps == "all" else used)
        table, ids = joined(features, runs.costs(), maximize), sorted(features.ids)
        charged = joined(features, runs.costs(*_computing(folder, used, ids)), maximize).costs
        if groups is None and (folder / "cv.arff").is_file():
            fold, group = _folds(folder / "cv.arff", ids), torch.arange(len(ids))
        else:
            group = groups_of(AUTO if groups is None else groups, table.features, ids)
            fold = dealt(group, folds, seed)
        return FoldedTable(table, fold, maximize, group, standard=charged)
    except InputError:
        raise
    except (yaml.YAMLError, LookupError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{folder} does not follow the ASlib format: {error!r}.") from None


class _Runs:
    """Each algorithm's runs on each instance: their measure, and whether they ended well."""

    def __init__(self, path: Path, about: Any, maximize: bool) -> None:
        table, self._path = Arff.read(path), path
        measure = table.column(str(_listed(about["performance_measures"])[0])) or 3
        status = [name.lower() for name in table.names].index("runstatus")
        self._runs: dict[tuple[str, str], list[tuple[float, bool]]] = defaultdict(list)
        for instance, rows in table.rows.items():
            for row in rows:
                value = math.nan if row[measure] in (None, "NA") else float(row[measure])
                self._runs[instance, as_text(row[2])].append((value, row[status] == "ok"))
        every = [run for runs in self._runs.values() for run in runs if not math.isnan(run[0])]
        self._timed = _listed(about["performance_type"])[0] == "runtime"
        self._worst = (min if maximize else max)(value for value, _ in every)
        stated = about.get("algorithm_cutoff_time")
        longest = max((value for value, ok in every if ok), default=self._worst)
        self._cutoff = longest if stated in (None, "?", "", 0) else float(stated)

    def costs(
        self, spent: dict[str, float] | None = None, presolved: Sequence[str] = ()
    ) -> Columns:
        """After the time `spent` on each instance's features, which may have `presolved` it."""
        ids, algorithms = (list(dict.fromkeys(part)) for part in zip(*self._runs, strict=True))
        solved, values = set(presolved), []
        for instance in ids:
            before = (spent or {}).get(instance, 0.0)
            own = [self._runs.get((instance, name), [(math.nan, True)]) for name in algorithms]
            if self._timed and instance in solved:
                own = [[(0.0, True)]] * len(algorithms)
            values.append([fmean(self._cost(*run, before) for run in runs) for runs in own])
        return Columns(str(self._path), ids, algorithms, np.array(values))

    def _cost(self, value: float, ok: bool, before: float) -> float:
        if not self._timed:  # a quality has another unit than the features' time
            return self._worst if math.isnan(value) and not ok else value
        failed = not ok or before + value > self._cutoff
        return PENALTY * self._cutoff if failed else before + value


def _listed(entry: Any) -> list[Any]:
    return [] if entry is None else list(entry) if isinstance(entry, list | tuple) else [entry]


def _steps(about: Any, asked: str | Sequence[str]) -> dict[str, list[str]] | None:
    """The features of each step that is used; None if the scenario describes no steps."""
    described = {str(name): step for name, step in (about.get("feature_steps") or {}).items()}
    if asked in ("default", "all"):
        wanted = (asked == "default" and _listed(about.get("default_steps"))) or list(described)
        if not described:
            return None
    else:
        wanted = _listed(asked)
    used = {}
    while wanted:
        if (name := choice("feature step", str(wanted.pop()), described)) not in used:
            used[name] = list(map(str, _listed(described[name].get("provides"))))
            wanted += _listed(described[name].get("requires"))
    return used


def _features(path: Path, steps: dict[str, list[str]] | None) -> Columns:
    """Those that the `steps` provide, or with None all."""
    table, found = Arff.read(path), dict[str, Floats]()
    provided = {table.column(name) for names in (steps or {}).values() for name in names}
    for column, name in list(enumerate(table.names))[2:]:
        if steps is None or column in provided:
            cells = [table.cells(instance, column) for instance in table.rows]
            try:
                found[name] = np.array(list(map(mean, cells)))
            except ValueError:
                found |= indicators(name, [level_of(commonest(own)) for own in cells])
    if not found:
        raise InputError(f"{path} has none of the features of these steps. Try data.steps=all.")
    return Columns(str(path), list(table.rows), list(found), np.array(list(found.values())).T)


def _computing(
    folder: Path, steps: dict[str, list[str]] | None, ids: list[str]
) -> tuple[dict[str, float], list[str]]:
    """The time that the `steps` take on each instance, and the instances that they solve."""

    def cells(name: str) -> dict[str, list[list[Any]]]:
        if not (folder / name).is_file():
            return {}
        table = Arff.read(folder / name)
        columns = range(2, len(table.names)) if steps is None else map(table.column, steps)
        present = [column for column in columns if column is not None]
        return {instance: [table.cells(instance, at) for at in present] for instance in ids}

    costs, states = cells("feature_costs.arff"), cells("feature_runstatus.arff")
    spent = {name: sum(mean(step, otherwise=0) for step in own) for name, own in costs.items()}
    return spent, [name for name, own in states.items() if "presolved" in map(commonest, own)]


def _folds(path: Path, ids: list[str]) -> torch.Tensor:
    rows = Arff.read(path).rows
    fold = {name: float(row[2]) for name, own in rows.items() for row in own if float(row[1]) == 1}
    if missing := [name for name in ids if name not in fold]:
        raise InputError(f"{path} gives no fold for {missing[0]!r}.")
    numbered: torch.Tensor
    _, numbered = torch.tensor([fold[name] for name in ids]).unique(return_inverse=True)
    if not numbered.any():
        raise InputError(f"{path} needs at least two folds.")
    return numbered
