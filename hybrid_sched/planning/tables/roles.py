"""Giving columns their roles, and asking about those that look like a rule but have none."""

from collections.abc import Sequence

from hybrid_sched.errors import InputError, Question
from hybrid_sched.io.column import Column
from hybrid_sched.io.headings import quoted
from hybrid_sched.io.units import SPELLINGS
from hybrid_sched.planning.settings import Settings, joined, listed
from hybrid_sched.planning.tables import evidence, vocabulary
from hybrid_sched.planning.tables.sheet import Sheet
from hybrid_sched.planning.tables.vocabulary import OF_JOBS, OF_SHEETS, words

_SEVERAL = ("time", "setup", "wait", "machine", "start")
"""The roles that more than one column may have."""

_NUMBERS_TELL = [*OF_JOBS["quantity"], *vocabulary.LIKE_A_FAMILY]
"""Whether a column with one of these labels has that role depends on whether it holds numbers."""

_DUE = frozenset(["due", "deadline", "delivery", "promise", "promised", "left", "latest"])
_RELEASE = frozenset(["release", "ready", "available", "earliest", "material", "eta", "arrival"])
"""Words that show the likeliest role of a column that is asked about."""


def use_chosen(sheets: Sequence[Sheet], settings: Settings) -> None:
    """The roles of `columns.ROLE=`, in each table of jobs or operations that has that heading."""
    for role, given in settings.columns.items():
        if not given or role in ("stage1", "stage2"):
            continue
        whole = role not in _SEVERAL or any(sheet.called(given) for sheet in sheets)
        for name in [given] if whole else listed(given):
            # Beside a table of operations, that of the jobs has nothing about a single one.
            own = [
                each for each in sheets if role in OF_JOBS or each.name == "operations"
            ] or sheets
            for sheet in [sheet for sheet in own if sheet.called(name)] or own:
                column = sheet.named(name, f"columns.{role}=")
                if column in sheet.uses and {role, sheet.uses[column]} != {"job", "family"}:
                    raise InputError("Two settings under columns. name the same column.")
                sheet.use(column, role)


def find_job_roles(sheet: Sheet) -> None:
    """Those of `OF_JOBS`, and a column that is like a family if there is just one."""
    masses = [column for column in sheet.free if vocabulary.MASSES & set(words(column.heading))]
    numeric = [
        column for column in sheet.labelled(_NUMBERS_TELL) if evidence.holds_times(column.cells)
    ]
    unfit = {"weight": masses, "quantity": [each for each in sheet.free if each not in numeric]}
    for role, labels in OF_JOBS.items():
        if role == "job" and sheet.get("family"):  # each job may be a family of its own
            _share_ids(sheet, labels)
        sheet.find(role, labels, unless=unfit.get(role, ()))
    # Under `Mould`, numbers may be the times of a stage.
    if len(set(sheet.labelled(vocabulary.LIKE_A_FAMILY)) - set(numeric)) == 1:
        sheet.find("family", vocabulary.LIKE_A_FAMILY, unless=numeric)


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
    filled = [column for column in sheet.free if column.heading and column.filled]
    if sheet.name in OF_SHEETS:
        _ask_about_unread(sheet, filled)
        return
    for column in filled:
        heading = set(words(column.heading))
        # `Machine 3` is a column of times that the user has left out.
        numbered = evidence.stem(column) or evidence.is_timed(column)
        is_place = heading & vocabulary.PLACES and not (
            numbered and evidence.holds_times(column.cells)
        )
        dated = not heading <= vocabulary.PAST and evidence.holds_dates(column.cells)
        if dated or is_place or heading & vocabulary.RULES:
            raise _about(sheet, column, dated)
        if vocabulary.label(column.heading) in ("unit", "timeunit", "uom", "einheit"):
            _ask_about_units(column)


def _ask_about_unread(sheet: Sheet, columns: Sequence[Column]) -> None:
    """Beside the order book, any column but one of remarks may be a rule."""
    if unread := [each for each in columns if vocabulary.REMARKS.isdisjoint(words(each.heading))]:
        known = quoted(list(OF_SHEETS[sheet.name])[:8])
        raise unread[0].question(
            None,
            f"this may be a rule for the plan, but the table of {sheet.name} has only {known}. "
            "To plan without it, use ignore=.",
            {"ignore": joined(each.heading for each in unread)},
        )


def _about(sheet: Sheet, column: Column, dated: bool) -> Question:
    heading, answer = set(words(column.heading)), {"ignore": joined([column.heading])}
    likely = {
        "due": heading & _DUE or (dated and "start" not in heading),
        "release": heading & _RELEASE,
    }
    role = "release" if likely["release"] and not heading & _DUE else "due"
    if (
        likely[role]
        and not sheet.is_settled(role)
        and (dated or evidence.holds_times(column.cells))
    ):
        answer = {f"columns.{role}": column.heading}
    roles = "due, release or start" if dated else "due, release, weight, setup, wait or machine"
    return column.question(
        None,
        "this looks like a rule for the plan. If it is one, give it a role with columns.ROLE=, "
        f"where ROLE is {roles}. To plan without it, use ignore=.",
        answer,
    )


def _ask_about_units(column: Column) -> None:
    units = {SPELLINGS.get(text.lower().rstrip(".")) for text in column.texts() if text}
    if None in units:  # then they are those of the quantity
        return
    if len(units) > 1:
        raise column.error(None, "a column of units is not read. Write each time as in 90 min.")
    answer = {"unit": str(units.pop()), "ignore": joined([column.heading])}
    raise column.question(None, "if this is the unit of the times, give it as unit=.", answer)
