"""Giving columns their roles, and asking about those that look like a rule but have none."""

from collections.abc import Collection, Sequence

from hybrid_sched.errors import InputError, Question
from hybrid_sched.io.column import Column
from hybrid_sched.io.headings import quoted
from hybrid_sched.planning.settings import Settings, joined, listed
from hybrid_sched.planning.tables import evidence, vocabulary
from hybrid_sched.planning.tables.sheet import Sheet
from hybrid_sched.planning.tables.vocabulary import OF_JOBS, OF_SHEETS, words

_SEVERAL = ("time", "setup", "wait", "machine", "start")
"""The roles that more than one column may have."""

_COUNTS = frozenset(["count", "number", "qty", "quantity", "shifts", "hours", "rate", "speed"])
"""In the tables beside the jobs, these words look like a rule too."""


def use_chosen(sheets: Sequence[Sheet], settings: Settings) -> None:
    """The roles of `columns.ROLE=`, in each table of jobs or operations that has that heading."""
    for role, given in settings.columns.items():
        if not given or role in ("stage1", "stage2"):
            continue
        whole = role not in _SEVERAL or any(sheet.called(given) for sheet in sheets)
        for name in [given] if whole else listed(given):
            for sheet in [sheet for sheet in sheets if sheet.called(name)] or sheets:
                column = sheet.named(name, f"columns.{role}=")
                if column in sheet.uses and {role, sheet.uses[column]} != {"job", "family"}:
                    raise InputError("Two settings under columns. name the same column.")
                sheet.use(column, role)


def find_job_roles(sheet: Sheet) -> None:
    """Those of `OF_JOBS`, and a column that is like a family if there is just one."""
    masses = [column for column in sheet.free if vocabulary.MASSES & set(words(column.heading))]
    for role, labels in OF_JOBS.items():
        if role == "job" and sheet.get("family"):  # each job may be a family of its own
            _share_ids(sheet, labels)
        sheet.find(role, labels, unless=masses if role == "weight" else ())
    if len(sheet.labelled(vocabulary.LIKE_A_FAMILY)) == 1:
        sheet.find("family", vocabulary.LIKE_A_FAMILY)


def _share_ids(sheet: Sheet, labels: Sequence[str]) -> None:
    family = sheet.need("family")
    has_ids = sheet.is_settled("job") or sheet.labelled(labels)
    if not has_ids and vocabulary.label(family.heading) in labels:
        sheet.use(family, "job", "job and family")


def find_sheet_roles(sheet: Sheet) -> None:
    """In a table of machines, changeovers, downtime or pins."""
    for role, labels in OF_SHEETS[sheet.name].items():
        sheet.find(role, labels)


def ask_about_rules(sheet: Sheet) -> None:
    """Once every role is given. A plan that passes over a rule would call late jobs on time."""
    rules = vocabulary.RULES | (_COUNTS if sheet.name in OF_SHEETS else set())
    for column in sheet.free:
        # `Machine 3` is a column of times that the user has left out.
        left_out = (evidence.stem(column) or evidence.is_timed(column)) and evidence.holds_times(
            column.cells
        )
        telling = rules if left_out else rules | vocabulary.PLACES
        heading = set(words(column.heading))
        dated = not heading & vocabulary.PAST and evidence.holds_dates(column.cells)
        if column.heading and column.filled and (dated or heading & telling):
            raise _about(sheet, column, dated)


def _about(sheet: Sheet, column: Column, dated: bool) -> Question:
    answer = {"ignore": joined([column.heading])}
    roles = "due, release or start" if dated else "due, release, weight, setup, wait or machine"
    advice = f"If it is one, give it a role with columns.ROLE=, where ROLE is {roles}"
    if sheet.name in OF_SHEETS:
        advice = f"The table of {sheet.name} has {quoted(list(OF_SHEETS[sheet.name])[:8])}"
    elif dated and not sheet.is_settled("due") and not _may_be_release(words(column.heading)):
        answer = {"columns.due": column.heading}
    message = f"this looks like a rule for the plan. {advice}. To plan without it, use ignore=."
    return column.question(None, message, answer)


def _may_be_release(heading: Collection[str]) -> bool:
    return not {"start", "release", "ready", "available", "earliest"}.isdisjoint(heading)
