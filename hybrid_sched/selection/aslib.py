"""Scenarios of ASlib, the algorithm selection library of Bischl et al. (2016)."""

import math
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

import arff
import numpy as np
import torch
import yaml

from hybrid_sched.errors import InputError
from hybrid_sched.io.cells import as_text
from hybrid_sched.io.files import PathLike
from hybrid_sched.selection.columns import Columns
from hybrid_sched.selection.tasks import FoldedTable, joined

PENALTY = 10
"""PAR10: a run that fails or passes the cutoff costs this many cutoffs."""


def read_scenario(path: PathLike) -> FoldedTable:
    """With its own folds. Repeated runs are averaged, and the costs of features are ignored."""
    folder = Path(path).expanduser()
    for name in ("description.txt", "algorithm_runs.arff", "feature_values.arff", "cv.arff"):
        if not (folder / name).is_file():
            raise InputError(f"{folder} is not an ASlib scenario: it has no {name}.")
    try:
        about = yaml.safe_load((folder / "description.txt").read_text("utf-8-sig"))
        maximize = str(_first(about["maximize"])).lower() in ("true", "yes")
        features = _features(folder / "feature_values.arff")
        table = joined(features, _costs(folder / "algorithm_runs.arff", about), maximize)
        return FoldedTable(table, _folds(folder / "cv.arff", sorted(features.ids)), maximize)
    except InputError:
        raise
    except (yaml.YAMLError, KeyError, TypeError, ValueError, IndexError) as error:
        raise InputError(f"{folder} does not follow the ASlib format: {error!r}.") from None


def _first(entry: Any) -> Any:
    return entry[0] if isinstance(entry, list) else entry


def _arff(path: Path) -> tuple[list[str], list[list[Any]]]:
    """The attributes' names, and the rows, each of which begins with its instance's id as text."""
    text = path.read_text("utf-8-sig")
    title = "" if "@relation" in text.lower() else "@relation untitled\n"  # the parser needs one
    try:
        table = arff.loads(title + text)
    except arff.ArffException as error:
        raise InputError(f"{path}: {error}") from None
    names = [name for name, _ in table["attributes"]]
    return names, [[as_text(instance), *values] for instance, *values in table["data"]]


def _number(value: Any) -> float:
    return math.nan if value in (None, "NA") else float(value)


def _features(path: Path) -> Columns:
    names, rows = _arff(path)
    first = {row[0]: row[2:] for row in reversed(rows)}
    values = np.array([list(map(_number, row)) for row in first.values()])
    return Columns(str(path), list(first), names[2:], values)


def _costs(path: Path, about: Any) -> Columns:
    names, rows = _arff(path)
    measure, lowered = str(_first(about["performance_measures"])), [n.lower() for n in names]
    column = lowered.index(measure.lower()) if measure.lower() in lowered else 3
    timed, status = _first(about["performance_type"]) == "runtime", lowered.index("runstatus")
    cutoff, runs = float(about["algorithm_cutoff_time"]) if timed else math.inf, defaultdict(list)
    for row in rows:
        value = _number(row[column])
        failed = timed and (row[status] != "ok" or value > cutoff)
        runs[row[0], as_text(row[2])].append(PENALTY * cutoff if failed else value)
    ids, algorithms = (list(dict.fromkeys(part)) for part in zip(*runs, strict=True))
    values = [[fmean(runs.get((i, name), [math.nan])) for name in algorithms] for i in ids]
    return Columns(str(path), ids, algorithms, np.array(values))


def _folds(path: Path, ids: list[str]) -> torch.Tensor:
    fold = {row[0]: float(row[2]) for row in _arff(path)[1] if float(row[1]) == 1}
    if missing := [name for name in ids if name not in fold]:
        raise InputError(f"{path} gives no fold for {missing[0]!r}.")
    numbered: torch.Tensor
    _, numbered = torch.tensor([fold[name] for name in ids]).unique(return_inverse=True)
    if not numbered.any():
        raise InputError(f"{path} needs at least two folds.")
    return numbered
