"""An endless supply of shops to train on, and fixed ones to validate and test on."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from hybrid_sched.env.batches import as_problems, common_objective
from hybrid_sched.errors import InputError, choice, real_number, seed_number, whole_number
from hybrid_sched.flowshop.dataset.sources import open_source
from hybrid_sched.flowshop.dataset.stored import is_dataset
from hybrid_sched.io.files import PathLike
from hybrid_sched.planning.own_shops import SHARES, SPLITS, OwnShops
from hybrid_sched.shop.generator import FAMILIES, generate_shops
from hybrid_sched.shop.model import MAX_STAGES, Shop
from hybrid_sched.shop.objectives import OBJECTIVES

SEED_RANGE = 2**30
"""Each split draws the generator's seeds from a range of this size that is its own. All lie above
the first such range, so no shop that someone makes with an everyday seed has been trained on."""

MAX_JOBS, MAX_MACHINES = 5000, 1000

USUAL: dict[str, Any] = {
    "family": "ffsp",
    "objective": "makespan",
    "jobs": 20,
    "stages": 3,
    "machines": 4,
    "share": 1,
}

OWN_KIND = "own"
"""The name under which a user's shops are scored."""

ALIKE = 1.5
"""A batch of a user's shops has none with more than this many times the operations of the one that
was drawn first, or so many times fewer. The rest of a longer episode would be padding."""

Sizes = int | Sequence[int]


class Batch(NamedTuple):
    shops: list[Shop]
    objective: str


class Kind(NamedTuple):
    """Shops of one family and objective, in any of those sizes."""

    family: str
    objective: str
    jobs: list[int]
    stages: list[int]
    machines: list[int]
    share: float

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Self:
        for name in settings:
            choice("setting of a kind", name, cls._fields)
        return cls(
            choice("family", settings["family"], FAMILIES),
            choice("objective", settings["objective"], OBJECTIVES),
            _sizes("jobs", settings["jobs"], MAX_JOBS),
            _sizes("stages", settings["stages"], MAX_STAGES),
            _sizes("machines", settings["machines"], MAX_MACHINES),
            real_number("share", settings["share"]),
        )

    def size(self, random: np.random.Generator) -> tuple[int, int, int]:
        """Jobs, stages and machines."""
        jobs, stages, machines = (
            int(random.choice(sizes)) for sizes in (self.jobs, self.stages, self.machines)
        )
        return jobs, stages, machines


class ShopMix:
    """Generated shops of one kind or several, or your own.

    Args:
        family: As for `generate_shops`; by default `ffsp`.
        objective: What is minimised; by default `makespan`.
        jobs: A number, or a list to draw from; by default 20.
        stages: Likewise; by default 3.
        machines: Likewise; by default 4.
        kinds: For several kinds, each one's name and those of the settings above in which it
            differs. Its `share` of the training batches is 1 unless given; 0 means only scored.
        validation: The shops of each kind that the curves are drawn from.
        test: The shops of each kind for the final scores.
        seed: It decides all the shops, or how your own are split.
        path: JSON lines or a folder of job files with your own shops. Of the settings above, only
            `objective` and `seed` then apply, and the objective is by default the shops' own.
        read: The settings for reading those job files, as for `Shop.read`.
        shops: Your own shops as a list, in place of a `path`.
        split: The shares of your own shops to train, validate and test on.

    Raises:
        InputError: If a setting is unknown, out of range, or used by no kind.
    """

    def __init__(
        self,
        family: str | None = None,
        objective: str | None = None,
        jobs: Sizes | None = None,
        stages: Sizes | None = None,
        machines: Sizes | None = None,
        kinds: Mapping[str, Mapping[str, Any]] | None = None,
        validation: int = 100,
        test: int = 200,
        seed: int = 0,
        path: PathLike | None = None,
        read: Mapping[str, Any] | None = None,
        shops: Iterable[Shop] | None = None,
        split: Sequence[float] = SHARES,
    ) -> None:
        self.seed, self.own = seed_number("seed", seed), _own_shops(path, read, shops)
        if self.own is not None:
            self._objective = common_objective(self.own.shops, objective)
            self._shares = split
            self.split_own()
            return
        named = zip(Kind._fields, (family, objective, jobs, stages, machines), strict=False)
        given = {name: value for name, value in named if value is not None}
        common = USUAL | given
        kinds = kinds or {str(common["family"]): {}}
        if not isinstance(kinds, Mapping) or not all(
            isinstance(k, Mapping) for k in kinds.values()
        ):
            raise InputError("kinds gives settings by name, as in {long: {jobs: 100}}.")
        for name in given:
            if all(name in own for own in kinds.values()):
                raise InputError(
                    f"Each kind has its own {name}. Set kinds.{next(iter(kinds))}.{name}, "
                    f"and leave {name} at null; or describe one kind with data=plants."
                )
        self.kinds = {str(name): Kind.of(common | dict(own)) for name, own in kinds.items()}
        shares = np.array([kind.share for kind in self.kinds.values()])
        if not shares.any():
            raise InputError("Every kind has a share of 0, so there is nothing to train on.")
        self._chances = shares / shares.sum()
        self._counts = {
            "val": whole_number("validation", validation, most=10**5),
            "test": whole_number("test", test, most=10**5),
        }

    @property
    def settings(self) -> dict[str, Any]:
        """Those that decide the shops, as plain values."""
        if self.own is not None:
            chosen = {"objective": self._objective, "seed": self.seed, "split": list(self._shares)}
            return self.own.about | chosen
        kinds = {name: kind._asdict() for name, kind in self.kinds.items()}
        return {"kinds": kinds, "seed": self.seed}

    def split_own(self, seen: str = "") -> None:
        """Split your own shops again, with none to test on that a model has `seen`, by its card."""
        if self.own is not None:
            self.sides = self.own.split(self._shares, self.seed, seen)
            self._training = self.own.take(self.sides["train"]).shops
            self._operations = np.array([len(shop) * len(shop.stages) for shop in self._training])

    def batch(self, number: int, operations: int) -> Batch:
        """The training batch of that `number`: shops of one size, with about those `operations`."""
        random = self._random("train", number)
        if self.own is not None:
            return self._own_batch(random, operations)
        kind = list(self.kinds.values())[random.choice(len(self.kinds), p=self._chances)]
        jobs, stages, machines = kind.size(random)
        count, seed = max(operations // (jobs * stages), 1), _seed("train", random)
        return Batch(
            generate_shops(kind.family, count, jobs, stages, machines, seed), kind.objective
        )

    def fixed(self, split: str) -> dict[str, Batch]:
        """Each kind's shops for the `split` named `val` or `test`; or your own of any split."""
        if self.own is not None:
            return {OWN_KIND: Batch(list(self.own.take(self.sides[split]).shops), self._objective)}
        batches = {}
        for number, (name, kind) in enumerate(self.kinds.items()):
            random = self._random(split, number)
            shops = [
                generate_shops(kind.family, 1, *kind.size(random), _seed(split, random))[0]
                for _ in range(self._counts[split])
            ]
            batches[name] = Batch(shops, kind.objective)
        return batches

    def _own_batch(self, random: np.random.Generator, operations: int) -> Batch:
        size = random.choice(self._operations)
        ratio = self._operations / size
        alike = np.flatnonzero((ratio <= ALIKE) & (ratio >= 1 / ALIKE))
        chosen = random.permutation(alike)[: max(operations // size, 1)]
        return Batch([self._training[place] for place in chosen], self._objective)

    def _random(self, split: str, number: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, SPLITS.index(split), number])


def _own_shops(
    path: PathLike | None, read: Mapping[str, Any] | None, shops: Iterable[Shop] | None
) -> OwnShops[Shop] | None:
    if shops is None:
        return None if path is None else general_shops(path, read)
    if path is not None:
        raise InputError("Give path or shops, not both.")
    listed = {str(number): shop.as_shop() for number, shop in enumerate(as_problems(shops))}
    return OwnShops.of("a list in Python", listed)


def general_shops(path: PathLike, read: Mapping[str, Any] | None) -> OwnShops[Shop]:
    """A user's shops. A dataset's flow shops are taken too, and keep any digests that it has."""
    if not is_dataset(path):
        return OwnShops.read(path, "shop", read)
    source = open_source(str(path), read)
    if isinstance(source, OwnShops):
        shops = [shop.as_shop() for shop in source.shops]
        return OwnShops(source.source, source.names, shops, source.digests)
    return OwnShops.of(str(path), {str(n): shop.as_shop() for n, shop in enumerate(source)})


def _seed(split: str, random: np.random.Generator) -> int:
    return (1 + SPLITS.index(split)) * SEED_RANGE + int(random.integers(SEED_RANGE))


def _sizes(what: str, sizes: Any, most: int) -> list[int]:
    listed = sizes if isinstance(sizes, list | tuple | range) and len(sizes) else [sizes]
    return [whole_number(what, size, most=most) for size in listed]
