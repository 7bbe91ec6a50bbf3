"""Users' names as labels that matplotlib's font can draw."""

import unicodedata
import warnings
from collections.abc import Iterable

from matplotlib import font_manager, rcParams

from hybrid_sched.io.text import printable

MAX_LETTERS = 30
_STAND_IN = "?"


class Lettering:
    """It notes the letters that the font lacks, so as to say so once and not for each."""

    def __init__(self) -> None:
        wishes = (font_manager.FontProperties(family=[name]) for name in rcParams["font.family"])
        fonts = [font_manager.get_font(font_manager.findfont(wish)) for wish in wishes]
        self._known = {chr(code) for font in fonts for code in font.get_charmap()}
        self._lacking: set[str] = set()

    def label(self, name: str) -> str:
        """A long name keeps its two ends, as the last letters often tell it from its neighbours."""
        name, half = printable(name), MAX_LETTERS // 2
        if len(name) > MAX_LETTERS:
            name = f"{name[:half]}…{name[1 - half :]}"
        self._lacking |= set(name) - self._known
        return "".join(letter if letter in self._known else _STAND_IN for letter in name)

    def warn(self) -> None:
        if self._lacking:
            warnings.warn(
                f"The chart's font has no {' or '.join(_scripts(self._lacking))} letters, so they "
                f"are drawn as {_STAND_IN}. An .html chart shows them.",
                stacklevel=2,
            )


def _scripts(letters: Iterable[str]) -> list[str]:
    """The first word of a letter's name in Unicode is its script, as in HANGUL SYLLABLE GA."""
    names = {unicodedata.name(letter, "such").split()[0] for letter in letters}
    return sorted("Chinese" if name == "CJK" else name.capitalize() for name in names)[:3]
