"""A state as a policy gets it."""

from typing import NamedTuple

import torch
from torch import Tensor

from hybrid_sched.env.observing.forecast import forecast_of
from hybrid_sched.env.observing.inputs import Scene, inputs_of
from hybrid_sched.env.observing.outlook import Outlook
from hybrid_sched.env.observing.shortlist import shortlist_of, stage_in_turn
from hybrid_sched.env.offers import offers_at
from hybrid_sched.env.routes import Routes
from hybrid_sched.env.state import State
from hybrid_sched.env.tables import ShopTables

SHORTLIST = 16
"""The candidates that a policy sees, unless it has a `shortlist` of its own."""

LIMIT = 4.0
"""Inputs are bent towards ± this, so that a large shop shows a network nothing far out of range."""


class Observation(NamedTuple):
    """Some candidate actions for each row. A policy maps it to logits [rows, candidates].

    Attributes:
        pairs: The `PAIR_INPUTS` of each candidate, or zeros: [rows, candidates, inputs].
        shop: The `SHOP_INPUTS`: [rows, inputs].
        mask: Which candidates may be picked: [rows, candidates]. The first always may.
        actions: The action that each stands for: [rows, candidates].
    """

    pairs: Tensor
    shop: Tensor
    mask: Tensor
    actions: Tensor


def observe(
    tables: ShopTables, routes: Routes, outlook: Outlook, state: State, count: int
) -> Observation:
    offers = offers_at(tables, state, stage_in_turn(tables, routes, state))
    forecast = forecast_of(tables, routes, outlook, state, offers)
    listed = shortlist_of(tables, outlook, state, offers, forecast, count)
    pairs, shop = inputs_of(Scene(tables, outlook, state, offers, forecast, listed))
    valid = listed.valid & ~state.failed[:, None]
    mask = torch.cat([torch.ones_like(valid[:, :1]), valid[:, 1:]], dim=1)
    return Observation(
        pairs=_bent(torch.stack(pairs), valid).permute(1, 2, 0),
        shop=_bent(torch.stack(shop), valid[:, 0]).T,
        mask=mask,
        actions=listed.action,
    )


def _bent(inputs: Tensor, valid: Tensor) -> Tensor:
    """Nearly the same where they are small. Those that are not `valid` become 0."""
    return inputs.div_(inputs.abs().add_(LIMIT)).mul_(valid * LIMIT)
