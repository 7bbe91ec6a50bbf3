"""The clock on the plant's wall, and *instants*: seconds since 1970 that no change of it affects.

Without a zone, the wall clock is taken for UTC, and so never changes.
"""

from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

import numpy as np

from hybrid_sched.arrays import Floats
from hybrid_sched.errors import InputError, Question

DAY = 86_400
_ZERO, _SECOND = datetime(1970, 1, 1), timedelta(seconds=1)
_LATEST = (datetime(9999, 12, 30) - _ZERO) / _SECOND
"""Any zone's clock can show this instant."""


def as_instants(days: Iterable[date], zone: tzinfo | None, early: bool = False) -> Floats:
    """A date with no time means the end of that day, or with `early` its start."""
    walls, whole_day = [], 0 if early else DAY
    absolute: dict[int, float] = {}
    for place, day in enumerate(days):
        if not isinstance(day, datetime):
            walls.append((datetime.combine(day, time()) - _ZERO) / _SECOND + whole_day)
        elif day.tzinfo is None:
            walls.append((day - _ZERO) / _SECOND)
        else:
            walls.append(0)
            absolute[place] = day.timestamp()
    instants = from_wall(np.array(walls, np.float64), zone)
    instants[list(absolute)] = list(absolute.values())
    return instants.round()


def from_wall(seconds: Floats, zone: tzinfo | None) -> Floats:
    """The instants at which the wall clock first shows those seconds since 1970."""
    if zone is None:
        return seconds
    distinct, places = np.unique(seconds.clip(0, _LATEST), return_inverse=True)
    offsets = [zone.utcoffset(_ZERO + each * _SECOND) or timedelta() for each in distinct.tolist()]
    instants: Floats = seconds - np.array([offset / _SECOND for offset in offsets])[places]
    return instants


def on_the_wall(instants: Floats, zone: tzinfo | None) -> list[datetime | None]:
    """To the nearest second; None beyond the year 9999.

    Only in the hour that is repeated when the clocks go back does a moment keep its UTC offset.
    """
    seconds = np.rint(instants.clip(0, _LATEST)).astype(np.int64)
    moments = seconds.astype("M8[s]").tolist()
    if zone is not None:
        local = (datetime.fromtimestamp(second, zone) for second in seconds.tolist())
        moments = [moment if moment.fold else moment.replace(tzinfo=None) for moment in local]
    return [None if far else at for at, far in zip(moments, instants > _LATEST, strict=True)]


def zone_named(name: Any) -> tzinfo:
    if isinstance(name, tzinfo):
        return name
    spellings = {each.lower(): each for each in available_timezones()}
    if str(name).lower() not in spellings:
        raise InputError(f"timezone takes a name such as Europe/Berlin or UTC, not {name!r}.")
    return ZoneInfo(spellings[str(name).lower()])


def zone_shown_by(start: datetime, others: Sequence[datetime]) -> tzinfo | None:
    """The plant's zone, as far as the UTC offsets of its start and of other moments show it."""
    if all(other.utcoffset() == start.utcoffset() for other in others):
        return start.tzinfo
    if isinstance(start.tzinfo, ZoneInfo):
        return start.tzinfo
    names = sorted(available_timezones(), key=lambda name: (len(name), name))  # CET comes early
    zones = [zone for zone in map(ZoneInfo, names) if _is_local(start, zone)]
    sample = list({(other.date(), other.utcoffset()): other for other in others}.values())
    # Exports write UTC wherever the plant is, so only other offsets can show a change of clocks.
    if local := [other for other in sample if other.utcoffset()]:
        for zone in zones:
            if all(_is_local(other, zone) for other in local):
                return zone
    for zone in zones:
        if any(other.astimezone(zone).utcoffset() != start.utcoffset() for other in sample):
            raise Question(
                "The clocks may change between start= and the dates with a UTC offset. "
                "Name the plant's timezone=.",
                {"timezone": zone.key},
            )
    return start.tzinfo


def now(zone: tzinfo | None) -> datetime:
    """To the minute, by that zone's clock or else by this computer's."""
    moment = datetime.now(UTC).astimezone(zone).replace(second=0, microsecond=0)
    return moment if zone else moment.replace(tzinfo=None)


def _is_local(moment: datetime, zone: tzinfo) -> bool:
    return moment.astimezone(zone).utcoffset() == moment.utcoffset()
