"""Scores as tables to print."""

from collections.abc import Mapping, Sequence
from typing import Any

from hybrid_sched.io.text import text_table

Row = tuple[str, float | None, float]


def summary(scores: Mapping[str, float], title: str, single_best: str) -> str:
    """The scores as a table to print, for costs that are shares of tardy jobs."""
    if scores["gap_closed"] > 0:
        verdict = f"closes {scores['gap_closed']:.0%} of the gap between those two"
    else:
        verdict = "does not leave fewer tardy jobs than the single best"
    table = _table([title, "Tardy jobs"], _rows("Selector", scores, single_best), "{:.2%}")
    return f"{table}\n\nThe selector {verdict}."


def rules_summary(scores: Mapping[str, float], title: str, single_best: str) -> str:
    """The same for the dispatch rules, whose costs are over each shop's mean under all of them."""
    table = _table([title, "Relative cost"], _rows("Selector", scores, single_best), "{:.3f}")
    return (
        f"{table}\n\nThe selector closes {scores['gap_closed']:.0%} of the gap between those two."
    )


def policy_summary(scores: Mapping[str, float], title: str, single_best: str) -> str:
    rows = _rows("Policy, one pass", scores, single_best)
    if "search_cost" in scores:
        rows.append(("The search", None, scores["search_cost"]))
    return _table([title, "Tardy jobs"], rows, "{:.2%}")


def kinds_summary(scores: Mapping[str, Mapping[str, Any]], title: str) -> str:
    """A policy for the general shop, with a row for each kind of shop that it was scored on."""
    headings = [
        title,
        "Objective",
        "Shops",
        "Policy ± s.e.",
        "Best single rule",
        "Best of all",
        "Search",
    ]
    rows = [
        [
            name,
            kind["objective"],
            f"{kind['shops']:,}",
            f"{kind['cost']:,.2f} ± {kind['error']:,.2f}",
            f"{kind['rule']} {kind['single_best_cost']:,.2f}",
            f"{kind['oracle_cost']:,.2f}",
            f"{kind['search_cost']:,.2f}",
        ]
        for name, kind in scores.items()
    ]
    return text_table(headings, rows, left=2)


def table_summary(
    scores: Mapping[str, float], rows: int, single_best: str, about: Mapping[str, Any]
) -> str:
    """Cross-validated scores on a user's table, with what they do and do not show.

    Args:
        about: The card's `data`: its `folds`, `maximize`, and any `groups` and `standard` scores.
    """
    folds, maximize = about["folds"], about["maximize"]
    titles = [f"{rows:,} rows, {folds} folds", "Mean score" if maximize else "Mean cost"]
    gap, low, high = (scores[f"gap_closed{end}"] for end in ("", "_low", "_high"))
    if gap <= 0:
        verdict = f"The selector does not beat the single best. Always run {single_best}."
    elif low <= 0:
        verdict = "The selector is ahead of the single best, but that may be chance."
    else:
        verdict = "The selector beats the single best."
    baseline = "chosen in each fold" if about.get("single_best_varies") else single_best
    table = _table(titles, _rows("Selector", scores, baseline), "{:,.6g}")
    lines = [table, "", f"Gap closed: {gap:.2f} (95% interval {low:.2f} to {high:.2f}).", verdict]
    if about.get("groups", rows) < rows:
        lines.append(
            f"The rows form {about['groups']:,} groups, each kept in one fold, so the scores are "
            "for groups that it has not seen. data.groups=none splits them."
        )
    if "feature_cost" in scores:
        lines.append(f"Its figure allows {scores['feature_cost']:,.6g} a row for the features.")
    if standard := about.get("standard"):
        lines.append(
            f"By ASlib's rules, which charge it for the features: {standard['cost']:,.6g}, beside "
            f"{standard['single_best_cost']:,.6g} for the single best\nand "
            f"{standard['oracle_cost']:,.6g} for the best of all. "
            f"Gap closed: {standard['gap_closed']:.2f}."
        )
    return "\n".join(lines)


def _rows(name: str, scores: Mapping[str, float], single_best: str) -> list[Row]:
    return [
        (name, scores["hit_rate"], scores["cost"]),
        (f"Single best: {single_best}", scores["single_best_hit_rate"], scores["single_best_cost"]),
        ("Best of all, per instance", 1.0, scores["oracle_cost"]),
    ]


def _table(titles: Sequence[str], rows: Sequence[Row], cost: str) -> str:
    cells = [(n, "" if hits is None else f"{hits:.2%}", cost.format(c)) for n, hits, c in rows]
    return text_table([titles[0], "Hit rate", titles[1]], cells)
