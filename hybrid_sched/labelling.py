"""What Gupta's method learns from, for either kind of shop: the candidates' costs, and features."""

from collections.abc import Iterable, Sequence
from typing import Any

from torch import Tensor

from hybrid_sched.compute import Device, resolve_device
from hybrid_sched.env.batches import as_problems
from hybrid_sched.env.costs import rule_costs
from hybrid_sched.env.features import SHOP_FEATURES, shop_features
from hybrid_sched.errors import InputError, choice
from hybrid_sched.flowshop.features import FEATURES
from hybrid_sched.flowshop.features import features as flow_shop_features
from hybrid_sched.flowshop.heuristics import label as tardy_counts
from hybrid_sched.flowshop.names import HEURISTICS
from hybrid_sched.shop.model import Shop
from hybrid_sched.shop.objectives import OBJECTIVES
from hybrid_sched.shop.rule_names import DISPATCH_RULES


def label(
    shops: Iterable[Any],
    heuristics: Iterable[str] | None = None,
    device: Device = "cpu",
    objective: str | None = None,
) -> Tensor:
    """Run every heuristic on every shop.

    Args:
        shops: Any number of `FlowShopProblem`s, or of `Shop`s, of any sizes.
        heuristics: Their names. By default all `HEURISTICS` for flow shops, and all
            `DISPATCH_RULES` for `Shop`s.
        device: Where they run, and where the result is left.
        objective: For `Shop`s, what is measured. By default each one's own.

    Returns:
        A tensor [shops, heuristics]. For flow shops it counts the jobs that are not placed on time,
        as the paper does, in int64. For `Shop`s it has the objective in float64, and inf where a
        rule found no way round the pins.

    Raises:
        InputError: If a name is unknown, or a shop is too large. A flow shop takes no unequal
            weights and no other objective.

    Example:
        >>> import hybrid_sched as hs
        >>> shop = hs.FlowShopProblem([4, 2, 6], [9, 5, 3], due=[15, 8, 12], machines=2)
        >>> hs.label([shop], ["all-edd-skip", "all-emdd-makespan"])
        tensor([[1, 1]])
    """
    listed = _listed(shops)
    if isinstance(heuristics, str) or not isinstance(heuristics, Iterable | None):
        raise InputError(f"heuristics must be a list of names, not {heuristics!r}.")
    heuristics = None if heuristics is None else list(heuristics)
    if not (_are_general(listed) or (heuristics and heuristics[0] in DISPATCH_RULES)):
        _check_flow_shop_objective(objective)
        return tardy_counts(listed, HEURISTICS if heuristics is None else heuristics, device)
    asked = DISPATCH_RULES if heuristics is None else heuristics
    rules = [choice("rule", name, DISPATCH_RULES) for name in asked]
    return rule_costs(as_problems(listed), rules, _checked(objective), resolve_device(device))


def features(
    shops: Iterable[Any], names: Sequence[str] | None = None, objective: str | None = None
) -> Tensor:
    """Describe shops by numbers that a selector can learn from.

    Args:
        shops: Any number of `FlowShopProblem`s, or of `Shop`s, of any sizes.
        names: For flow shops, `FEATURES`, the paper's eight, which are in each shop's own unit of
            time and whose deviations divide by n; or `PROFILE`, ours. For `Shop`s, `SHOP_FEATURES`.
        objective: For `Shop`s, what is to be minimised. By default each one's own.

    Returns:
        A float32 tensor [shops, names].

    Raises:
        InputError: If the `names` are not for shops of that kind.

    Example:
        >>> import hybrid_sched as hs
        >>> shop = hs.FlowShopProblem([4, 2, 6], [9, 5, 3], due=[15, 8, 12], machines=2)
        >>> hs.FEATURES[:3], hs.features([shop])[0, :3]
        (('jobs', 'machines', 'stage1_mean'), tensor([3., 2., 4.]))
    """
    listed = _listed(shops)
    if _are_general(listed) if names is None else tuple(names) == SHOP_FEATURES:
        return shop_features(as_problems(listed), _checked(objective))
    if _are_general(listed):
        raise InputError("A Shop has only SHOP_FEATURES. The others are for a FlowShopProblem.")
    _check_flow_shop_objective(objective)
    return flow_shop_features(listed, FEATURES if names is None else names)


def _listed(shops: Any) -> Any:
    """What is no list of shops is passed on, for the checks that follow to explain."""
    if isinstance(shops, Shop):
        raise InputError("shops must be a list. Put one shop in brackets.")
    return list(shops) if isinstance(shops, Iterable) and not isinstance(shops, str) else shops


def _are_general(shops: Any) -> bool:
    return isinstance(shops, list) and bool(shops) and isinstance(shops[0], Shop)


def _checked(objective: str | None) -> str | None:
    return None if objective is None else choice("objective", objective, OBJECTIVES)


def _check_flow_shop_objective(objective: str | None) -> None:
    if objective not in (None, "tardy_jobs"):
        raise InputError(f"The 20 heuristics are for tardy_jobs. For {objective}, use as_shop().")
