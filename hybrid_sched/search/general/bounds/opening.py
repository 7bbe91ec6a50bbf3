"""The bound that the search has before it begins, for schedules that were made without it."""

from hybrid_sched.search.general.best import Best
from hybrid_sched.search.general.bounds.stages import raise_bound
from hybrid_sched.search.general.plan import Plan
from hybrid_sched.search.general.plant import in_units, plant_of, weight_unit
from hybrid_sched.search.general.prices import set_prices
from hybrid_sched.search.general.setting import Setting
from hybrid_sched.search.general.tools import has_prices, tools_for
from hybrid_sched.shop.timing import ShopTicks


def opening_bound(shop: ShopTicks, objective: str) -> float:
    """No schedule has less of the objective than this, in the shop's own unit."""
    plant = plant_of(shop, (objective,))
    setting = Setting(shop, plant, tools_for(shop, objective), asked=1)
    for number, stage in enumerate(shop.stages):
        if has_prices(stage):
            list(set_prices(plant, number))
    best = Best(Plan.empty(plant), setting.alone.values.copy())
    list(raise_bound(setting, best, level=0))
    return in_units(shop, objective, best.bounds[0], weight_unit(shop.weight))
