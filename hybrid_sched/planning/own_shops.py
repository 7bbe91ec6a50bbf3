"""A user's own shops as data to learn from: how they are split, and how they are known again."""

import json
from base64 import b64decode, b64encode
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b, sha256
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hybrid_sched.errors import InputError, real_number
from hybrid_sched.io.files import PathLike
from hybrid_sched.shop.model import Shop
from hybrid_sched.shop.records import as_record

SPLITS = ("train", "val", "test")
SHARES = (0.7, 0.15, 0.15)

Digests = NDArray[np.int64]


@dataclass(frozen=True)
class OwnShops[Problem]:
    """Shops with their `digests`: numbers that are equal for equal shops, whatever the file."""

    source: str
    names: Sequence[str]
    shops: Sequence[Problem]
    digests: Digests

    @staticmethod
    def read(path: PathLike, kind: str, settings: Mapping[str, Any] | None) -> "OwnShops[Shop]":
        """See `read_collection`."""
        from hybrid_sched.planning.collection import read_collection  # the reader is slow to load

        found = read_collection(Path(path).expanduser(), kind, settings or {})
        return OwnShops.of(str(path), found)

    @staticmethod
    def of(source: str, named: Mapping[str, Shop]) -> "OwnShops[Shop]":
        digests = np.array([_digest(shop) for shop in named.values()], np.int64)
        return OwnShops(source, list(named), list(named.values()), digests)

    def __len__(self) -> int:
        return len(self.shops)

    @property
    def about(self) -> dict[str, Any]:
        """For a card or a dataset. The fingerprint changes if any shop or their order does."""
        fingerprint = sha256(self.digests.astype("<i8").tobytes()).hexdigest()[:16]
        return {"source": self.source, "shops": len(self), "fingerprint": fingerprint}

    def take(self, places: Iterable[int]) -> Self:
        chosen = list(places)
        names, shops = [self.names[at] for at in chosen], [self.shops[at] for at in chosen]
        return replace(self, names=names, shops=shops, digests=self.digests[chosen])

    def split(self, shares: Sequence[float], seed: int, seen: str = "") -> dict[str, list[int]]:
        """The places of the shops in each of the `SPLITS`, none of which is empty.

        Copies of a shop stay together, and the order of the shops makes no difference. Shops in
        the record `seen`, of a model that training starts from, are never tested on.
        """
        distinct, copy_of = np.unique(self.digests, return_inverse=True)
        if len(distinct) < len(SPLITS):
            raise InputError(
                f"Training needs at least three different shops, to train, validate and test on, "
                f"but {self.source} has {len(distinct)}."
            )
        _, val, test = (max(round(share * len(distinct)), 1) for share in checked_shares(shares))
        test = min(test, len(distinct) - 2)
        val = min(val, len(distinct) - 1 - test)
        turn = np.random.default_rng(seed).permutation(len(distinct))
        is_seen = np.isin(distinct, _recorded(seen))
        if not (test := min(test, int((~is_seen).sum()))):
            raise InputError(
                f"The model has been trained on every shop in {self.source}, so none could test it."
            )
        turn = np.lexsort((turn, is_seen)).argsort()[copy_of]
        side = np.select([turn < test, turn < test + val], ["test", "val"], "train")
        by_turn = np.argsort(turn, kind="stable")
        return {name: by_turn[side[by_turn] == name].tolist() for name in SPLITS}

    def record(self, splits: Mapping[str, Sequence[int]], earlier: str = "") -> str:
        """Text for a card, which lists the shops that shaped the model, after any `earlier`."""
        used = self.digests[[*splits["train"], *splits["val"]]]
        return b64encode(np.union1d(used, _recorded(earlier)).astype("<i8").tobytes()).decode()

    def unseen(self, records: Iterable[str]) -> Self:
        """Without the shops that are in any of those `records`."""
        seen = np.concatenate([_recorded(""), *map(_recorded, records)])
        return self.take(np.flatnonzero(~np.isin(self.digests, seen)).tolist())


def checked_shares(shares: Any) -> list[float]:
    """The shares of the `SPLITS`, scaled to add up to 1, so that percentages work too."""
    if not isinstance(shares, list | tuple) or len(shares) != len(SPLITS):
        raise InputError("split gives the shares to train, validate and test on: [0.7,0.15,0.15].")
    values = [real_number("Each share of split", share, least=1e-6) for share in shares]
    return [value / sum(values) for value in values]


def _recorded(record: str) -> Digests:
    return np.frombuffer(b64decode(record), "<i8")


def _digest(shop: Shop) -> int:
    """Of what is to be scheduled. The names of the jobs, stages and machines do not count."""
    record = as_record(shop)
    for name in ("version", "jobs"):
        record.pop(name, None)
    for stage, own in zip(record["stages"], shop.stages, strict=True):
        stage.pop("name", None)
        stage["machines"] = len(own.machines)
    text = json.dumps(record, sort_keys=True).encode()
    return int.from_bytes(blake2b(text, digest_size=8).digest(), signed=True)
