"""An optimizer and a length of training, from plain settings."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any, Self

from torch import nn
from torch.optim import Optimizer

from hybrid_sched.errors import whole_number
from hybrid_sched.targets import pop_target


@dataclass(frozen=True)
class Plan:
    """How each phase of a network is optimised."""

    optimizer: Callable[[Iterator[nn.Parameter]], Optimizer]
    unit: str  # what a step is called
    steps: int  # in a phase
    reports: int = 1  # in a phase
    decay: bool = False  # whether the learning rate falls to 0 over a phase, on a cosine

    @classmethod
    def of(cls, config: Mapping[str, Any], reports: int = 1) -> Self:
        """From the optimizer's class in `_target_`, its `generations` or `steps`, and arguments."""
        settings = dict(config)
        unit = "generations" if "generations" in settings else "steps"
        steps, kind = whole_number(unit, settings.pop(unit, None)), pop_target(settings)
        decay = bool(settings.pop("decay", False))
        return cls(partial(kind, **settings), unit, steps, min(reports, steps), decay)

    def spans(self, done: int = 0) -> list[range]:
        """A phase's steps after the first `done`, in the runs between two reports."""
        ends = [math.ceil(report * self.steps / self.reports) for report in range(self.reports + 1)]
        return [range(max(first, done), stop) for first, stop in pairwise(ends) if stop > done]

    def set_rate(self, optimizer: Optimizer, step: int) -> None:
        for group in optimizer.param_groups if self.decay else ():
            share = (1 + math.cos(math.pi * step / self.steps)) / 2
            group["lr"] = group.setdefault("initial_lr", group["lr"]) * share
