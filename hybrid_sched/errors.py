"""The error for bad input, and the checks that every layer shares."""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from numbers import Integral, Real


class InputError(ValueError):
    """Something that the caller gave cannot be used. The message says what, and the remedy."""


class Question(InputError):
    """The input can be read in more than one way, and a setting would say which.

    Attributes:
        answer: The likeliest such settings, as they are typed on the command line.
    """

    def __init__(self, message: str, answer: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.answer = dict(answer or {})


def located(place: str, error: InputError) -> InputError:
    """The same error or question, with the place that it is about."""
    message = f"{place}: {error}"
    return Question(message, error.answer) if isinstance(error, Question) else InputError(message)


@contextmanager
def locating(place: str) -> Iterator[None]:
    """Add that place to an error or a question from the block."""
    try:
        yield
    except InputError as error:
        raise located(place, error) from None


def unknown(what: str, name: object, valid: Iterable[str]) -> InputError:
    """The error for a name that is not among the valid ones."""
    names = list(valid)
    nearest = get_close_matches(str(name), names, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return InputError(f"Unknown {what} {name!r}.{hint} Choose from: {', '.join(names)}.")


def choice(what: str, name: object, valid: Iterable[str]) -> str:
    """`name`, if it is one of `valid`."""
    if not isinstance(name, str) or name not in valid:
        raise unknown(what, name, valid)
    return name


def whole_number(what: str, value: object, least: int = 1, most: float = math.inf) -> int:
    """`value` as an int, if it is a whole number from `least` to `most`."""
    number = real_number(what, value, least, most, kind="whole number")
    if not number.is_integer():
        raise InputError(f"{what} must be a whole number, not {value!r}.")
    return int(value if isinstance(value, Integral) else number)


def real_number(
    what: str, value: object, least: float = 0, most: float = math.inf, kind: str = "number"
) -> float:
    """`value` as a float, if it is finite and from `least` to `most`."""
    if isinstance(value, Real) and not isinstance(value, bool):
        number = float(value)
        if math.isfinite(number) and least <= number <= most:
            return number
    span = f"of at least {least:,}" if most == math.inf else f"from {least:,} to {most:,}"
    raise InputError(f"{what} must be a {kind} {span}, not {value!r}.")


def seed_number(what: str, value: object) -> int:
    """`value` as a seed that both numpy and torch accept."""
    return whole_number(what, value, least=0, most=2**32 - 1)
