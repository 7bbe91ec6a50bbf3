"""The shops that models are scored on, and what is said of those that they have seen."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from torch import nn

from hybrid_sched.env.batches import common_objective
from hybrid_sched.errors import InputError
from hybrid_sched.flowshop.dataset.sources import open_source
from hybrid_sched.flowshop.generator import generate
from hybrid_sched.flowshop.problem import FlowShopProblem
from hybrid_sched.io.output import inert
from hybrid_sched.learning.mix import OWN_KIND, Batch, ShopMix, general_shops
from hybrid_sched.planning.own_shops import OwnShops
from hybrid_sched.zoo.cards import own_record

if TYPE_CHECKING:
    from pandas import DataFrame


class Evaluation(NamedTuple):
    scores: dict[str, Any]
    summary: str
    csv: str  # a row a shop
    notes: Sequence[str] = ()


class Chosen[Shops](NamedTuple):
    """Shops to score on. A user's own have `names`, and may come with `notes`."""

    shops: Shops
    names: Sequence[str] | None = None
    notes: Sequence[str] = ()

    def as_csv(self, rows: "DataFrame", first: int = 0) -> str:
        """Those `rows`, each after its shop's name or number. The part at 0 has the headings."""
        names = range(first, first + len(rows)) if self.names is None else map(inert, self.names)
        return rows.set_axis(list(names)).rename_axis("instance").to_csv(header=not first)


def flow_shops(
    data: Mapping[str, Any], models: Sequence[nn.Module], keep_seen: bool
) -> Chosen[Iterable[Sequence[FlowShopProblem]]]:
    """Those that the `data` settings describe, a shard at a time."""
    generator = dict(data)
    path, read = generator.pop("path"), generator.pop("read")
    if "_target_" in generator:
        raise InputError("This is for two-stage flow shops. Drop data=, or give data.path=.")
    if path is None:
        return Chosen([generate(**generator)])
    if not isinstance(source := open_source(path, read), OwnShops):
        return Chosen(shard.shops for shard in source.shards())
    own = _unseen(source, [] if keep_seen else models)
    return Chosen([own.shops], own.names, own.notes)


def kinds_of_shops(
    data: Mapping[str, Any], models: Sequence[nn.Module], keep_seen: bool
) -> Chosen[dict[str, Batch]]:
    """A user's own, or else the test shops of that `ShopMix`, which no run trains on."""
    settings = dict(data)
    if settings.pop("_target_", None) != "hybrid_sched.learning.ShopMix":
        raise InputError("This model is for general shops. Use data=mix, data=plants or data=ffsp.")
    if settings["path"] is None:
        return Chosen(ShopMix(**settings).fixed("test"))
    own = _unseen(general_shops(settings["path"], settings["read"]), [] if keep_seen else models)
    batch = Batch(list(own.shops), common_objective(own.shops, settings["objective"]))
    return Chosen({OWN_KIND: batch}, own.names, own.notes)


def seen_note(share: float, model: str = "The model") -> list[str]:
    """What to say if a selector's fingerprint matches that `share` of the shops."""
    if not share:
        return []
    return [
        f"{model} was trained on about {share:.0%} of these shops, so the scores flatter it. "
        "Use another data.seed."
    ]


def _unseen[Problem](
    own: OwnShops[Problem], models: Sequence[nn.Module]
) -> Chosen[Sequence[Problem]]:
    fresh = own.unseen(map(own_record, models))
    advice = "To score those too, add keep_seen=true."
    if not fresh:
        raise InputError(f"Every shop in {own.source} was used in training a model. {advice}")
    seen = len(own) - len(fresh)
    note = f"{seen:,} of the {len(own):,} shops are left out, since training used them. {advice}"
    return Chosen(fresh.shops, fresh.names, [note] if seen else [])
