"""Running a policy or a dispatch rule to the end of its episodes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from itertools import chain
from typing import Any

import torch
from torch import Tensor, nn

from hybrid_sched.compute import evaluating, numbered
from hybrid_sched.env.environment import ShopEnv
from hybrid_sched.env.observing.observation import SHORTLIST, Observation
from hybrid_sched.env.state import State
from hybrid_sched.errors import InputError, whole_number
from hybrid_sched.threads import stop_if_told

Policy = Callable[[Observation], Tensor]
"""Maps an observation to logits [rows, candidates]. It is a Module, as a rule."""

MAX_SAMPLES = 4096


def play(env: ShopEnv, state: State, act: Callable[[State], Tensor]) -> State:
    """The last state, if `act` gives each state's actions."""
    for _ in range(env.steps):
        stop_if_told()
        state, _ = env.step(state, act(state))
    return state


def follow_rules(env: ShopEnv, rules: Sequence[str]) -> State:
    """The last state, with a row for each shop and each of the `rules`."""
    with torch.no_grad():
        return play(env, env.reset(len(rules)), lambda state: env.rule_actions(state, rules))


def rollout(
    env: ShopEnv,
    policy: Policy,
    samples: int = 1,
    generator: torch.Generator | None = None,
) -> State:
    """Let a policy schedule every shop, in evaluation mode and without gradients.

    Args:
        env: The shops.
        policy: It maps an `Observation` to logits.
        samples: The passes for each shop. The first takes the highest logit at every step, and the
            others draw from their softmax.
        generator: It makes the draws, on the environment's device.

    Returns:
        The last state, with shops × samples rows.

    Raises:
        InputError: If the logits have the wrong shape, or are not numbers.

    Example:
        >>> import hybrid_sched as hs
        >>> env = hs.ShopEnv(hs.generate_shops("ffsp", count=2, jobs=5))
        >>> policy = hs.create_model("ffsp_policy", pretrained=True)
        >>> hs.rollout(env, policy, samples=4).cost.shape
        torch.Size([8])
    """
    if not isinstance(env, ShopEnv):
        raise InputError("rollout takes a ShopEnv and then a policy. Make one with ShopEnv(shops).")
    first = env.reset(whole_number("samples", samples, most=MAX_SAMPLES))
    draws = torch.arange(len(first.shop), device=env.device)[:, None] % samples > 0
    valid = torch.ones((), dtype=torch.bool, device=env.device)

    def act(state: State) -> Tensor:
        seen = env.observe(state, shortlist_size(policy))
        logits = logits_of(ready, seen)
        valid.logical_and_(logits.amax(dim=1).isfinite().all())
        if samples > 1:
            logits = logits + draws * gumbel_noise(logits, generator)
        return seen.actions.gather(1, logits.argmax(dim=1, keepdim=True))[:, 0]

    with torch.no_grad(), on_device(policy, env.device) as ready:
        last = play(env, first, act)
    if not valid:
        raise InputError("The policy gave nan or inf for a logit. Its training may have diverged.")
    return last


@contextmanager
def on_device(policy: Policy, device: torch.device) -> Iterator[Policy]:
    """The policy in evaluation mode; a copy of it, if it lives on another device."""
    check_policy(policy)
    if not isinstance(policy, nn.Module):
        yield policy
        return
    held = chain(policy.parameters(), policy.buffers())
    if any(tensor.device != numbered(device) for tensor in held):
        policy = deepcopy(policy).to(device)
    with evaluating(policy):
        yield policy


def shortlist_size(policy: Policy) -> int:
    """The candidates that the policy asks to see."""
    return int(getattr(policy, "shortlist", SHORTLIST))


def logits_of(policy: Policy, seen: Observation) -> Tensor:
    """The policy's, with −inf outside the mask: [rows, candidates]."""
    own = next(policy.parameters(), seen.pairs) if isinstance(policy, nn.Module) else seen.pairs
    logits = policy(seen._replace(pairs=seen.pairs.to(own.dtype), shop=seen.shop.to(own.dtype)))
    if not isinstance(logits, Tensor) or logits.shape != seen.mask.shape:
        found = list(logits.shape) if isinstance(logits, Tensor) else type(logits).__name__
        name = type(policy).__name__ if isinstance(policy, nn.Module) else "it"
        raise InputError(
            f"A policy must return a logit for each candidate, {list(seen.mask.shape)}, but "
            f"{name} returned {found}."
        )
    return logits.float().masked_fill(~seen.mask, -torch.inf)


def check_policy(model: Any) -> None:
    """Refuse a model of the zoo that is no policy for the general shop."""
    ours = type(model).__module__.startswith("hybrid_sched.")
    is_other = hasattr(model, "for_flow_shops")  # a selector, or a dispatch_policy
    if not callable(model) or is_other or (ours and not hasattr(model, "shortlist")):
        raise InputError(
            "model must be a policy, which maps an Observation to logits as shop_policy does, not "
            f"a {type(model).__name__}."
        )


def gumbel_noise(logits: Tensor, generator: torch.Generator | None) -> Tensor:
    """With this added, the highest logit is a draw from their softmax."""
    uniform = torch.rand(logits.shape, generator=generator, device=logits.device)
    return -(-uniform.clamp(min=torch.finfo(uniform.dtype).tiny).log()).log()
