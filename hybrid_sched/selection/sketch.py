"""A small fingerprint of the rows that a model was trained on, to recognise them later.

It keeps the least few hashes of the rows. That is a fair sample, and of any other table the rows
whose hashes are as small can be checked against it.
"""

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from hybrid_sched.arrays import Integers

SIZE = 256


def sketch(features: Tensor, earlier: Sequence[int] = ()) -> list[int]:
    """The fingerprint of `features` [instances, features] together with an earlier one."""
    hashes: list[int] = np.union1d(_hashes(features), np.array(earlier, np.int64))[:SIZE].tolist()
    return hashes


def share_seen(features: Tensor, fingerprint: Sequence[int]) -> float:
    """An estimate of the share of these rows that the fingerprint's table has too."""
    hashes = _hashes(features)
    sample = hashes[hashes <= fingerprint[-1]] if len(fingerprint) == SIZE else hashes
    return float(np.isin(sample, fingerprint).mean()) if len(sample) else 0.0


def _hashes(features: Tensor) -> Integers:
    """53 bits a row, which any JSON reader holds exactly."""
    state = np.zeros(len(features), dtype=np.uint64)
    for column in features.float().cpu().numpy().view(np.uint32).T:
        state = (state ^ column) * np.uint64(0x9E3779B97F4A7C15)
        state ^= state >> np.uint64(32)
    return (state >> np.uint64(11)).astype(np.int64)
