import csv
import gzip
import json
from pathlib import Path

import numpy as np
import plain_shop
import pytest

import hybrid_sched as hs


@pytest.mark.parametrize("family", ["ffsp", "identical", "plant"])
def test_the_seed_decides_the_shops_and_each_has_a_schedule(family):
    shops = hs.generate_shops(family, count=40, jobs=12, seed=1)
    assert shops[:3] == hs.generate_shops(family, 3, 12, seed=1) != hs.generate_shops(family, 3, 12)
    for shop, result in zip(shops, hs.solve(shops, iterations=2), strict=True):
        assert hs.check(shop, result.schedule).scores == result.scores


def test_the_families_have_their_stated_structure():
    times = np.array([[s.times for s in shop.stages] for shop in hs.generate_shops("ffsp", 200)])
    assert (times.shape, np.unique(times).tolist()) == ((200, 3, 20, 4), list(range(2, 10)))
    assert hs.generate_shops("identical")[0].stages[0].times.shape == (20,)
    plants = hs.generate_shops("plant", 60)
    stages = [stage for shop in plants for stage in shop.stages]
    for name in ("wait", "setup", "set_up_for", "busy_until", "down"):
        assert 0 < sum(getattr(stage, name) is not None for stage in stages) < len(stages)
    assert all(any(test(stage.times).any() for stage in stages) for test in (np.isnan, np.isinf))
    assert {pin.start is None for shop in plants for pin in shop.pinned} == {True, False}


def test_shops_come_back_from_json_lines_as_they_were(tmp_path):
    specs = (spec for spec in map(plain_shop.random_spec, range(80)) if not spec["pinned"])
    shops = hs.generate_shops("plant", 20)
    for spec in specs:
        if all("down" not in stage for stage in spec["stages"]):
            shops.append(plain_shop.as_shop(spec, unit=1 / 7))
    stage = hs.Stage([1, 2], ["Säge", 7], "a\u2028b", down=[(3, np.inf)], pause=False)
    shops.append(hs.Shop([stage], jobs=["inf", "007"], pinned=[("inf", 1, 7, 0.5)]))
    hs.save_shops(shops, path := tmp_path / "shops.jsonl")
    assert hs.load_shops(path) == shops
    assert hs.Shop.read(path, index=3) == shops[3]
    for line in path.read_text().splitlines():
        json.loads(line, parse_constant=pytest.fail)  # strict JSON, for other languages
    with pytest.raises(hs.InputError, match="exists"):
        hs.save_shops(shops, path)
    with pytest.raises(hs.InputError, match="index="):
        hs.Shop.read(path)


def test_a_stored_file_of_format_1_opens():
    (shop,) = hs.load_shops(Path(__file__).with_name("format_1.jsonl"))
    assert hs.solve(shop).scores["flow_time"] == 58


def test_the_frozen_suite_opens_as_shops():
    path = Path(__file__).parents[2] / "datasets" / "flowshop_suite.jsonl"
    best = json.loads(path.read_text().splitlines()[0])["best"]
    assert hs.solve(hs.Shop.read(path, index=0), objective="tardy_jobs").objective == best


@pytest.mark.parametrize(
    ("text", "format", "message"),
    [
        ('{"stages": [{"times": [1]}]}\n{"stages": [{"time": [1]}]}', "jsonl", "line 2.*'times'"),
        ('{"version": 2, "stages": []}', "jsonl", "newer format"),
        ('{"stages": [{"times": [1', "jsonl", "line 1"),
        ("[]", "jsonl", "JSON object"),
        ("2 2 1 1 5 6 7", "naderi", "calls for 6"),
        ("1 1 1 1 0 5", "vallada", "SSD"),
        ("Weights: 1", "cicirello", "Process Times"),
        ("2 2\n1 1\n5 6\n7 8", None, "format="),
        ("job,time\nA,1", "ffsp", "instance"),
        ("job,time\nA,1", "circuit_boards", "not in the circuit_boards format"),
    ],
)
def test_a_file_in_another_format_is_refused(tmp_path, text, format, message):
    (path := tmp_path / "shop.txt").write_text(text)
    with pytest.raises(hs.InputError, match=message):
        hs.Shop.read(path, format)


def test_the_formats_put_each_number_in_its_place(tmp_path):
    def read(text, format):
        (path := tmp_path / "shop.txt.gz").write_bytes(gzip.compress(text.encode()))
        return hs.Shop.read(path, format)

    two_stages = hs.Shop([hs.Stage([1, 2, 3], 2), hs.Stage([4, 5, 6], 1)])
    assert read("3\r\n2\r\n2\t1\r\n1 4\r\n2 5\r\n3 6", "naderi") == two_stages
    assert read("3 2\n2 1\n1 2 3\n4 5 6", "viagas") == two_stages
    with_setups = hs.Shop([hs.Stage([[7], [8]], setup=[[0, 1], [2, 0]])])
    assert read("2 1 1\n1\n0 7\n0 8\nSSD\nM0\n0 1\n2 0", "vallada") == with_setups
    sections = "Process Times:\n7\n8\nWeights:\n1\n2\nDuedates:\n0\n0\nSetup Times:\n"
    shop = read(f"{sections}-1 0 3\n-1 1 4\n0 1 5\n1 0 6\nEnd", "cicirello")
    assert hs.solve(shop).objective == 2 * (4 + 8) + (4 + 8 + 6 + 7)


@pytest.mark.parametrize(
    ("folder", "format"),
    [
        ("hybrid_naderi", "naderi"),
        ("hybrid_viagas", "viagas"),
        ("setups_vallada", "vallada"),
        ("setups_cicirello", "cicirello"),
    ],
)
def test_our_bounds_and_schedules_enclose_the_published_values(shared_data, folder, format):
    rows = list(csv.DictReader((shared_data / folder / "best_known.csv").read_text().splitlines()))
    shops = [hs.Shop.read(shared_data / folder / row["file"], format) for row in rows]
    results, best = hs.solve(shops, iterations=100), [float(row["best"]) for row in rows]
    assert all(result.bound <= known for result, known in zip(results, best, strict=True))
    assert sum(each.objective for each in results) == pytest.approx(sum(best), rel=0.15)
    firsts = hs.solve(shops, iterations=1)
    assert sum(each.objective for each in results) < sum(each.objective for each in firsts)


def test_the_other_public_sets_have_their_stated_shape(shared_data):
    ffsp = hs.load_shops(shared_data / "ffsp20.csv", "ffsp")
    assert (len(ffsp), ffsp[0].stages[1].times[1].tolist()) == (1000, [2, 3, 8, 4])
    boards = hs.load_shops(shared_data / "plants/circuit_boards.xlsx", "circuit_boards")
    assert (len(boards), min(map(len, boards)), max(map(len, boards))) == (4, 143, 175)
    steel = hs.Shop.read(shared_data / "plants/steel_pt.csv", "steel")
    assert hs.solve(steel, iterations=2).schedule.query("job == 'ch01'")["stage"].tolist() == [1, 5]
    optima = list(csv.DictReader((shared_data / "orlib_wt/optima.csv").read_text().splitlines()))
    shop = hs.Shop.read(shared_data / "orlib_wt/wt40.txt", "orlib_wt", index=0)
    assert hs.solve(shop, objective="tardy_jobs").objective == int(optima[0]["min_weighted_tardy"])


def test_the_command_solves_a_stored_shop(cli):
    hs.save_shops(shops := hs.generate_shops("plant", 2, jobs=3), "shops.jsonl")
    words = "shop", "shops.jsonl", "index=1", "objective=flow_time,setup_time", "gantt=plan.png"
    found = json.loads(cli("solve", *words, "--json")[1])
    assert found["scores"] == hs.solve(shops[1], objective=["flow_time", "setup_time"]).scores
