from datetime import date, datetime, timedelta

import numpy as np
import pytest

from hybrid_sched.planning.time.calendar import Calendar
from hybrid_sched.planning.time.clock import Clock
from hybrid_sched.planning.time.hours import working_week
from hybrid_sched.planning.time.zones import as_instants

HOLIDAY, HOUR = date(2027, 3, 9), timedelta(hours=1)


@pytest.mark.parametrize("start", [datetime(2027, 3, 3, 9), datetime(2027, 3, 6, 3)])
@pytest.mark.parametrize(
    ("text", "hours"),
    [
        ("06:00-22:00", range(6, 22)),
        ("13-17, 8:00 to 12:00", [8, 9, 10, 11, 13, 14, 15, 16]),
        ("22:00-02:00,03:00-06:00", [22, 23, 24, 25, 27, 28, 29]),
        (None, range(24)),
    ],
)
def test_the_axis_equals_counting_the_open_hours(start, text, hours):
    days = [datetime(2027, 2, 20) + timedelta(days=count) for count in range(40)]
    working = [day for day in days if day.weekday() < 5 and day.date() != HOLIDAY]
    opens = [day + hour * HOUR for day in working for hour in hours]
    clock = Clock(
        "hours", as_instants([start], None)[0], Calendar(working_week(text, "Mon-Fri"), (HOLIDAY,))
    )

    moments = [start + count * HOUR for count in range(-100, 400)]
    counted = [sum(h < moment for h in opens) - sum(h < start for h in opens) for moment in moments]
    assert clock.elapsed(as_instants(moments, None)).tolist() == counted

    ahead, times = [hour for hour in opens if hour >= start][:90], np.arange(90.0)
    assert clock.cells(times) == ahead
    assert clock.cells(times + 1, ending=True) == [hour + HOUR for hour in ahead]
