"""Flow shops as a table for selectors."""

from collections.abc import Iterable, Sequence

from hybrid_sched.compute import Device
from hybrid_sched.flowshop.features import FEATURES, features
from hybrid_sched.flowshop.heuristics import label, parse
from hybrid_sched.flowshop.names import HEURISTICS
from hybrid_sched.flowshop.problem import FlowShopProblem
from hybrid_sched.selection.table import SelectionTable


def labelled_table(
    shops: Sequence[FlowShopProblem], heuristics: Iterable[str] = HEURISTICS, device: Device = "cpu"
) -> SelectionTable:
    """The shops' features, and each heuristic's share of tardy jobs as its cost, on the CPU."""
    names = tuple(map(str, parse(heuristics)))
    inputs = features(shops)
    costs = label(shops, names, device).cpu().double() / inputs[:, :1]
    return SelectionTable(inputs, costs, FEATURES, names)
