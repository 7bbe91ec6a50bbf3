"""Asking everything at once.

A reader stops at its first `Question`. It is then run again with the likeliest answer, and so on
until it gets through. So the user sees every question in one message, with settings that work.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from hybrid_sched.errors import InputError, Question
from hybrid_sched.planning.settings import NAMES, Settings, joined, listed, nested, overlaid

MOST_QUESTIONS = 20
"""A file that raises more is not what the reader takes it for."""


def answered[Value](read: Callable[[Settings], Value], given: Mapping[str, Any]) -> Value:
    """What `read` gives under those settings, or one `Question` for all that they leave open."""
    value, questions = trial(read, given)
    if questions:
        raise _as_one(questions, given)
    assert value is not None
    return value


def trial[Value](
    read: Callable[[Settings], Value], given: Mapping[str, Any]
) -> tuple[Value | None, list[Question]]:
    """The questions that `read` asks, and what it gives under their likeliest answers, if any."""
    questions: list[Question] = []
    while len(questions) < MOST_QUESTIONS:
        try:
            guesses = nested(answers(questions, given).items(), NAMES)
            return read(Settings.of(overlaid(given, guesses))), questions
        except Question as question:
            if any(question.answer == earlier.answer for earlier in questions):
                break
            questions.append(question)
        except InputError:
            if not questions:
                raise
            break  # a guess may have caused it, so it is not the user's yet
    return None, questions


def answers(questions: Sequence[Question], given: Mapping[str, Any]) -> dict[str, str]:
    """All their likeliest settings. What they `ignore` adds up."""
    settings = {key: value for question in questions for key, value in question.answer.items()}
    if "ignore" in settings:
        lists = [given.get("ignore") or "", *(each.answer.get("ignore", "") for each in questions)]
        settings["ignore"] = joined(name for each in lists for name in listed(each))
    return settings


def _as_one(questions: Sequence[Question], given: Mapping[str, Any]) -> Question:
    settings = answers(questions, given)
    words = " ".join(_quoted(f"{key}={value}") for key, value in settings.items())
    lines = [f"{number}. {question}" for number, question in enumerate(questions, 1)]
    opening = [f"There are {len(lines)} questions.", *lines] if lines[1:] else [str(questions[0])]
    return Question(
        "\n".join([*opening, "Check these values, and add them:", f"  {words}"]), settings
    )


def _quoted(word: str) -> str:
    """Double quotes work in every shell, but leave some signs their meaning in a POSIX one."""
    if re.fullmatch(r"[\w=.,:+/-]+", word):
        return word
    if re.search(r'["$`\\!]', word):
        return "'" + word.replace("'", "'\\''") + "'"
    return f'"{word}"'
