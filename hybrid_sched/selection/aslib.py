"""Scenarios of ASlib, the algorithm selection library of Bischl et al. (2016)."""

import csv
import math
import re
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import torch
import yaml

from hybrid_sched.errors import InputError
from hybrid_sched.io.files import PathLike
from hybrid_sched.selection.columns import Columns
from hybrid_sched.selection.tasks import FoldedTable, joined

PENALTY = 10
"""PAR10: a run that fails or passes the cutoff costs this many cutoffs."""

_ATTRIBUTE = re.compile(r"""@attribute\s+(?:'(.*?)'|"(.*?)"|(\S+))""", re.IGNORECASE)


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


def _arff(path: Path) -> tuple[list[str], list[list[str]]]:
    """The attributes' names, and the rows as text."""
    lines = [line.strip() for line in path.read_text("utf-8-sig").splitlines()]
    data = [line.lower() for line in lines].index("@data")
    found = filter(None, map(_ATTRIBUTE.match, lines[:data]))
    names, rows = ["".join(match.groups("")) for match in found], []
    for number, line in enumerate(lines[data + 1 :], data + 2):
        if line and not line.startswith("%"):
            quote = "'" if re.search(r"(^|,) *'", line) else '"'
            (row,) = csv.reader([line], quotechar=quote, escapechar="\\", skipinitialspace=True)
            if len(row) != len(names):
                raise InputError(f"{path}, line {number}: expected {len(names)} values.")
            rows.append([cell.strip() for cell in row])
    return names, rows


def _number(text: str) -> float:
    return math.nan if text in ("?", "NA", "") else float(text)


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
        runs[row[0], row[2]].append(PENALTY * cutoff if failed else value)
    ids, algorithms = (list(dict.fromkeys(part)) for part in zip(*runs, strict=True))
    values = [[fmean(runs.get((i, name), [math.nan])) for name in algorithms] for i in ids]
    return Columns(str(path), ids, algorithms, np.array(values))


def _folds(path: Path, ids: list[str]) -> torch.Tensor:
    fold = {row[0]: float(row[2]) for row in _arff(path)[1] if float(row[1]) == 1}
    if missing := [name for name in ids if name not in fold]:
        raise InputError(f"{path} gives no fold for {missing[0]!r}.")
    numbered: torch.Tensor = torch.tensor([fold[name] for name in ids]).unique(return_inverse=True)[
        1
    ]
    if not numbered.any():
        raise InputError(f"{path} needs at least two folds.")
    return numbered
