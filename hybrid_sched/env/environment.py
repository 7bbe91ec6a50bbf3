"""The batched environment in which a schedule is built one operation at a time."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from hybrid_sched.compute import Device, numbered, resolve_device
from hybrid_sched.env.batches import as_problems, common_objective
from hybrid_sched.env.observing.observation import SHORTLIST, Observation, observe
from hybrid_sched.env.observing.outlook import Outlook
from hybrid_sched.env.replay import actions_in, results_of
from hybrid_sched.env.routes import Routes
from hybrid_sched.env.rules import KEYS, rule_actions
from hybrid_sched.env.state import State, first_state
from hybrid_sched.env.tables import ShopTables
from hybrid_sched.env.timing import all_pairs, timing_of
from hybrid_sched.env.transition import advance, worst_cost
from hybrid_sched.errors import InputError, choice, whole_number
from hybrid_sched.shop.given import check
from hybrid_sched.shop.result import Problem, Result

MAX_CELLS = 2 * 10**8
"""The limit on rows × stages × machines × jobs."""

MAX_CANDIDATES = 10**7
"""The limit on rows × shortlist. Their inputs then take 2 GB."""


class ShopEnv:
    """Builds schedules for a batch of shops, which may differ in size and in features.

    An action names a job and a machine. That job's next operation is put after the machine's last
    one, as early as the rules allow. Any job may be named at any step, so a machine can be left
    idle for a job that is still to come, and some sequence of actions is optimal.

    Args:
        shops: `Shop`s, or their special cases.
        objective: One of `OBJECTIVES`. By default, the one that the shops have as theirs.
        device: Where the tensors live.

    Attributes:
        stages: The most stages of any shop. Smaller shops are padded.
        machines: The most machines at a stage.
        jobs: The most jobs.
        steps: The most operations. After that many steps, every episode is over.

    Raises:
        InputError: If there is no shop, the batch is too large, or the shops' objectives differ.

    Example:
        >>> import hybrid_sched as hs
        >>> shop = hs.Shop([hs.Stage([4, 2, 6], machines=2), hs.Stage([3, 5, 1])], due=[9, 8, 7])
        >>> env = hs.ShopEnv([shop], objective="makespan")
        >>> state = env.reset()
        >>> for _ in range(env.steps):
        ...     state, reward = env.step(state, env.rule_actions(state, "spt"))
        >>> state.cost.tolist()
        [11.0]
    """

    def __init__(
        self, shops: Iterable[Problem], objective: str | None = None, device: Device = "cpu"
    ) -> None:
        self.shops = as_problems(shops)
        if not self.shops:
            raise InputError("An environment needs at least one shop.")
        self.objective = common_objective(self.shops, objective)
        self.device = numbered(resolve_device(device))
        self.tables = ShopTables.of([shop.as_shop().ticks for shop in self.shops], self.device)
        _, self.stages, self.machines, self.jobs = self.tables.work.shape
        self.routes = Routes.of(self.tables)
        self.steps = int(self.routes.visits.sum(dim=(1, 2)).max())
        self._worst = worst_cost(self.tables, self.objective)
        finished = torch.zeros_like(self.tables.work[:, :1], dtype=torch.bool)
        self._allowed = torch.cat([self.tables.work < self.tables.never, finished], dim=1)

    def reset(self, samples: int = 1) -> State:
        """The state in which nothing is placed yet.

        Args:
            samples: The rows for each shop, which follow each other and share its tables.

        Returns:
            A `State` with shops × samples rows.

        Raises:
            InputError: If that would be too many.
        """
        most = max(MAX_CELLS // self.tables.work.numel(), 1)
        return first_state(self.tables, whole_number("samples", samples, most=most))

    def step(self, state: State, action: Tensor) -> tuple[State, Tensor]:
        """Place one operation in each row. It never waits for the device, and it can be compiled.

        A row that is done ignores its action. An action outside the mask ends its episode as
        `failed`, at a cost above that of any schedule.

        Args:
            state: Where to go on from. It is not changed.
            action: For each row, `machine × self.jobs + job`, with both counted from 0.

        Returns:
            The next state, and each row's reward. An episode's rewards sum to minus its cost.

        Raises:
            InputError: If there is not one whole number for each row.
        """
        action = torch.as_tensor(action, device=self.device)
        if action.shape != state.shop.shape or action.is_floating_point():
            raise InputError(
                f"action must hold a whole number for each row, [{len(state.shop)}], but it is "
                f"{action.dtype} {list(action.shape)}."
            )
        after = advance(self.tables, self.objective, state, action.long(), self._worst)
        return after, state.cost - after.cost

    def mask(self, state: State) -> Tensor:
        """Which actions are legal in that `state`: bool [rows, machines × jobs].

        A row that is done has only action 0. So has one that pins or downtime have left with no
        way on, which then fails.
        """
        if self.tables.has_dead_ends:
            legal = torch.zeros_like(self._allowed[state.shop, 0])
            for stage in range(self.stages):
                pairs = all_pairs(self.tables, state, torch.full_like(state.shop, stage))
                legal = legal | (timing_of(self.tables, state, pairs).end < self.tables.never)
        else:
            own = state.stage[:, None, None].expand(-1, 1, self.machines, -1)
            legal = self._allowed.index_select(0, state.shop).gather(1, own)
        # Bytes are reduced many times faster than truth values.
        flags = legal.flatten(1).view(torch.uint8) * (~state.failed).view(torch.uint8)[:, None]
        flags[:, 0] |= 1 - flags.amax(dim=1)
        return flags.view(torch.bool)

    def observe(self, state: State, shortlist: int = SHORTLIST) -> Observation:
        """What a policy sees of a `state`: up to `shortlist` promising actions."""
        count = whole_number("shortlist", shortlist, most=MAX_CANDIDATES // len(state.shop))
        return observe(self.tables, self.routes, self.outlook, state, count)

    def rule_actions(self, state: State, rules: str | Sequence[str]) -> Tensor:
        """A dispatch rule's actions in a `state`. Several `rules` take the rows in turn."""
        names = [rules] if isinstance(rules, str) else rules
        names = [choice("rule", name, KEYS) for name in names]
        if not names or len(state.shop) % len(names):
            raise InputError(f"{len(names)} rules cannot share {len(state.shop)} rows evenly.")
        return rule_actions(self.tables, self.routes, state, names)

    def random_actions(self, state: State, generator: torch.Generator | None = None) -> Tensor:
        """A random legal job and machine for each row of the `state`, drawn by the `generator`."""
        legal = self.mask(state).view(torch.uint8).unflatten(1, (self.machines, self.jobs))
        job = _random_flag(legal.amax(dim=1), generator)
        of_job = legal.gather(2, job[..., None].expand(-1, self.machines, 1))[..., 0]
        return (_random_flag(of_job, generator) * self.jobs + job)[:, 0]

    def results(self, state: State) -> list[Result]:
        """Check the schedules of a finished `state`.

        Returns:
            A `Result` for each row, with a proved bound.

        Raises:
            InputError: If an episode is not over, or has failed.
        """
        return results_of(self.shops, state, "environment", (self.objective,))

    def actions_of(self, schedules: Iterable[Any]) -> Tensor:
        """Turn schedules into actions. Needless waiting is lost, so no objective gets worse.

        Args:
            schedules: A `Result` or a DataFrame for each shop, as `check` takes them.

        Returns:
            The actions in their order: [steps, shops].

        Raises:
            InputError: If one is missing, or breaks a rule of its shop.
        """
        if len(given := list(schedules)) != len(self.shops):
            raise InputError(f"There are {len(given):,} schedules for {len(self.shops):,} shops.")
        actions = np.zeros((self.steps, len(given)), np.int64)
        for column, shop, schedule in zip(actions.T, self.shops, given, strict=True):
            checked = isinstance(schedule, Result) and schedule.problem is shop
            own = actions_in(schedule if checked else check(shop, schedule), self.jobs)
            column[: len(own)] = own
        return torch.from_numpy(actions).to(self.device)

    @cached_property
    def outlook(self) -> Outlook:
        """The machines' prices and what follows from them. They are found on first use."""
        return Outlook.of(self.shops, self.tables, self.routes, self.objective)

    def __repr__(self) -> str:
        return f"ShopEnv({len(self.shops):,} shops, {self.objective}, {self.steps:,} steps)"


def _random_flag(flags: Tensor, generator: torch.Generator | None) -> Tensor:
    """The place of one of each row's ones: [rows, 1]."""
    count = flags.cumsum(dim=1, dtype=torch.int32)
    draw = torch.rand(len(flags), 1, generator=generator, device=flags.device, dtype=torch.float64)
    return torch.searchsorted(count, (draw * count[:, -1:]).int(), right=True)
