"""Which rows are jobs, and which columns are machines or stages."""

import pandas as pd
import pytest

import hybrid_sched as hs


@pytest.mark.parametrize(
    "text",
    [
        "Widget,Saw,5-axis,Rush\na,1,2,yes\nb,3,4,no\nc,5,6,yes",
        "Plant:,North,Planner:,Joe\njob,101,102\na,1,2\nb,3,4\nc,5,6",
        "job,Saw,OrderQty,Mill,Lead time\na,1,9,2,7\nb,3,9,4,7\nc,5,9,6,7",
        "Part no,Saw,Mill\n1001,1,2\n1002,3,4\n1003,5,6",
    ],
)
def test_the_times_are_found(saved, text):
    assert hs.AssignmentProblem.read(saved(text)).times.tolist() == [[1, 2], [3, 4], [5, 6]]


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("job,A,B\na,1,2\nb,3,4\nc,5,6", {"machines": "3"}, "row 1.*machines="),
        ("job,Saw,Mill,Duration\na,2,3,4", {}, "'Duration': this may not be a machine"),
        ("job,time,Saw,Mill\na,2,x,\nb,3,x,x", {}, "machines=Saw,Mill columns.time=time"),
        ("Machine,J1,J2\nSaw,1,2\nMill,2,3", {}, "rows seem to be machines"),
        ("job,A,B\nAll,10,14\na,1,2\nb,2,3\nc,3,4\nd,4,5", {}, "row 2.*totals row"),
        ("job,A,B\na,1,2\nTotal per machine,1,2", {}, "row 3.*totals row"),
        ("job,A,B\na,1,2\nWeek 9 Total,1,2\nb,1,1", {}, "row 3.*totals row"),
        ("job,A,B\na,x,2\nb,3,2", {}, "row 2, column 'A'.*leave it empty"),
    ],
)
def test_what_is_no_job_or_machine_is_refused(saved, text, settings, message):
    with pytest.raises(hs.InputError, match=message):
        hs.AssignmentProblem.read(saved(text), **settings)


def test_the_rows_of_a_dataframe_are_not_renumbered():
    with pytest.raises(hs.InputError, match="no time on any machine"):
        hs.AssignmentProblem.read(pd.DataFrame({"A": [1, None, 3], "B": [2, None, 3]}))
    frame = pd.DataFrame({"Part no": [1001, 1002], "A": [1, 2]})
    assert hs.AssignmentProblem.read(frame).jobs == (1001, 1002)


def test_a_third_stage_is_left_out_only_on_request(saved):
    path = saved("job,stage1,stage2,Stage 3,due\na,1,2,3,4")
    with pytest.raises(hs.InputError, match=r"two stages.*'Stage 3'.*Shop.read"):
        hs.FlowShopProblem.read(path, 1)
    assert hs.FlowShopProblem.read(path, 1, columns={"stage2": "stage2"}).stage2.tolist() == [2]


def test_merged_cells_and_padded_ids_read_as_they_look(workbook):
    def dress(book):
        for area in ("A1:D1", "A2:A3", "B2:D2", "B4:C4", "D4:D5"):
            book.active.merge_cells(area)
        book.active["A4"].number_format = book.active["A5"].number_format = "000"

    rows = ["Week 9"], ["job", "Times"], [None, "A", "B", "C"], [7, 1, None, 3], [12, 4, 5]
    load = hs.AssignmentProblem.read(workbook(*rows, change=dress))
    assert (load.jobs, load.machines) == (("007", "012"), ("A", "B", "C"))
    assert load.times.tolist() == [[1, 1, 3], [4, 5, 3]]
