"""Keeping the weights that did best on the validation shops."""

from collections.abc import Mapping
from typing import Any

from torch import Tensor, nn

from hybrid_sched.errors import choice

SIGNS = {"val/cost": 1, "val/hit_rate": -1, "val/gap_closed": -1}
"""The figures that can decide, each with the sign that makes lower better."""


def snapshot(model: nn.Module) -> dict[str, Tensor]:
    return {name: value.detach().cpu().clone() for name, value in model.state_dict().items()}


class Best:
    """The best weights of each phase so far. With no `figure`, it keeps none.

    Attributes:
        phases: By phase, the `loss`, `step` and `weights` of its best report. They are plain
            values and tensors, so that a checkpoint can hold them.
    """

    def __init__(self, figure: str | None) -> None:
        self.figure = None if figure is None else choice("keep_best", figure, SIGNS)
        self.phases: dict[str, dict[str, Any]] = {}

    def loss(self, figures: Mapping[str, Any]) -> float:
        """The deciding one of the `figures`, signed so that lower is better."""
        assert self.figure is not None
        return SIGNS[self.figure] * float(figures[self.figure])

    def offer(self, model: nn.Module, phase: str, step: int, figures: Mapping[str, Any]) -> None:
        """Of two reports that tie, the later is kept, since it has had more training."""
        if self.figure is None:
            return
        loss = self.loss(figures)
        if phase not in self.phases or loss <= self.phases[phase]["loss"]:
            self.phases[phase] = {"loss": loss, "step": step, "weights": snapshot(model)}

    def restore(self, model: nn.Module, phase: str) -> None:
        if phase in self.phases:
            model.load_state_dict(self.phases[phase]["weights"])
