"""The classes and functions that settings name, such as `_target_: torch.optim.Adam`."""

from pkgutil import resolve_name
from typing import Any

from hybrid_sched.errors import InputError


def find_target(name: object) -> Any:
    """Import the class or function with that dotted name."""
    try:
        found = resolve_name(str(name))
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"Cannot import {name}: {error}.") from None
    if not callable(found):
        raise InputError(f"{name} is neither a class nor a function.")
    return found


def pop_target(settings: dict[str, Any]) -> Any:
    """What `_target_` names. The rest of the settings are left, as its arguments."""
    if "_target_" not in settings:
        raise InputError("_target_ is missing, which names the class or function to call.")
    return find_target(settings.pop("_target_"))
