"""The models and methods that a command names, and the kind of shop that they are for."""

from pathlib import Path
from typing import Any, NamedTuple

from torch import nn

from hybrid_sched.env.rollout import check_policy
from hybrid_sched.errors import InputError, unknown
from hybrid_sched.flowshop.heuristics import parse
from hybrid_sched.flowshop.names import HEURISTICS, spelled_out
from hybrid_sched.nn import DispatchPolicy, Selector
from hybrid_sched.shop.rule_names import DISPATCH_RULES
from hybrid_sched.zoo.catalogue import find_model, list_models

SEARCHES = ("search", "auto")
FLOW_SHOPS, GENERAL_SHOPS = "flow shops", "general shops"


class Contender(NamedTuple):
    name: str  # as it was typed
    method: str  # of `solve`
    model: nn.Module | None
    made_for: str

    def options(self, samples: int, iterations: int) -> dict[str, Any]:
        """Its further arguments for `solve`."""
        if self.method == "policy":
            return {"model": self.model, "samples": samples}
        if self.method == "selector":
            return {"model": self.model}
        return {"iterations": iterations} if self.method in SEARCHES else {}


def find_contender(name: str) -> Contender:
    """A method's name comes first; for a run folder of that name, write `./search`."""
    if name in (*SEARCHES, *DISPATCH_RULES):
        return Contender(name, name, None, GENERAL_SHOPS)
    is_path = Path(name).expanduser().exists() or "/" in name or "." in name
    if not is_path and spelled_out(name).count("-") == 2:
        return Contender(name, str(parse([name])[0]), None, FLOW_SHOPS)
    if not is_path and name not in list_models():
        known = [*list_models(pretrained=True), *SEARCHES, *DISPATCH_RULES, *HEURISTICS]
        raise unknown("model or method", name, known)
    return _of_model(name, find_model(name))


def _of_model(name: str, model: nn.Module) -> Contender:
    if isinstance(model, Selector) and (model.for_flow_shops or model.for_general_shops):
        model.check_trained()
        made_for = FLOW_SHOPS if model.for_flow_shops else GENERAL_SHOPS
        return Contender(name, "selector", model, made_for)
    if isinstance(model, DispatchPolicy) and model.trained:
        return Contender(name, "policy", model, FLOW_SHOPS)
    try:
        check_policy(model)
    except InputError:
        raise InputError(
            "evaluate scores trained selectors and policies for shops. "
            "For one that was fitted to a table, see its card: hybrid-sched models MODEL."
        ) from None
    return Contender(name, "policy", model, GENERAL_SHOPS)
