"""Metropolis's rule, and temperatures that follow from the moves themselves.

What a move costs differs a thousandfold between shops: one setup may delay fifty late jobs, or push
a job past a night. So a cooling is given as the share of the uphill moves that should be accepted.
"""

import math
from typing import NamedTuple

import numpy as np

from hybrid_sched.compiled.kernels import Random, Reals, helper

MEMORY = 20_000
"""About this many of the latest rises count."""

_HOPELESS = 15
"""A rise of this many times the temperature has less than one chance in a million."""

_OCTAVES, _LOWEST = 48, -16
"""Rises are counted by their power of 2, from this one up. A smaller one is only rounding."""

_RISES = 0.75 * 2.0 ** np.arange(_LOWEST, _LOWEST + _OCTAVES)  # the middle of each octave
_LOG_TEMPERATURES = np.linspace(np.log(_RISES[0] / _HOPELESS), np.log(_RISES[-1]), 2 * _OCTAVES)
_CHANCES = np.exp(-np.minimum(_RISES / np.exp(_LOG_TEMPERATURES)[:, None], 2 * _HOPELESS))


class Heat(NamedTuple):
    """A temperature, and where the rises that are met at it are counted."""

    temperature: float
    rises: Reals


class Thermostat:
    """For one cooling."""

    def __init__(self) -> None:
        self._rises = np.zeros(_OCTAVES)

    def heat(self, acceptance: float) -> Heat:
        """At which that share of the latest rises would be accepted. It is 0 before the first."""
        if not (count := self._rises.sum()):
            return Heat(0.0, self._rises)
        accepted = (_CHANCES * self._rises).sum(axis=1) / count
        self._rises *= min(MEMORY / count, 1)
        return Heat(math.exp(np.interp(acceptance, accepted, _LOG_TEMPERATURES)), self._rises)


@helper
def accepts(rise: float, temperature: float, random: Random) -> bool:
    if rise <= 0 or rise > _HOPELESS * temperature:
        return rise <= 0
    return bool(random.random() < np.exp(-rise / temperature))


@helper
def judge(rise: float, heat: Heat, random: Random) -> bool:
    """Count the rise, and say whether it is accepted."""
    if 0 < rise < np.inf:
        octave = math.frexp(rise)[1] - _LOWEST
        if octave >= 0:
            heat.rises[min(octave, _OCTAVES - 1)] += 1
    return accepts(rise, heat.temperature, random)
