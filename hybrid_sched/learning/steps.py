"""What an algorithm must do, and the training step that all of them share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from hybrid_sched.compute import one_thread
from hybrid_sched.env import ShopEnv
from hybrid_sched.env.rollout import check_policy
from hybrid_sched.errors import InputError, seed_number, whole_number
from hybrid_sched.learning.mix import ShopMix
from hybrid_sched.nn.loss import step_seed
from hybrid_sched.optim import PopulationOptimizer

Backward = Callable[[Tensor], None]
"""Takes a loss's gradients. Under Lightning it also averages them among the devices."""


@dataclass(frozen=True, kw_only=True)
class Algorithm:
    """A way to train a policy. It holds only settings, so a run resumes from its weights and step.

    Args:
        operations: About how many there are in a batch's shops.
        batches: The batches in a step, each of its own kind and size.

    Attributes:
        evolves: Whether it takes a population optimizer, and not one for gradients.
    """

    operations: int = 3840
    batches: int = 1

    evolves = False

    def __post_init__(self) -> None:
        whole_number("operations", self.operations, most=10**7)
        whole_number("batches", self.batches, most=1000)

    def update(
        self,
        policy: nn.Module,
        optimizer: Optimizer,
        envs: Sequence[ShopEnv],
        generator: torch.Generator,
        backward: Backward,
    ) -> dict[str, float]:
        """Improve the policy on some shops.

        Args:
            policy: It maps an `Observation` to logits.
            optimizer: It holds the policy's parameters.
            envs: An environment for each batch.
            generator: For all random choices, on the environments' device.
            backward: To be called on each loss, equally often whatever the shops are.

        Returns:
            Figures to log.
        """
        raise NotImplementedError

    def check(self, optimizer: Optimizer) -> None:
        """Refuse an `optimizer` of the wrong sort."""
        if isinstance(optimizer, PopulationOptimizer) and not self.evolves:
            raise InputError("A population optimizer goes with algorithm=evolution.")
        if self.evolves and not isinstance(optimizer, PopulationOptimizer):
            raise InputError("Evolution takes no gradients. Use optimizer=es or ga.")


def train_step(
    policy: nn.Module,
    optimizer: Optimizer,
    algorithm: Algorithm,
    data: ShopMix,
    number: int,
    seed: int,
    backward: Backward = Tensor.backward,
) -> dict[str, float]:
    """One step. Its shops and its random choices follow from its `number` and the `seed` alone."""
    device, first = optimizer.param_groups[0]["params"][0].device, number * algorithm.batches
    batches = (data.batch(first + each, algorithm.operations) for each in range(algorithm.batches))
    envs = [ShopEnv(shops, objective, device) for shops, objective in batches]
    generator = torch.Generator(device).manual_seed(step_seed(seed, number))
    return algorithm.update(policy, optimizer, envs, generator, backward)


def fit_policy(
    policy: nn.Module,
    data: ShopMix,
    algorithm: Algorithm,
    optimizer: Optimizer,
    steps: int | range,
    seed: int = 0,
) -> list[dict[str, float]]:
    """Train a policy from its present weights, without Lightning.

    Args:
        policy: A Module that maps an `Observation` to logits.
        data: The shops to train on.
        algorithm: `Reinforce()`, `Imitation()`, `SelfImitation()` or `Evolution()`.
        optimizer: It holds the policy's parameters, and decides the device.
        steps: How many; or their numbers, to go on with fresh shops after an earlier call.
        seed: It decides the samples.

    Returns:
        Each step's figures.

    Raises:
        InputError: If the optimizer does not suit the algorithm, or the logits are misshapen.

    Example:
        >>> import hybrid_sched as hs
        >>> from hybrid_sched.learning import Reinforce, ShopMix, fit_policy
        >>> from hybrid_sched.optim import Muon
        >>> policy, data = hs.create_model("shop_policy"), ShopMix("ffsp", jobs=5)
        >>> algorithm, optimizer = Reinforce(operations=30), Muon(policy.parameters())
        >>> len(fit_policy(policy, data, algorithm, optimizer, steps=2))
        2
    """
    check_policy(policy)
    if not isinstance(data, ShopMix):
        raise InputError(f"data must be a ShopMix, not a {type(data).__name__}.")
    algorithm.check(optimizer)
    numbers = steps if isinstance(steps, range) else range(whole_number("steps", steps))
    seed = seed_number("seed", seed)
    vars(policy).pop("card", None)  # its scores no longer hold
    with one_thread():
        return [train_step(policy, optimizer, algorithm, data, each, seed) for each in numbers]
