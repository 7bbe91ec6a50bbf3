"""Models by name, new or with the weights that ship in the package."""

from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from torch import nn

from hybrid_sched.errors import InputError, unknown
from hybrid_sched.zoo.registry import build, model_class, model_names
from hybrid_sched.zoo.storage import load_model


def list_models(pattern: str = "*", pretrained: bool = False) -> list[str]:
    """The names in the zoo, in alphabetical order.

    Args:
        pattern: A shell-style pattern that they must match, such as `*selector*`.
        pretrained: Whether to list only those that ship with weights.

    Example:
        >>> import hybrid_sched as hs
        >>> hs.list_models("*policy", pretrained=True)
        ['dispatch_policy', 'ffsp_policy', 'shop_policy']
    """
    names = [name for name in model_names() if fnmatchcase(name, pattern)]
    return [name for name in names if not pretrained or _weights(name).is_file()]


def create_model(name: str, pretrained: bool = False, **settings: Any) -> nn.Module:
    """Make one of the zoo's models.

    Args:
        name: One of `list_models()`.
        pretrained: Whether to load the weights that ship with the package.
        settings: The arguments of the model's class. A pretrained model takes only those that do
            not change its weights, such as `time_weight`.

    Returns:
        A `torch.nn.Module`.

    Raises:
        InputError: If the name is unknown, has no weights, or does not take those settings.

    Example:
        >>> import hybrid_sched as hs
        >>> shop = hs.FlowShopProblem([4, 2, 6], [9, 5, 3], due=[15, 8, 12], machines=2)
        >>> hs.create_model("flowshop_selector", pretrained=True).select([shop])
        ['moore-edd-list']
    """
    if not pretrained:
        return build(name, **settings)
    adjustable = getattr(model_class(name), "adjustable", ())
    if name not in (shipped := list_models(pretrained=True)):
        raise InputError(f"{name} has no pretrained weights. These have: {', '.join(shipped)}.")
    if fixed := [key for key in settings if key not in adjustable]:
        raise InputError(f"A pretrained model's settings are fixed, so drop {', '.join(fixed)}.")
    return load_model(_weights(name), **settings)


def find_model(reference: str) -> nn.Module:
    """The model that a zoo name, a model file or a run folder stands for."""
    path = Path(reference).expanduser()
    if reference in model_names():
        return create_model(reference, pretrained=True)
    if reference.isidentifier() and not path.exists():
        raise unknown("model", reference, list_models(pretrained=True))
    return load_model(path)


def _weights(name: str) -> Path:
    return Path(__file__).with_name("weights") / f"{name}.safetensors"
