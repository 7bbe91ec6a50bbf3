"""What `data.path` names for flow shops: a generated dataset, or a user's own shops."""

from collections.abc import Mapping
from typing import Any

from hybrid_sched.errors import InputError, locating
from hybrid_sched.flowshop.dataset.shards import Recipe
from hybrid_sched.flowshop.dataset.stored import Dataset, is_dataset, load_dataset
from hybrid_sched.flowshop.heuristics import checked_shops
from hybrid_sched.flowshop.problem import FlowShopProblem
from hybrid_sched.planning.own_shops import OwnShops

OwnFlowShops = OwnShops[FlowShopProblem]


def open_source(path: str, read: Mapping[str, Any] | None = None) -> Dataset | OwnFlowShops:
    """A user's shops are held in memory, also if a dataset was made of them.

    Args:
        read: The settings for reading job files.
    """
    if not is_dataset(path):
        own, shops = OwnShops.read(path, "flowshop", read), []
        for name, shop in zip(own.names, own.shops, strict=True):
            with locating(name):
                shops += checked_shops([FlowShopProblem.from_shop(shop)])
        return OwnShops(own.source, own.names, shops, own.digests)
    if read:
        raise InputError(f"data.read is for job files, and {path} is a dataset.")
    dataset = load_dataset(path)
    if isinstance(dataset.recipe, Recipe):
        return dataset
    names = [str(number) for number in range(len(dataset))]
    return OwnShops(dataset.recipe.source, names, list(dataset), dataset.column("digests").numpy())
