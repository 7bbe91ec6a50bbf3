import json
from dataclasses import replace
from itertools import batched

import numpy as np
import pytest
import reference
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import hybrid_sched as hs
from hybrid_sched.flowshop import heuristics, lists, rules
from hybrid_sched.flowshop.heuristics import MAX_JOBS, schedule
from hybrid_sched.flowshop.simulator import batch, conflict, drops, removals


def random_shop(random, longest):
    """Small ranges give ties and zeros; large ones reach each integer type's limit."""
    jobs, machines = random.integers(1, 19), int(random.choice([1, 2, 3, 4, 7, 30]))
    stage1 = random.integers(0, longest, jobs, endpoint=True)
    stage2 = random.integers(0, longest * min(machines, 4), jobs, endpoint=True)
    due = random.integers(-longest, longest * (jobs // 2 + 3), jobs)
    return hs.FlowShopProblem(stage1, stage2, due, machines)


def expected(shops):
    return [[reference.tardy(shop, name) for name in reference.NAMES] for shop in shops]


@st.composite
def shops(draw):
    job = st.tuples(st.integers(0, 4), st.integers(0, 9), st.integers(-2, 20))
    columns = zip(*draw(st.lists(job, min_size=1, max_size=10)), strict=True)
    return hs.FlowShopProblem(*columns, machines=draw(st.integers(1, 4)))


def test_counts_equal_the_known_answers(shared_data, device):
    lines = (shared_data / "flowshop_known_answers.jsonl").read_text().splitlines()
    rows = [json.loads(line) for line in lines]
    answers = [row.pop("tardy") for row in rows]
    assert hs.label([hs.FlowShopProblem(**row) for row in rows], device=device).tolist() == answers


@settings(max_examples=60)
@given(st.lists(shops(), min_size=1, max_size=4))
def test_counts_equal_the_reference(batch):
    assert hs.label(batch).tolist() == expected(batch)


@pytest.mark.parametrize("longest", [1, 3, 100, 1200, 2000, 10**8, 10**13])
def test_counts_equal_the_reference_at_every_magnitude(longest, device):
    random = np.random.default_rng(longest)
    mixed = [random_shop(random, longest) for _ in range(120)]
    assert hs.label(mixed, device=device).tolist() == expected(mixed)


@pytest.mark.parametrize("limit", [2**15, 2**31])
def test_no_overflow_around_the_limit_of_a_type(limit):
    a, b, d = np.array([[9, 2, 3, 1, 8], [2, 9, 4, 7, 1], [12, 18, 17, 15, 19]])
    for unit in range(limit // 60, limit // 25, limit // 1500):
        shop = hs.FlowShopProblem(a * unit, b * unit, d * unit, machines=2)
        assert hs.label([shop]).tolist() == expected([shop])


def test_chunking_changes_nothing_and_restores_the_threads(monkeypatch):
    suite, threads = hs.generate(1, jobs=[10, 30], machines=[2, 9]), torch.get_num_threads()
    whole = hs.label(suite)
    monkeypatch.setitem(batch.CHUNK_CELLS, "cpu", 2000)
    assert len(list(batch.in_chunks(id, suite, torch.device("cpu")))) > 5
    assert torch.equal(hs.label(suite), whole)
    assert torch.get_num_threads() == threads


@pytest.mark.parametrize("name", reference.NAMES)
def test_schedules_equal_the_reference(name, device):
    random = np.random.default_rng(1)
    mixed = [random_shop(random, longest) for longest in [2, 50] * 15]
    for shop, plan in zip(mixed, schedule(mixed, name, device), strict=True):
        jobs = reference.sequence(shop, name)
        slots, order = reference.dispatch(jobs, shop.machines), plan.sequence
        assert order.tolist() == [job.number for job in jobs]
        assert plan.machine[order].tolist() == [slot.machine for slot in slots]
        assert plan.start[0, order].tolist() == np.cumsum([0] + [j.a for j in jobs[:-1]]).tolist()
        assert plan.start[1, order].tolist() == [slot.start for slot in slots]


def test_the_suite_agrees_with_table_vi():
    """The paper's rows 11 to 20 are our `all` heuristics; see docs/papers.md."""
    printed = {"all-edd-longest": 21.65, "all-emdd-skip": 24.33, "moore-emdd-longest": 19.09}
    suite = hs.generate(5, seed=3)
    shares = 100 * (hs.label(suite, list(printed)) / hs.features(suite)[:, :1]).mean(dim=0)
    assert shares.tolist() == pytest.approx(list(printed.values()), abs=0.5)


def test_names_symbols_and_subsets():
    suite = hs.generate(1, jobs=20)
    assert list(hs.HEURISTICS) == reference.NAMES
    chosen = hs.label(suite, ["N'DL'", "ND'M", "all-edd-list", "all-emdd-makespan"])
    assert torch.equal(chosen, hs.label(suite)[:, [13, 7, 4, 7]])
    assert hs.label([]).shape == (0, 20)


def test_an_order_and_a_rule_added_to_the_tables_run_beside_the_others(monkeypatch):
    monkeypatch.setitem(lists.ORDERS, "backwards", lambda shops: -shops.due.float())
    monkeypatch.setitem(rules.RULES, "first", lambda conflict: conflict.present.argmax(dim=0))
    shop = hs.FlowShopProblem([5, 1, 1], [0, 0, 0], [5, 5.5, 5.9], machines=1)
    names = ["all-edd-skip", "all-edd-first", "all-backwards-skip"]
    assert hs.label([shop], names).tolist() == [[2, 1, 1]]


def test_bad_input_is_named():
    shop = hs.FlowShopProblem([1, 2], [1, 2], [5, 5], machines=1)
    huge = hs.FlowShopProblem(*np.ones((3, MAX_JOBS + 1)), machines=1)
    for arguments, message in [
        ((shop,), r"use \[shop\]"),
        (([shop, 3],), "Item 1"),
        (([shop], ["all-edd-skp"]), "Did you mean 'all-edd-skip'"),
        (([replace(shop, weight=[1, 2])],), "auto and search"),
        (([huge],), "at most 5,000"),
        (([shop], hs.HEURISTICS, "cuda:99"), "device=cpu"),
    ]:
        with pytest.raises(hs.InputError, match=message):
            hs.label(*arguments)
    assert torch.equal(hs.label([replace(shop, weight=[2, 2])]), hs.label([shop]))


@pytest.mark.parametrize("longest", [2, 100, 1200, 10**13])
@pytest.mark.parametrize("together", [1, 30])
def test_the_short_cuts_for_long_lists_change_no_count(monkeypatch, longest, together, device):
    """They are made to apply to short lists, on which the reference is quick."""
    monkeypatch.setattr(removals, "LONG_LIST", 8)
    monkeypatch.setattr(removals, "FEWEST_RECENT", 7)
    monkeypatch.setattr(drops, "_LONG_LIST", 2)
    monkeypatch.setattr(conflict, "_WIDE", 4)
    short_pass, settled = removals._short_pass, []

    def watched(*arguments):
        found = short_pass(*arguments)
        settled.append(len(found[0]))
        return found

    monkeypatch.setattr(removals, "_short_pass", watched)
    random, mixed = np.random.default_rng(longest), []
    for _ in range(30):
        stage1, stage2 = random.integers(0, longest, (2, 22), endpoint=True)
        stage1[random.random(22) < 0.7] = longest
        due = random.integers(8 * longest, 16 * longest, 22)
        mixed.append(hs.FlowShopProblem(stage1, stage2, due, random.integers(1, 5)))
    parts = [hs.label(part, device=device) for part in batched(mixed, together, strict=True)]
    assert torch.cat(parts).tolist() == expected(mixed)
    assert 0 < np.count_nonzero(settled) < len(settled) or together > 1


def test_a_large_batchs_own_chunks_and_rounds_change_no_count(monkeypatch):
    suite = hs.generate(1, jobs=[10, 30])
    whole = hs.label(suite)
    monkeypatch.setattr(batch, "_OWN_CHUNK_JOBS", 1)
    monkeypatch.setattr(heuristics, "_RULE_BY_RULE", 1)
    assert torch.equal(hs.label(suite), whole)
