"""Scoring a policy or a selector on general shops."""

import torch
from torch import nn

from hybrid_sched.evaluation.shops import Chosen, Evaluation
from hybrid_sched.learning.comparison import Comparison
from hybrid_sched.learning.labelled import table_of
from hybrid_sched.learning.mix import Batch
from hybrid_sched.nn import Selector
from hybrid_sched.selection.metrics import per_instance, relative_cost, score
from hybrid_sched.selection.summaries import kinds_summary, rules_summary
from hybrid_sched.zoo.cards import card_of


def score_on_general_shops(
    model: nn.Module, chosen: Chosen[dict[str, Batch]], device: torch.device, samples: int
) -> Evaluation:
    """Beside the best single rule and the best of all; a policy also beside the search."""
    if isinstance(model, Selector):
        return _of_selector(model, chosen, device)
    comparison = Comparison(chosen.shops, device)
    costs = comparison.costs(model, device, samples)
    scores, frame = comparison.scores(costs), comparison.frame(costs)
    return Evaluation(
        {"cost": relative_cost(scores), "kinds": scores},
        kinds_summary(scores, "One pass" if samples == 1 else f"Best of {samples:,}"),
        frame.to_csv() if chosen.names is None else chosen.as_csv(frame),
        chosen.notes,
    )


def _of_selector(
    model: Selector, chosen: Chosen[dict[str, Batch]], device: torch.device
) -> Evaluation:
    table = table_of(chosen.shops.values(), model.algorithms, device)
    picks, baseline = model.picks(table.features).cpu(), card_of(model).get("single_best")
    single_best = table.single_best if baseline is None else model.algorithms.index(baseline)
    scores, name = score(table, picks, single_best), model.algorithms[single_best]
    names = [model.algorithms[pick] for pick in picks.tolist()]
    rows = per_instance(table, names, table.cost_of(picks), single_best)
    summary = rules_summary(scores, f"{len(table):,} shops", name)
    return Evaluation(scores | {"single_best": name}, summary, chosen.as_csv(rows), chosen.notes)
