"""The names under which models are created and stored."""

from collections.abc import Callable
from importlib.metadata import entry_points
from inspect import Parameter, signature
from typing import Any

from torch import nn

from hybrid_sched.errors import InputError, choice
from hybrid_sched.nn import (
    DispatchPolicy,
    FFSPPolicy,
    FlowShopSelector,
    HopfieldAnnealer,
    OneTierSelector,
    RBFHopfield,
    ShopPolicy,
    ShopSelector,
    TabularSelector,
    TwoTierSelector,
)

ENTRY_POINTS = "hybrid_sched.models"
"""The group in which an installed package lists its model classes by name."""

_PLAIN = (str, int, float, tuple, list, type(None))


_MODELS: dict[str, type[nn.Module]] = {
    "one_tier_selector": OneTierSelector,
    "two_tier_selector": TwoTierSelector,
    "flowshop_selector": FlowShopSelector,
    "shop_selector": ShopSelector,
    "tabular_selector": TabularSelector,
    "dispatch_policy": DispatchPolicy,
    "shop_policy": ShopPolicy,
    "ffsp_policy": FFSPPolicy,
    "rbf_hopfield": RBFHopfield,
    "hopfield": HopfieldAnnealer,
}


def register_model[Kind: type[nn.Module]](name: str) -> Callable[[Kind], Kind]:
    """Add a Module's class to the zoo, so that it can be created, saved and loaded by name.

    Args:
        name: Its name in the zoo.

    Returns:
        A class decorator, as in `@register_model("my_selector")`.

    Raises:
        InputError: If another class has that name.
    """
    if not isinstance(name, str):
        raise InputError('Give the model a name, as in @register_model("my_selector").')

    def register(kind: Kind) -> Kind:
        if not (isinstance(kind, type) and issubclass(kind, nn.Module)):
            raise InputError(f"Only a Module's class can be registered, not {kind!r}.")
        # The same class may come again, as when a notebook's cell is run twice.
        if name in _MODELS and origin(_MODELS[name]) != origin(kind):
            raise InputError(f"The name {name!r} is taken by {origin(_MODELS[name])}.")
        _MODELS[name] = kind
        return kind

    return register


def model_names() -> list[str]:
    return sorted({*_MODELS, *entry_points(group=ENTRY_POINTS).names})


def origin(kind: type) -> str:
    return f"{kind.__module__}:{kind.__qualname__}"


def model_class(name: str) -> type[nn.Module]:
    if not isinstance(name, str) or name not in _MODELS:
        listed = entry_points(group=ENTRY_POINTS)[choice("model", name, model_names())]
        register_model(name)(listed.load())
    return _MODELS[name]


def build(name: str, /, **settings: Any) -> nn.Module:
    """A new model, which remembers its settings."""
    kind = model_class(name)
    try:
        model = kind(**settings)
    except TypeError as error:
        raise InputError(f"{name} does not take these settings: {error}.") from error
    vars(model)["settings"] = _arguments(kind) | settings | getattr(model, "settings", {})
    return model


def describe(model: nn.Module) -> tuple[str, dict[str, Any]]:
    """The name and settings from which `build` makes this model again."""
    kind, settings = type(model), getattr(model, "settings", {})
    names = [name for name, each in _MODELS.items() if origin(each) == origin(kind)]
    if not names:
        raise InputError(f"{kind.__name__} is not in the zoo. Add it with register_model.")
    if missing := [name for name in _arguments(kind) if name not in settings]:
        raise InputError(
            f"This {kind.__name__} has not recorded its {missing[0]!r}, so it could not be "
            "rebuilt. Make it with create_model, or put the value in its `settings`."
        )
    return names[0], settings


def _arguments(kind: type) -> dict[str, Any]:
    """The constructor's named arguments and defaults, but for defaults that JSON cannot hold."""
    named = (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)
    return {
        each.name: each.default
        for each in signature(kind).parameters.values()
        if each.kind in named and (each.default is each.empty or isinstance(each.default, _PLAIN))
    }
