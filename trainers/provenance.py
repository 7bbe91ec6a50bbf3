"""What a run and its model remember of the shops that they were given."""

import json

from torch import nn

from hybrid_sched.flowshop.dataset import SuiteSplits
from hybrid_sched.learning import ShopMix


def fingerprint(data: SuiteSplits | ShopMix) -> str | None:
    """What must be the same when a run on files is resumed. Generated shops need none."""
    if data.own is not None:
        return str(data.own.about["fingerprint"])
    stored = isinstance(data, SuiteSplits) and data.dataset is not None
    return json.dumps(data.settings) if stored else None


def record_own_shops(model: nn.Module, data: SuiteSplits | ShopMix, earlier: str) -> None:
    """Add a user's shops to the new card, so that `evaluate` can leave them out.

    Args:
        earlier: The record of the model that training started from.
    """
    if record := earlier if data.own is None else data.own.record(data.sides, earlier):
        vars(model)["card"]["own_shops"] = record
