"""Gupta, Sexton and Tunc's tables. Figures are percentages, pooled over the seeds."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from pandas import DataFrame, Series

from hybrid_sched.papers import printed
from hybrid_sched.reproduce.study import Trial, outcomes

Trials = Mapping[tuple[str, str], Sequence[Trial]]

SETTINGS = ("paper settings", "all weights searched", "our defaults")
HIDDEN_SIZES = (4, 6, 8, 10)


def headline(trials: Trials) -> DataFrame:
    """Test hit rates with their range over seeds, and tardy shares, beside the single best."""
    rows = []
    for title, variant, phase, hits, tardy in [
        ("One tier (Table IV)", "all", "tier1", 88.97, np.nan),
        ("Two tiers (Tables V, VI)", "all", None, 94.10, 18.99),
        ("Without the dominant heuristic (§3.3.3)", "without_best", None, 82.0, 18.99),
        ("Reduced model (Tables VII, VIII)", "reduced", None, 72.30, 21.06),
    ]:
        rows.append({"model": title, "source": "printed", "hit rate": hits, "tardy": tardy})
        for settings in SETTINGS:
            frame = outcomes(trials[settings, variant], phase=phase)
            rows.append({"model": title, "source": settings, **_scores(frame, "selector")})
        rows.append({"model": title, "source": "single best", **_scores(frame, "single best")})
    return DataFrame(rows).set_index(["model", "source"])[
        ["hit rate", "worst seed", "best seed", "tardy"]
    ]


def hit_rates(trials: Trials, table: str, variant: str, phase: str | None) -> DataFrame:
    """Table IV, V or VII: by class, jobs, half of the data and machines."""
    paper = printed(table).set_index(["class", "jobs"])
    parts = {"printed": paper}
    for settings in SETTINGS:
        halves = []
        for split in ("train", "test"):
            frame = outcomes(trials[settings, variant], split, phase)
            frame["hit"] = _hits(frame, "selector")
            cells = frame.pivot_table("hit", ["class", "jobs"], "machines")
            halves.append(cells.add_prefix(f"{split}_"))
        parts[settings] = pd.concat(halves, axis=1).reindex(paper.index)
    together = pd.concat(parts, axis=1).astype(float)
    together.loc[("overall", "mean"), :] = together.mean()
    return together


def tardy_shares(trials: Trials, table: str, variant: str) -> DataFrame:
    """Table VI or VIII, on the test halves."""
    paper = printed(table).set_index("name")
    frames = {settings: outcomes(trials[settings, variant]) for settings in SETTINGS}
    rows = [(name, name, frames[SETTINGS[0]]) for name in paper.index if name != "selector"]
    rows += [(f"selector, {settings}", "selector", frames[settings]) for settings in SETTINGS]
    ours = {}
    for title, column, frame in rows:
        figures = {"best": _hits(frame, column).mean()}
        for part, shares in [("tardy", frame[column]), *frame.groupby("class")[column]]:
            figures |= {str(part): shares.mean(), f"{part}_std": shares.std()}
        ours[title] = figures
    theirs = paper.loc[[column for _, column, _ in rows]].set_axis(list(ours))
    sources = {"printed": theirs, "ours": DataFrame(ours).T}
    measures = paper.columns.drop("row")
    columns = {("row", "printed"): theirs["row"].map("{:.0f}".format, na_action="ignore")}
    columns |= {(each, source): sources[source][each] for each in measures for source in sources}
    return DataFrame(columns).rename_axis("heuristic")


def hidden_sizes(trials: Trials) -> DataFrame:
    rows = [
        {"settings": settings, "hidden": size, "tiers": tiers}
        | _scores(outcomes(trials[settings, f"hidden {size}"], phase=phase), "selector")
        for settings in SETTINGS
        for tiers, phase in [(1, "tier1"), (2, None)]
        for size in HIDDEN_SIZES
    ]
    return DataFrame(rows).set_index(["settings", "tiers", "hidden"])


def sole_winners(trials: Trials) -> DataFrame:
    """The test instances on which exactly one heuristic is best, and how many a picker finds."""
    rows = {"printed": [18.0, 92.0]}
    pickers = [(settings, settings, "selector") for settings in SETTINGS]
    for title, settings, column in [*pickers, ("single best", SETTINGS[0], "single best")]:
        frame = outcomes(trials[settings, "all"])
        sole = frame["winners"] == 1
        rows[title] = [100 * sole.mean(), _hits(frame[sole], column).mean()]
    return DataFrame(rows, index=["share of instances", "found"]).T.rename_axis("source")


def optimizers(trials: Trials) -> DataFrame:
    """The genetic algorithm beside backpropagation, on the same network and loss."""
    rows = [
        {"settings": settings, "optimizer": title}
        | _scores(outcomes(runs := trials[settings, variant]), "selector")
        | {
            "first tier's error": np.mean([run.error for run in runs]),
            "seconds": np.median([run.seconds for run in runs]),
        }
        for settings in SETTINGS
        for title, variant in [("genetic algorithm", "all"), ("backpropagation (Adam)", "adam")]
    ]
    return DataFrame(rows).set_index(["settings", "optimizer"])


def _hits(frame: DataFrame, column: str) -> "Series[float]":
    return 100.0 * (frame[column] == frame["best of all"])


def _scores(frame: DataFrame, column: str) -> dict[str, object]:
    by_seed = _hits(frame, column).groupby(frame["trial"]).mean()
    return {
        "hit rate": by_seed.mean(),
        "worst seed": by_seed.min(),
        "best seed": by_seed.max(),
        "tardy": frame[column].mean(),
    }
