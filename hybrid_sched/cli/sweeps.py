"""The table that ends a sweep: each run's own settings, and its scores."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hybrid_sched.io.files import OwnFiles
from hybrid_sched.io.output import as_csv
from hybrid_sched.io.text import text_table

TABLE = "sweep.csv"

_SHOWN = ("val/cost", "val/hit_rate", "test/cost", "test/hit_rate", "test/gap_closed", "objective")
"""The scores that are printed, where the runs have them. The file has them all."""


def report_sweep(folder: Path, runs: Sequence[Sequence[str]]) -> None:
    """Print and save the table. `runs` has the overrides of each numbered subfolder."""
    given = [dict(word.partition("=")[::2] for word in words) for words in runs]
    swept = [key for key in given[0] if len({own[key] for own in given}) > 1]
    metrics = [
        json.loads((folder / str(number) / "metrics.json").read_bytes())
        for number in range(len(runs))
    ]
    scores = dict.fromkeys(
        name for own in metrics for name, value in own.items() if not isinstance(value, list)
    )
    columns: dict[str, list[Any]] = {"run": list(range(len(runs)))}
    columns |= {key: [own[key] for own in given] for key in swept}
    columns |= {name: [own.get(name, "") for own in metrics] for name in scores}
    OwnFiles(overwrite=False).write(folder / TABLE, as_csv(columns))

    shown = ["run", *swept, *(name for name in _SHOWN if name in scores)]
    rows = [[_cell(columns[name][run]) for name in shown] for run in range(len(runs))]
    print(f"\n{text_table(shown, rows, left=1 + len(swept))}\n\nSaved in {folder / TABLE}")


def _cell(value: Any) -> str:
    return f"{value:#.5g}" if isinstance(value, float) else str(value)
