"""A trained selector's card: its data, its scores, and the command that retrains it."""

from collections.abc import Mapping
from typing import Any

from torch import nn

from hybrid_sched.selection.metrics import summary
from hybrid_sched.selection.sketch import sketch
from hybrid_sched.selection.table import SelectionTable
from hybrid_sched.zoo.catalogue import create_model, list_models
from hybrid_sched.zoo.registry import describe


def write_card(
    model: nn.Module,
    tables: Mapping[str, SelectionTable],
    test_scores: Mapping[str, float],
    data: Mapping[str, Any],
    command: str,
) -> None:
    """Give the model a card for its training on `tables`, which `data` describes."""
    train = tables["train"]
    vars(model)["card"] = {
        "command": command,
        "data": {key: value for key, value in data.items() if key != "_target_"},
        "instances": {split: len(table) for split, table in tables.items()},
        "single_best": train.algorithms[train.single_best],
        "scores": dict(test_scores),
        "trained_on": sketch(train.features, card_of(model).get("trained_on", ())),
    }


def card_of(model: nn.Module) -> dict[str, Any]:
    """The model's card; empty if it has none."""
    return getattr(model, "card", {})


def card_text(model: nn.Module) -> str:
    (name, settings), card = describe(model), card_of(model)
    shown = {key: value for key, value in settings.items() if not isinstance(value, list)}
    weights = sum(parameter.numel() for parameter in model.parameters())
    lines = [f"{name}, {weights:,} weights", f"Settings: {_pairs(shown)}"]
    if "scores" in card:
        counts = card["instances"]
        lines += [
            f"Data: {counts['train']:,} generated flow shops; {_pairs(card['data'])}",
            f"Retrain: {card['command']}",
            "",
            summary(
                card["scores"], f"Test set, {counts['test']:,} flow shops", card["single_best"]
            ),
        ]
    return "\n".join(lines)


def listing() -> str:
    """Every name, with the test scores of those that ship with weights."""
    names, shipped = list_models(), list_models(pretrained=True)
    width = max(map(len, names))
    lines = [f"{'Model':<{width}}   Hit rate (single best)   Tardy jobs (single best)"]
    for name in names:
        figures = "no pretrained weights"
        if name in shipped:
            scores = card_of(create_model(name, pretrained=True))["scores"]
            hits, cost = (
                f"{scores[key]:.2%} ({scores[f'single_best_{key}']:.2%})"
                for key in ("hit_rate", "cost")
            )
            figures = f"{hits:<22}   {cost}"
        lines.append(f"{name:<{width}}   {figures}")
    return "\n".join(lines)


def _pairs(settings: Mapping[str, Any]) -> str:
    given = {key: value for key, value in settings.items() if value not in (None, [])}
    return ", ".join(f"{key}={value}" for key, value in given.items())
