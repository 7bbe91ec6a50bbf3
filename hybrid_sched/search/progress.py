"""How a search is getting on: its history, and a line on a terminal."""

import sys
import time
from typing import Any

from hybrid_sched.shop.result import Milestone

QUIET_SECONDS = 2.0
"""A search that is over by then shows nothing, and a default one mostly is."""


class Progress:
    """It starts its clock when it is made.

    Args:
        may_show: Whether to keep a line up to date, if the error stream is a terminal.
    """

    def __init__(self, may_show: bool) -> None:
        self.milestones: list[Milestone] = []
        self._start = time.perf_counter()
        self._shows = may_show and sys.stderr is not None and sys.stderr.isatty()
        self._line: Any = None

    def note(self, objective: float, bound: float, done: float) -> None:
        """Record the best value and bound if they are new, with that share of the budget `done`."""
        seconds = time.perf_counter() - self._start
        known = bool(self.milestones) and self.milestones[-1][1:] == (objective, bound)
        if not known and objective < float("inf"):
            self.milestones.append(Milestone(seconds, objective, bound))
        if self._shows and seconds > QUIET_SECONDS:
            self._show(f"best {objective:,.10g}, bound {bound:,.10g}", done, seconds)

    def close(self) -> None:
        """Wipe the line."""
        if self._line is not None:
            self._line.close()

    def _show(self, standing: str, done: float, seconds: float) -> None:
        from tqdm import tqdm

        if self._line is None:
            layout = "Searching {percentage:3.0f}%|{bar:20}| {desc}"
            self._line = tqdm(total=1, bar_format=layout, leave=False, miniters=0)
        self._line.set_description_str(f"{seconds:.0f} s, {standing}", refresh=False)
        self._line.update(min(done, 1) - self._line.n)
