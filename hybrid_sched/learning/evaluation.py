"""Scoring a policy or a selector on general shops."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import torch
from torch import nn

from hybrid_sched.env.rollout import MAX_SAMPLES, check_policy
from hybrid_sched.errors import InputError, whole_number
from hybrid_sched.learning.comparison import Comparison
from hybrid_sched.learning.labelled import table_of
from hybrid_sched.learning.mix import ShopMix
from hybrid_sched.nn import Selector
from hybrid_sched.selection.metrics import per_instance, relative_cost, score
from hybrid_sched.selection.summaries import kinds_summary, rules_summary
from hybrid_sched.zoo.cards import card_of


class Evaluation(NamedTuple):
    scores: dict[str, Any]
    summary: str
    csv: str  # a row a shop


def is_for_general_shops(model: nn.Module) -> bool:
    """Whether it is a policy, or a selector among the dispatch rules."""
    if isinstance(model, Selector):
        return model.for_general_shops
    try:
        check_policy(model)
    except InputError:
        return False
    return True


def evaluate(
    model: nn.Module, data: Mapping[str, Any], device: torch.device, samples: int = 1
) -> Evaluation:
    """On the test shops of the `ShopMix` with those settings, which no run trains on."""
    if data.get("_target_") != "hybrid_sched.learning.ShopMix":
        raise InputError("This model is for general shops. Use data=mix, data=plants or data=ffsp.")
    mix = ShopMix(**{name: value for name, value in data.items() if name != "_target_"})
    samples = whole_number("samples", samples, most=MAX_SAMPLES)
    if isinstance(model, Selector):
        return _of_selector(model, mix, device)
    comparison = Comparison(mix.fixed("test"), device)
    costs = comparison.costs(model, device, samples)
    scores = comparison.scores(costs)
    summary = kinds_summary(scores, "One pass" if samples == 1 else f"Best of {samples:,}")
    return Evaluation(
        {"cost": relative_cost(scores), "kinds": scores}, summary, comparison.csv(costs)
    )


def _of_selector(model: Selector, mix: ShopMix, device: torch.device) -> Evaluation:
    model.check_trained()
    table = table_of(mix.fixed("test").values(), model.algorithms, device)
    picks, baseline = model.picks(table.features).cpu(), card_of(model).get("single_best")
    single_best = table.single_best if baseline is None else model.algorithms.index(baseline)
    scores, name = score(table, picks, single_best), model.algorithms[single_best]
    names = [model.algorithms[pick] for pick in picks.tolist()]
    rows = per_instance(table, names, table.cost_of(picks), single_best).rename_axis("instance")
    summary = rules_summary(scores, f"{len(table):,} shops", name)
    return Evaluation(scores | {"single_best": name}, summary, rows.to_csv())
