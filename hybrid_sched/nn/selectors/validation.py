"""Cross-validation of a selector, with the folds shared among the cores."""

from collections.abc import Sequence
from copy import deepcopy

import torch
from torch import Tensor

from hybrid_sched.compute import map_on_cores
from hybrid_sched.nn.selectors.base import Selector
from hybrid_sched.optim.plan import Plan
from hybrid_sched.selection.table import SelectionTable


def held_out_picks(
    model: Selector, table: SelectionTable, folds: Sequence[Tensor], plan: Plan, seed: int
) -> list[Tensor]:
    """For the rows that each fold marks, the picks of a copy of `model` trained on the others.

    Each is [2, rows]: those picks, and the single best algorithm on the others.
    """
    device = model.trained.device
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        trainers = {number: deepcopy(model).trainer(plan, seed) for number in range(len(folds))}

    def run(number: int) -> Tensor:
        others = table.rows(~folds[number])
        picks = trainers.pop(number)(others).picks(table.features[folds[number]]).cpu()
        return torch.stack([picks, torch.full_like(picks, others.single_best)])

    return map_on_cores(run, range(len(folds)), device)
