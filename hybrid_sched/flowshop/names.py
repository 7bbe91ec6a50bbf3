"""Names of the 20 heuristics: `filter-order-rule`, or the paper's symbols."""

from itertools import product

_FILTERS = {"all": "N", "moore": "N'"}
_ORDERS = {"edd": "D", "emdd": "D'"}
_RULES = {"longest": "P", "critical": "C", "makespan": "M", "skip": "L'", "list": "L"}

SYMBOLS = {
    f"{kept}-{order}-{rule}": _FILTERS[kept] + _ORDERS[order] + _RULES[rule]
    for kept, order, rule in product(_FILTERS, _ORDERS, _RULES)
}
HEURISTICS = tuple(SYMBOLS)
"""The names of the paper's 20 heuristics, in the order of the columns of `label`."""

_BY_SYMBOL = {symbol: name for name, symbol in SYMBOLS.items()}


def spelled_out(name: str) -> str:
    """The name for one of the paper's symbols; any other name as it is."""
    return _BY_SYMBOL.get(name.replace("\N{PRIME}", "'"), name)
