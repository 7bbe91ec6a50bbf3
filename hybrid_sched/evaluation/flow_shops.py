"""Scoring a selector or a policy on flow shops, a shard at a time."""

from collections.abc import Iterable, Sequence

import torch
from torch import nn

from hybrid_sched.evaluation.shops import Chosen, Evaluation, seen_note
from hybrid_sched.flowshop.dataset import labelled_table
from hybrid_sched.flowshop.dataset.batches import known_labels
from hybrid_sched.flowshop.names import HEURISTICS
from hybrid_sched.flowshop.problem import FlowShopProblem
from hybrid_sched.nn import DispatchPolicy, Selector
from hybrid_sched.nn.policies.training import tardy_shares
from hybrid_sched.selection.metrics import Tally, per_instance
from hybrid_sched.selection.sketch import share_seen
from hybrid_sched.selection.summaries import policy_summary, summary
from hybrid_sched.zoo.cards import card_of


def score_on_flow_shops(
    model: nn.Module,
    chosen: Chosen[Iterable[Sequence[FlowShopProblem]]],
    device: torch.device,
    itemise: bool,
) -> Evaluation:
    """Beside the single best heuristic and the best of all. With `itemise`, also shop by shop."""
    card, tally, seen = card_of(model), None, 0.0
    rows: list[str] = []
    for shops in chosen.shops:
        tardy = known_labels(shops)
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
            frame = per_instance(table, names, cost, tally.single_best)
            rows.append(chosen.as_csv(frame, first=tally.count))
        tally.add_costs(table, cost)
        seen += len(table) * share_seen(table.features, card.get("trained_on", []))
    assert tally is not None
    describe, share = summary if isinstance(model, Selector) else policy_summary, seen / tally.count
    return Evaluation(
        tally.scores() | {"single_best": baseline, "share_trained_on": share},
        describe(tally.scores(), f"{tally.count:,} flow shops", baseline),
        "".join(rows),
        [*chosen.notes, *seen_note(share)],
    )
