"""The workbook, the summary and the charts."""

import json
import re
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest
from openpyxl import load_workbook

import hybrid_sched as hs
from hybrid_sched.planning.report.lateness import CROWDED, causes
from hybrid_sched.planning.report.loads import effort

BOOK = (
    "job,Colour,Qty,Code,Mix (h),Fill (h),due;old,Red,500,007,1,1,2027-03-01"
    ";big,Red,2000,008,2,4,2027-03-08 11:00;tight,White,10,009,1,1,2027-03-08 08:00"
)
PINS = "job,stage,start;old,Mix,2027-03-08 06:00;big,Mix,2027-03-08 07:00"
TOLD = {"machines": 1, "changeover": {"Fill": "2h"}, "start": "2027-03-08T06:00"}


@pytest.fixture
def result(plant):
    return hs.solve(
        plant({"jobs": BOOK, "pinned": PINS}, calendar={"hours": "6-14"}, **TOLD),
        objective=["setup_time", "flow_time"],
    )


def test_the_workbook(result, tmp_path):
    result.save(tmp_path / "plan.xlsx")
    book, sheets = load_workbook(tmp_path / "plan.xlsx"), {}
    for sheet in book:
        header, *rows = sheet.values
        sheets[sheet.title] = [dict(zip(header, row, strict=True)) for row in rows]
    assert list(sheets) == ["Schedule", "Orders", "Dispatch", "Load", "Summary"]
    big = sheets["Orders"][1]
    assert [big[name] for name in ("end", "late by (h)", "why", "Qty", "Code")] == [
        *(datetime(2027, 3, 8, 13), 2, "late even alone", 2000, "008")
    ]
    last = sheets["Dispatch"][-1]
    assert [last[name] for name in ("machine", "position", "setup from", "setup (h)", "start")] == [
        *("Fill", 3, datetime(2027, 3, 8, 13), 2, datetime(2027, 3, 9, 7))
    ]
    assert [row["utilisation"] for row in sheets["Load"]] == [0.4, 0.8]


def test_the_summary(result):
    for phrase in (
        "No part in the plan: 'Qty', 'Code'",
        "Total lateness: 7 d 10 h. Overdue already: 1. Made late: 2, of which 1 would be late even",
        "The bottleneck is Fill: it works 80%",
    ):
        assert phrase in result.summary()


@pytest.mark.parametrize("seed", range(12))
def test_late_even_alone_and_the_setups_agree_with_the_search(seed):
    (shop,) = hs.generate_shops("plant", count=1, jobs=6, stages=2, machines=2, seed=seed)
    due = np.random.default_rng(seed).integers(1, 400, len(shop))
    shop = hs.Shop(shop.stages, due, shop.release, family=shop.family)
    result = hs.solve(shop, "search", iterations=1)
    assert effort(result).setup.sum() == pytest.approx(result.scores["setup_time"])
    for job in np.flatnonzero(result.tardy):
        stages = [
            hs.Stage(
                *(s.times[[job]], s.machines, None, None if s.wait is None else s.wait[[job]]),
                *(s.setup, s.set_up_for, s.busy_until, s.down, s.pause),
            )
            for s in shop.stages
        ]
        release = None if shop.release is None else shop.release[[job]]
        alone = hs.solve(hs.Shop(stages, due[[job]], release, family=shop.ticks.families[[job]]))
        assert (causes(result)[job] == CROWDED) == (alone.objective == 0)


def test_no_two_machines_share_a_label():
    long = "The very long name of line {} that ends like the other"
    names = ["Stage 2", long.format(1), long.format(2)]
    shop = hs.Shop([hs.Stage([1], names), hs.Stage([1]), *[hs.Stage([1], name="Cut")] * 2])
    labels = [label.get_text() for label in hs.solve(shop).plot().get_yticklabels()]
    assert len(set(labels)) == 6


def test_the_chart_shows_setups_downtime_due_dates_and_families(plant):
    shop = plant(BOOK, downtime={"Mix": "2027-03-08 07:00..2027-03-08 08:00"}, **TOLD)
    legend = hs.solve(shop).plot(colour="family").get_legend()
    assert [text.get_text() for text in legend.texts] == [
        "Red",
        "White",
        "late",
        "setup",
        "down",
        "due",
    ]


def test_the_page_needs_no_network_and_keeps_names_as_text(plant, tmp_path):
    name = "</script><img src=x onerror=alert(1)>"
    hs.solve(plant(BOOK.replace("tight", name), **TOLD)).save(tmp_path / "plan.html")
    page = (tmp_path / "plan.html").read_text(encoding="utf-8")
    assert name not in page
    assert not re.search(r"<(script|link|img)[^>]* (src|href)=", page.partition("<script>")[0])
    plan = json.loads(re.search(r'application/json">(.*?)</script>', page)[1])
    assert (plan["names"][2], len(plan["setups"]["lane"]), plan["axis"]) == (name, 1, "date")
    assert min(plan["bars"]["start"]) == np.datetime64("2027-03-08T06:00", "ms").astype(int)


def test_a_script_that_the_font_lacks_is_mentioned_once(cli):
    Path("jobs.csv").write_text("job,旋盤 (h),研削 (h)\n注文一,1,2\n注文二,2,1\n", encoding="utf-8")
    status, _, error = cli("solve", "assignment", "jobs.csv", "gantt=plan.png")
    assert (status, error.count("font has no Chinese letters"), "Glyph" in error) == (0, 1, False)
