"""Downtime, for many machines and operations at once.

A machine's time is a row of *windows* in which it works. Work is added on its *working time*, which
stands still between windows, so no operation needs a loop over the intervals that it meets.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from hybrid_sched.shop.downtime import Calendar

ALWAYS_UP = Calendar(np.array([-1]), np.array([0]))


class Calendars(NamedTuple):
    """The windows of some calendars: [..., windows], padded with ones that never open."""

    opens: Tensor
    closes: Tensor
    worked_before: Tensor  # the working time before each window
    first: Tensor  # [..., 1]: where each calendar begins in a row of `longest`
    longest: Tensor  # [levels, all windows]: the longest of the 2^level windows from each on

    @classmethod
    def of(cls, calendars: Sequence[Calendar], never: int, ticks: Tensor) -> Self:
        """Stored like `ticks`. Each ends in a window that never opens, at which searches stop."""
        width = max(len(each.ends) for each in calendars) + 1
        opens, closes = np.full((2, len(calendars), width), never)
        for row, calendar in enumerate(calendars):
            opens[row, : len(calendar.ends)] = calendar.ends.clip(max=never)
            closes[row, : len(calendar.ends) - 1] = calendar.begins[1:]
        lengths = closes - opens
        worked_before = lengths.cumsum(axis=1) - lengths
        longest = [np.where(opens == never, never, lengths)]
        while (reach := 2 ** (len(longest) - 1)) * 2 < width:
            further = np.pad(longest[-1][:, reach:], ((0, 0), (0, reach)))
            longest.append(np.maximum(longest[-1], further))
        tables = opens, closes, worked_before, np.stack(longest).reshape(len(longest), -1)
        *by_window, by_level = (torch.from_numpy(table).to(ticks) for table in tables)
        first = width * torch.arange(len(calendars), device=ticks.device)[:, None]
        return cls(by_window[0], by_window[1], by_window[2], first, by_level)

    def rows(self, numbers: Tensor) -> Self:
        """The calendars with those `numbers`, which give the leading axes."""
        opens, closes, worked_before, first = (table[numbers] for table in self[:4])
        return type(self)(opens, closes, worked_before, first, self.longest)

    def after(self, since: Tensor, work: Tensor) -> Tensor:
        """When each machine has done that much `work`, pausing where it must: [..., operations]."""
        window = self._window_at(since)
        into_window = (since - self.opens.gather(-1, window)).clamp(min=0)
        worked = self.worked_before.gather(-1, window) + into_window + work
        last = (torch.searchsorted(self.worked_before, worked) - 1).clamp(min=0)
        reached = (self.opens - self.worked_before).gather(-1, last) + worked
        return torch.where(work > 0, reached, since)

    def first_room(self, since: Tensor, unbroken: Tensor) -> Tensor:
        """The first moment from `since` on that has that much `unbroken` working time ahead."""
        window = self._window_at(since)
        start = torch.maximum(since, self.opens.gather(-1, window))
        fits = start + unbroken <= self.closes.gather(-1, window)
        window = (window + 1).clamp(max=self.opens.shape[-1] - 1)
        # Jump over runs of windows that are all too short, halving the jump each time.
        for level in reversed(range(len(self.longest))):
            too_short = self.longest[level].take(self.first + window) < unbroken
            window = window.add(too_short, alpha=2**level)
        return torch.where(fits, start, self.opens.gather(-1, window))

    def _window_at(self, moments: Tensor) -> Tensor:
        """The one that is open at each moment, or else the next."""
        window = torch.searchsorted(self.closes, moments.contiguous(), right=True)
        return window.clamp(max=self.closes.shape[-1] - 1)
