import json
import re
from pathlib import Path

import pandas as pd
import pytest

from hybrid_sched import executors
from hybrid_sched.papers import printed
from hybrid_sched.reproduce import report


@pytest.mark.parametrize(
    ("table", "mean"), [("gupta_4", 88.97), ("gupta_5", 94.10), ("gupta_7", 72.30)]
)
def test_the_stored_cells_average_to_the_printed_means(table, mean):
    assert printed(table).filter(like="test").to_numpy().mean() == pytest.approx(mean, abs=0.01)


@pytest.fixture
def short_defaults(monkeypatch):
    """Only the paper's settings are compared with anything, so the long runs are cut short."""
    run_trials = report.run_trials

    def shortened(recipes, *rest):
        for optimizer in (recipe["optimizer"] for recipe in recipes.values()):
            unit = "generations" if "generations" in optimizer else "steps"
            optimizer[unit] = min(optimizer[unit], 100)
        return run_trials(recipes, *rest)

    monkeypatch.setattr(report, "run_trials", shortened)
    monkeypatch.setattr(executors, "cores", lambda: 1)


@pytest.mark.usefixtures("short_defaults")
def test_the_report_is_whole_and_agrees_with_train(cli):
    assert cli("reproduce", "out=report", "seeds=1", "replicates=2")[0] == 0
    page = Path("report/report.html").read_text(encoding="utf-8")
    linked = set(re.findall(r'(?:href|src)="([^"]+)"', page))
    assert linked | {"report.html"} == {file.name for file in Path("report").iterdir()}
    assert {f"table_{number}.csv" for number in range(4, 9)} | {"timing.png"} <= linked

    cli("train", "experiment=paper", "data.replicates=2", "keep_best=null", "out=run")
    scores = json.loads(Path("run/metrics.json").read_text())
    shares = pd.read_csv("report/table_6.csv", index_col=0)
    row = shares.loc["selector, paper settings"]
    assert row["best: printed"] == 94.10
    assert row["best: ours"] == pytest.approx(100 * scores["test/hit_rate"], abs=1e-3)
    assert row["tardy: ours"] == pytest.approx(100 * scores["test/cost"], abs=1e-3)
    cells = pd.read_csv("report/table_5.csv").iloc[-1].filter(like="paper settings: test")
    assert cells.mean() == pytest.approx(row["best: ours"], abs=1e-3)
    skip = shares.loc["moore-emdd-skip"]
    for part in ("dominant", "non_dominant"):
        assert skip[f"{part}: ours"] == pytest.approx(skip[f"{part}: printed"], abs=1.5)
    assert pd.read_csv("report/cui_shin_table_2.csv")["cost"].tolist()[::2] == [58.3333, 17.5]

    summary = pd.read_csv("report/summary.csv", index_col=["model", "source"])["hit rate"]
    one_tier = summary["One tier (Table IV)"]
    assert one_tier["paper settings"] == pytest.approx(one_tier["printed"], abs=3)
    assert one_tier["all weights searched"] < one_tier["paper settings"]
    assert summary["Reduced model (Tables VII, VIII)", "printed"] == 72.30

    assert "is not empty" in cli("reproduce", "out=report")[2]
