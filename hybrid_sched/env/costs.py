"""Running rules or a policy on any list of shops, a batch at a time and on all the cores."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from hybrid_sched.compute import map_on_cores, numbered, one_thread
from hybrid_sched.env.batches import chunks_of
from hybrid_sched.env.environment import ShopEnv
from hybrid_sched.env.rollout import Policy, follow_rules, on_device, rollout
from hybrid_sched.shop.result import Problem

THREAD_ROWS = 400
"""Smaller batches spend their time in Python, where threads would only be in each other's way."""


def in_environments(
    work: Callable[[ShopEnv, list[int]], None],
    shops: Sequence[Problem],
    objectives: Sequence[str],
    samples: int,
    device: torch.device,
) -> None:
    """Call `work` with each batch's environment, and its shops' places in the list.

    Args:
        objectives: Each shop's.
        samples: The rows that `work` gives each shop.
    """
    device = numbered(device)

    def run(members: list[int]) -> None:
        with torch.no_grad():
            work(ShopEnv([shops[at] for at in members], objectives[members[0]], device), members)

    chunks = chunks_of(shops, objectives, samples, device)
    map_on_cores(run, [each for each in chunks if len(each) * samples >= THREAD_ROWS], device)
    with one_thread():
        for members in chunks:
            if len(members) * samples < THREAD_ROWS:
                run(members)


def objectives_of(shops: Sequence[Problem], objective: str | None) -> list[str]:
    return [objective or shop.default_objective for shop in shops]


def rule_costs(
    shops: Sequence[Problem], rules: Sequence[str], objective: str | None, device: torch.device
) -> Tensor:
    """The objective under each rule, or inf where it finds no schedule: float64 [shops, rules]."""
    costs = torch.empty(len(shops), len(rules), dtype=torch.float64, device=device)

    def run(env: ShopEnv, members: list[int]) -> None:
        last = follow_rules(env, rules)
        costs[members] = last.cost.masked_fill(last.failed, torch.inf).view(len(members), -1)

    if rules:
        in_environments(run, shops, objectives_of(shops, objective), len(rules), device)
    return costs


def policy_costs(
    shops: Sequence[Problem],
    policy: Policy,
    objective: str | None,
    device: torch.device,
    samples: int = 1,
) -> Tensor:
    """The objective of the best pass over each shop, or inf if all fail: float64 [shops]."""
    costs = torch.empty(len(shops), dtype=torch.float64, device=device)

    def run(env: ShopEnv, members: list[int]) -> None:
        last = rollout(env, ready, samples, batch_generator(env, members, seed=0))
        each = last.cost.masked_fill(last.failed, torch.inf)
        costs[members] = each.view(len(members), -1).amin(dim=1)

    with on_device(policy, device) as ready:
        in_environments(run, shops, objectives_of(shops, objective), samples, device)
    return costs


def batch_generator(env: ShopEnv, members: list[int], seed: int) -> torch.Generator:
    """A batch's own, so that its draws do not depend on what the other threads do."""
    return torch.Generator(env.device).manual_seed(seed + 2_654_435_761 * members[0])
