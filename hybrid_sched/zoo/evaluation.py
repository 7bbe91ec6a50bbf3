"""Scoring a selector or a policy on flow shops, a shard at a time."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from hybrid_sched.errors import InputError
from hybrid_sched.flowshop.dataset import labelled_table
from hybrid_sched.flowshop.dataset.shards import load_dataset
from hybrid_sched.flowshop.generator import generate
from hybrid_sched.flowshop.names import HEURISTICS
from hybrid_sched.flowshop.problem import FlowShopProblem
from hybrid_sched.nn import DispatchPolicy, Selector
from hybrid_sched.nn.policies.training import tardy_shares
from hybrid_sched.selection.metrics import Tally, per_instance
from hybrid_sched.selection.sketch import share_seen
from hybrid_sched.selection.summaries import policy_summary, summary
from hybrid_sched.zoo.cards import card_of


class Evaluation(NamedTuple):
    scores: dict[str, float]
    single_best: str
    share_trained_on: float
    summary: str
    csv: str  # a row a shop, if asked for


def evaluate(
    model: nn.Module, data: Mapping[str, Any], device: torch.device, itemise: bool = False
) -> Evaluation:
    """On the dataset at `data["path"]`, or else on shops generated from the other settings."""
    selects = isinstance(model, Selector) and model.for_flow_shops
    if not (selects or isinstance(model, DispatchPolicy)) or not model.trained:
        raise InputError(
            "evaluate scores trained selectors and policies for flow shops. "
            "For one that was fitted to a table, see its card: hybrid-sched models MODEL."
        )
    card, tally, seen = card_of(model), None, 0.0
    rows: list[str] = []
    for shops, tardy in _parts(**data):
        if isinstance(model, Selector):
            table = labelled_table(shops, model.algorithms, device, model.feature_names, tardy)
            picks = model.picks(table.features).cpu()
            names, cost = [model.algorithms[p] for p in picks.tolist()], table.cost_of(picks)
        else:
            assert isinstance(model, DispatchPolicy)
            rivals = dict.fromkeys([*HEURISTICS, card.get("single_best", HEURISTICS[0])])
            table = labelled_table(shops, rivals, device, tardy=tardy)
            names, cost = ["policy"] * len(shops), tardy_shares(model, shops)
        if tally is None:
            baseline = card.get("single_best", table.algorithms[table.single_best])
            tally = Tally(table.algorithms.index(baseline))
        if itemise:
            frame = per_instance(table, names, cost, tally.single_best).rename_axis("instance")
            rows.append(frame.set_axis(frame.index + tally.count).to_csv(header=not rows))
        tally.add_costs(table, cost)
        seen += len(table) * share_seen(table.features, card.get("trained_on", []))
    assert tally is not None
    text = (summary if selects else policy_summary)(
        tally.scores(), f"{tally.count:,} flow shops", baseline
    )
    return Evaluation(tally.scores(), baseline, seen / tally.count, text, "".join(rows))


def _parts(
    path: str | None, **settings: Any
) -> Iterable[tuple[list[FlowShopProblem], Tensor | None]]:
    if path is None:
        return [(generate(**settings), None)]
    return (shard[:2] for shard in load_dataset(path).shards())
