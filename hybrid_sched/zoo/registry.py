"""The names under which models are created and stored."""

from typing import Any

from torch import nn

from hybrid_sched.errors import InputError, choice
from hybrid_sched.nn import OneTierSelector, TwoTierSelector

_MODELS: dict[str, type[nn.Module]] = {
    "one_tier_selector": OneTierSelector,
    "two_tier_selector": TwoTierSelector,
}


def create_model(name: str, **settings: Any) -> nn.Module:
    """A new, untrained model."""
    return _MODELS[choice("model", name, _MODELS)](**settings)


def registered_name(model: nn.Module) -> str:
    for name, kind in _MODELS.items():
        if type(model) is kind:
            return name
    raise InputError(f"{type(model).__name__} is not a model of the zoo: {', '.join(_MODELS)}.")
