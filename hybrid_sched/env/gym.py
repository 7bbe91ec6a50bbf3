"""The environment under Gymnasium's interface. It needs the extra `gym`."""

from collections.abc import Iterable
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from hybrid_sched.env.batches import as_problems, common_objective
from hybrid_sched.env.environment import ShopEnv
from hybrid_sched.env.observing.inputs import PAIR_INPUTS, SHOP_INPUTS
from hybrid_sched.env.observing.observation import LIMIT, SHORTLIST
from hybrid_sched.errors import InputError, whole_number
from hybrid_sched.shop.result import Problem

Seen = dict[str, NDArray[Any]]


class GymShop(gymnasium.Env[Seen, Any]):
    """One episode at a time, on a shop that is drawn from a list.

    An action is a place on the shortlist, so the spaces are the same for shops of any size. A place
    outside `action_mask` counts as the first. The last step's `info` has the checked `result`, or
    None if pins or downtime left no way on.

    Args:
        shops: Those to draw from. `reset(options={"shop": number})` picks one.
        objective: One of `OBJECTIVES`. By default, the one that the shops have as theirs.
        shortlist: The candidates at each step.

    Raises:
        InputError: If there is no shop, or the shops' objectives differ.
    """

    def __init__(
        self, shops: Iterable[Problem], objective: str | None = None, shortlist: int = SHORTLIST
    ) -> None:
        self.shops, self.shortlist = as_problems(shops), whole_number("shortlist", shortlist)
        if not self.shops:
            raise InputError("An environment needs at least one shop.")
        self.objective = common_objective(self.shops, objective)
        self.action_space = spaces.Discrete(self.shortlist)
        observations: spaces.Space[Any] = spaces.Dict(
            pairs=spaces.Box(-LIMIT, LIMIT, (self.shortlist, len(PAIR_INPUTS))),
            shop=spaces.Box(-LIMIT, LIMIT, (len(SHOP_INPUTS),)),
            action_mask=spaces.MultiBinary(self.shortlist),
        )
        self.observation_space = observations

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Seen, dict[str, Any]]:
        super().reset(seed=seed)
        number = (options or {}).get("shop", self.np_random.integers(len(self.shops)))
        number = whole_number("shop", number, least=0, most=len(self.shops) - 1)
        self._env = ShopEnv([self.shops[number]], self.objective)
        self._state = self._env.reset()
        return self._observe(), {"shop": number}

    def step(self, action: Any) -> tuple[Seen, float, bool, bool, dict[str, Any]]:
        place = whole_number("action", int(action), least=0, most=self.shortlist - 1)
        chosen = self._seen.actions[:, place if self.action_masks()[place] else 0]
        self._state, reward = self._env.step(self._state, chosen)
        info, over = {}, bool(self._state.done)
        if over:
            info["result"] = None if self._state.failed else self._env.results(self._state)[0]
        return self._observe(), float(reward), over, False, info

    def action_masks(self) -> NDArray[np.bool]:
        """Which places hold a candidate, under the name that maskable PPO looks for."""
        return self._seen.mask[0].numpy().copy()

    def _observe(self) -> Seen:
        self._seen = self._env.observe(self._state, self.shortlist)
        return {
            "pairs": self._seen.pairs[0].numpy().copy(),
            "shop": self._seen.shop[0].numpy().copy(),
            "action_mask": self.action_masks().astype(np.int8),
        }
