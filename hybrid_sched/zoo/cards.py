"""A trained model's card: its data, its scores, and the command that retrains it."""

from collections.abc import Mapping, Sequence
from typing import Any

from torch import nn

from hybrid_sched.io.text import printable, text_table
from hybrid_sched.nn import DispatchPolicy
from hybrid_sched.selection.metrics import relative_cost
from hybrid_sched.selection.summaries import (
    kinds_summary,
    policy_summary,
    rules_summary,
    summary,
    table_summary,
)
from hybrid_sched.zoo.catalogue import create_model, list_models
from hybrid_sched.zoo.registry import describe


def write_card(
    model: nn.Module,
    command: str,
    data: Mapping[str, Any],
    instances: Mapping[str, int],
    single_best: str,
    test_scores: Mapping[str, float],
    trained_on: Sequence[int] = (),
) -> None:
    vars(model)["card"] = {
        "command": command,
        "data": dict(data),
        "instances": dict(instances),
        "single_best": single_best,
        "scores": dict(test_scores),
        "trained_on": list(trained_on),
    }


def write_policy_card(
    model: nn.Module, command: str, data: Mapping[str, Any], test_scores: Mapping[str, Any]
) -> None:
    """For the general shop, where there are scores for each kind of shop."""
    vars(model)["card"] = {"command": command, "data": dict(data), "kinds": dict(test_scores)}


def own_record(model: nn.Module) -> str:
    """Which of a user's shops the model was trained on; see `OwnShops.record`."""
    return str(card_of(model).get("own_shops", ""))


def card_of(model: nn.Module) -> dict[str, Any]:
    """The model's card; empty if it has none."""
    return getattr(model, "card", {})


def card_text(model: nn.Module) -> str:
    (name, settings), card = describe(model), card_of(model)
    shown = {key: value for key, value in settings.items() if not isinstance(value, list)}
    weights = sum(parameter.numel() for parameter in model.parameters())
    lines = [f"{name}, {weights:,} weights", f"Settings: {_pairs(shown)}"]
    if "scores" in card:
        counts, scores, baseline = card["instances"], card["scores"], card["single_best"]
        if "rows" in counts:
            table = table_summary(scores, counts["rows"], baseline, card["data"])
        elif getattr(model, "for_general_shops", False):
            lines += _general_data(card["data"])
            table = rules_summary(scores, f"Test set, {counts['test']:,} shops", baseline)
        else:
            lines.append(_flow_shop_data(card["data"], counts["train"]))
            render = policy_summary if isinstance(model, DispatchPolicy) else summary
            table = render(scores, f"Test set, {counts['test']:,} flow shops", baseline)
        lines += [f"Retrain: {card['command']}", "", table]
    if "kinds" in card:
        lines += _general_data(card["data"])
        lines += [f"Retrain: {card['command']}", "", kinds_summary(card["kinds"], "Test set")]
    return "\n".join(lines)


def listing() -> str:
    """Every name, with the test scores of those that ship with weights."""
    shipped, rows = list_models(pretrained=True), []
    for name in list_models():
        card = card_of(create_model(name, pretrained=True)) if name in shipped else {}
        rows.append([name, *_headline(card)])
    headings = [
        "Model",
        "Hit rate (single best)",
        "Tardy jobs (single best)",
        "Against the best rule",
    ]
    return text_table(headings, rows, left=4)


def _headline(card: Mapping[str, Any]) -> list[str]:
    if not card:
        return ["no pretrained weights", "", ""]
    if "kinds" in card:
        return ["", "", f"{relative_cost(card['kinds']) - 1:+.1%}"]
    scores = card["scores"]
    hits, cost = (
        f"{scores[k]:.2%} ({scores[f'single_best_{k}']:.2%})" for k in ("hit_rate", "cost")
    )
    if "kinds" in card["data"]:
        return [hits, "", f"{scores['cost'] / scores['single_best_cost'] - 1:+.1%}"]
    return [hits, cost, ""]


def _flow_shop_data(data: Mapping[str, Any], count: int) -> str:
    if "source" in data:
        return _own_data(data)
    return f"Data: {count:,} generated flow shops; {_pairs(data)}"


def _own_data(data: Mapping[str, Any]) -> str:
    rest = {key: value for key, value in data.items() if key not in ("source", "shops")}
    return f"Data: {data['shops']:,} shops from {printable(data['source'])}; {_pairs(rest)}"


def _general_data(data: Mapping[str, Any]) -> list[str]:
    if "source" in data:
        return [_own_data(data)]
    kinds = [f"  {name}: {_pairs(kind)}" for name, kind in data["kinds"].items()]
    return [f"Data: generated shops of these kinds, with seed={data['seed']}", *kinds]


def _pairs(settings: Mapping[str, Any]) -> str:
    given = {key: value for key, value in settings.items() if value not in (None, [])}
    return ", ".join(f"{key}={value}" for key, value in given.items())
