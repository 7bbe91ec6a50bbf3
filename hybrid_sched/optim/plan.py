"""An optimizer and a length of training, from plain settings."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pkgutil import resolve_name
from typing import Any, Self

from torch import nn
from torch.optim import Optimizer

from hybrid_sched.errors import whole_number


@dataclass(frozen=True)
class Plan:
    """How each stage of a network is optimised."""

    optimizer: Callable[[Iterator[nn.Parameter]], Optimizer]
    unit: str  # what a step is called
    steps: int  # in a stage
    reports: int  # in a stage

    @classmethod
    def of(cls, config: Mapping[str, Any], reports: int = 1) -> Self:
        """From the optimizer's class in `_target_`, its `generations` or `steps`, and arguments."""
        settings = dict(config)
        unit = "generations" if "generations" in settings else "steps"
        steps, kind = whole_number(unit, settings.pop(unit, None)), settings.pop("_target_")
        return cls(partial(resolve_name(kind), **settings), unit, steps, min(reports, steps))

    def steps_after(self, epochs: int) -> int:
        """Steps done over all stages. An epoch is the run of steps between two reports."""
        return math.ceil(epochs * self.steps / self.reports)
