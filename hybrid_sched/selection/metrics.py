"""How good a selector's picks are, beside always picking one algorithm and beside the oracle."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import torch
from torch import Tensor

from hybrid_sched.selection.table import SelectionTable

if TYPE_CHECKING:
    from pandas import DataFrame


def score(table: SelectionTable, picks: Tensor, single_best: int) -> dict[str, float]:
    """Scores for `picks` [instances]. Choose `single_best` on the training data.

    A pick is a hit when it ties the least cost. `gap_closed` is 0 at the single best's mean cost
    and 1 at the oracle's; it is 0 where those two are equal.
    """
    costs = _costs(table, picks, single_best)
    series = {
        "hit_rate": costs["cost"] == costs["oracle_cost"],
        "single_best_hit_rate": costs["single_best_cost"] == costs["oracle_cost"],
        **costs,
    }
    means = torch.stack([values.double() for values in series.values()]).mean(dim=1)
    scores = dict(zip(series, means.tolist(), strict=True))
    gap = scores["single_best_cost"] - scores["oracle_cost"]
    scores["gap_closed"] = (scores["single_best_cost"] - scores["cost"]) / gap if gap > 0 else 0.0
    return scores


def per_instance(table: SelectionTable, picks: Tensor, single_best: int) -> "DataFrame":
    """A row an instance: its features, the pick, and the costs that `score` averages."""
    import pandas as pd

    frame = pd.DataFrame(table.features.numpy(), columns=table.feature_names)
    return frame.rename_axis("instance").assign(
        pick=[table.algorithms[pick] for pick in picks.tolist()],
        **{name: costs.numpy() for name, costs in _costs(table, picks, single_best).items()},
    )


def summary(scores: Mapping[str, float], title: str, single_best: str) -> str:
    """The result of `score` as a table to print, for costs that are shares of tardy jobs."""
    rows = [
        ("Selector", scores["hit_rate"], scores["cost"]),
        (f"Single best: {single_best}", scores["single_best_hit_rate"], scores["single_best_cost"]),
        ("Best of all, per instance", 1.0, scores["oracle_cost"]),
    ]
    width = max(len(title), *(len(name) for name, _, _ in rows))
    lines = [f"{title:<{width}}   Hit rate   Tardy jobs"]
    lines += [f"{name:<{width}}   {hits:8.2%}   {cost:10.2%}" for name, hits, cost in rows]
    if scores["gap_closed"] > 0:
        verdict = f"closes {scores['gap_closed']:.0%} of the gap between those two"
    else:
        verdict = "does not leave fewer tardy jobs than the single best"
    return "\n".join([*lines, "", f"The selector {verdict}."])


def _costs(table: SelectionTable, picks: Tensor, single_best: int) -> dict[str, Tensor]:
    """Each instance's cost under the picks, the single best and the oracle."""
    return {
        "cost": table.costs.gather(1, picks[:, None])[:, 0],
        "single_best_cost": table.costs[:, single_best],
        "oracle_cost": table.costs.amin(dim=1),
    }
