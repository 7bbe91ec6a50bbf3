"""The classic dispatch rules.

Every waiting job is given the machine that would end it soonest. Of the jobs whose machines could
then turn to them first, the rule picks the one with the least key. No rule looks at what happens
downstream, so the stages can be scheduled one after another.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from hybrid_sched.env.offers import first_open_stage, offers_at
from hybrid_sched.env.routes import Routes
from hybrid_sched.env.state import State
from hybrid_sched.env.tables import ShopTables
from hybrid_sched.env.timing import at_stage

DUE_LOOKAHEAD, SETUP_LOOKAHEAD = 3.0, 0.5
"""The two scales of `atc`, in mean operation times. They are the best of a small grid on plants."""

FAR = 1e9
"""In mean operation times, the due date of a job that has none. A key's other terms still count."""


class Queue(NamedTuple):
    """The jobs at a stage, each on the machine that would end it soonest: float64 [rows, jobs].

    Times are ticks, so that ties are exact, and moments are counted from now.
    """

    ready: Tensor  # when it arrived
    work: Tensor  # its time here
    setup: Tensor
    tail: Tensor  # its least time after this stage
    due: Tensor
    weight: Tensor
    unit: Tensor  # the shop's mean operation time: [rows, 1]

    @property
    def remaining(self) -> Tensor:
        return self.work + self.tail

    @property
    def slack(self) -> Tensor:
        return self.due - self.remaining


def _johnson(queue: Queue) -> Tensor:
    """Johnson's rule, with all later stages as the second machine."""
    return torch.where(queue.work < queue.tail, -1 / queue.work, 1 / queue.tail)


def _apparent_tardiness_cost(queue: Queue) -> Tensor:
    """Minus the log of Vepsalainen and Morton's index, with Lee and Pinedo's term for setups."""
    urgency = queue.slack.clamp(min=0) / DUE_LOOKAHEAD + queue.setup / SETUP_LOOKAHEAD
    return (queue.work / queue.weight).log() + urgency / queue.unit


KEYS: dict[str, Callable[[Queue], Tensor]] = {
    "fifo": lambda queue: queue.ready,
    "spt": lambda queue: queue.work,
    "lpt": lambda queue: -queue.work,
    "wspt": lambda queue: (queue.setup + queue.work) / queue.weight,
    "mwkr": lambda queue: -queue.remaining,
    "lwkr": lambda queue: queue.remaining,
    "johnson": _johnson,
    "edd": lambda queue: queue.due,
    "mdd": lambda queue: torch.maximum(queue.due, queue.remaining),
    "slack": lambda queue: queue.slack,
    "cr": lambda queue: queue.due / queue.remaining,
    "atc": _apparent_tardiness_cost,
    "sst": lambda queue: queue.setup,
}
"""Each rule's key for the jobs of a `Queue`. The least goes first; ties keep the jobs' order."""


def rule_actions(tables: ShopTables, routes: Routes, state: State, rules: Sequence[str]) -> Tensor:
    """Each row's action. Row r follows the rule r modulo the number of `rules`."""
    offers = offers_at(tables, state, first_open_stage(tables, state))
    end, machine = offers.end.min(dim=1, keepdim=True)
    work, start, setup = (
        table.gather(1, machine)[:, 0] for table in (offers.work, offers.start, offers.setup)
    )
    # A setup can be done before the job arrives, so it is the later of the two that counts.
    taken_up = torch.maximum(start - setup, state.ready)
    taken_up = taken_up.masked_fill(end[:, 0] == tables.never, tables.never)
    now = taken_up.amin(dim=1, keepdim=True)

    unit = routes.unit[state.shop, None].double()
    queue = Queue(
        ready=(state.ready - now).double(),
        work=work.double(),
        setup=setup.double(),
        tail=at_stage(routes.tail, state.shop, offers.stage).double(),
        due=torch.minimum(tables.due[state.shop] - now, (FAR * unit).ceil()),
        weight=tables.weight[state.shop],
        unit=unit,
    )
    keys = [
        KEYS[rule](Queue._make(part[place :: len(rules)] for part in queue))
        for place, rule in enumerate(rules)
    ]
    key = torch.stack(keys, dim=1).flatten(0, 1).nan_to_num()
    job = key.masked_fill(taken_up > now, torch.inf).argmin(dim=1, keepdim=True)
    return (machine[:, 0].gather(1, job) * key.shape[1] + job)[:, 0]
