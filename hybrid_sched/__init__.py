"""Neural scheduling in PyTorch. Names load on first use, so importing this costs nothing."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hybrid_sched.assignment.generator import generate_assignments as generate_assignments
    from hybrid_sched.assignment.problem import AssignmentProblem as AssignmentProblem
    from hybrid_sched.env.environment import ShopEnv as ShopEnv
    from hybrid_sched.env.features import SHOP_FEATURES as SHOP_FEATURES
    from hybrid_sched.env.rollout import rollout as rollout
    from hybrid_sched.errors import InputError as InputError
    from hybrid_sched.flowshop.dataset.stored import load_dataset as load_dataset
    from hybrid_sched.flowshop.features import FEATURES as FEATURES
    from hybrid_sched.flowshop.generator import generate as generate
    from hybrid_sched.flowshop.names import HEURISTICS as HEURISTICS
    from hybrid_sched.flowshop.problem import FlowShopProblem as FlowShopProblem
    from hybrid_sched.labelling import features as features
    from hybrid_sched.labelling import label as label
    from hybrid_sched.planning.shop_files import load_shops as load_shops
    from hybrid_sched.planning.shop_files import save_shops as save_shops
    from hybrid_sched.shop.generator import generate_shops as generate_shops
    from hybrid_sched.shop.given import check as check
    from hybrid_sched.shop.model import Shop as Shop
    from hybrid_sched.shop.objectives import OBJECTIVES as OBJECTIVES
    from hybrid_sched.shop.result import Result as Result
    from hybrid_sched.shop.rule_names import DISPATCH_RULES as DISPATCH_RULES
    from hybrid_sched.shop.stage import Stage as Stage
    from hybrid_sched.solver import solve as solve
    from hybrid_sched.zoo.catalogue import create_model as create_model
    from hybrid_sched.zoo.catalogue import list_models as list_models
    from hybrid_sched.zoo.registry import register_model as register_model
    from hybrid_sched.zoo.storage import load_model as load_model
    from hybrid_sched.zoo.storage import save_model as save_model

_HOMES = {
    "AssignmentProblem": "assignment.problem",
    "DISPATCH_RULES": "shop.rule_names",
    "FEATURES": "flowshop.features",
    "FlowShopProblem": "flowshop.problem",
    "HEURISTICS": "flowshop.names",
    "InputError": "errors",
    "OBJECTIVES": "shop.objectives",
    "Result": "shop.result",
    "SHOP_FEATURES": "env.features",
    "Shop": "shop.model",
    "ShopEnv": "env.environment",
    "Stage": "shop.stage",
    "check": "shop.given",
    "create_model": "zoo.catalogue",
    "features": "labelling",
    "generate": "flowshop.generator",
    "generate_assignments": "assignment.generator",
    "generate_shops": "shop.generator",
    "label": "labelling",
    "list_models": "zoo.catalogue",
    "load_dataset": "flowshop.dataset.stored",
    "load_model": "zoo.storage",
    "load_shops": "planning.shop_files",
    "register_model": "zoo.registry",
    "rollout": "env.rollout",
    "save_model": "zoo.storage",
    "save_shops": "planning.shop_files",
    "solve": "solver",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
