"""`evaluate` with several models and methods."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import hybrid_sched as hs

SHOPS = ["data.replicates=1", "data.jobs=[10,30]", "data.seed=9"]


def rows(output, kind="flow shops"):
    return json.loads(output)[kind]["contenders"]


def test_each_row_is_that_contenders_own_score_with_a_paired_interval(cli):
    names = "two_tier_selector", "dispatch_policy", "ND'M"
    found = rows(cli("evaluate", *names, *SHOPS, "out=costs.csv", "--json")[1])
    for name in names[:2]:
        alone = json.loads(cli("evaluate", name, *SHOPS, "--json")[1])
        assert found[name]["cost"] == pytest.approx(alone["cost"])
    assert found["ND'M"]["cost"] == pytest.approx(alone["single_best_cost"])

    costs, policy = pd.read_csv("costs.csv"), found["dispatch_policy"]
    own = stats.ttest_1samp(costs["dispatch_policy"], 0).confidence_interval()
    paired = stats.ttest_rel(costs["dispatch_policy"], costs[names[0]]).confidence_interval()
    assert (policy["cost_low"], policy["cost_high"]) == pytest.approx(own)
    assert (policy["difference_low"], policy["difference_high"]) == pytest.approx(paired)
    assert f"{policy['cost']:.2%} ± " in cli("evaluate", *names, *SHOPS)[1]


def test_beside_the_search_all_are_scored_by_their_schedules(cli):
    found = rows(cli("evaluate", "all-edd-skip", "search", "edd", *SHOPS, "--json")[1])
    shops = hs.generate(1, seed=9, jobs=[10, 30])
    for name in ("all-edd-skip", "edd"):
        shares = [result.objective / len(result.problem) for result in hs.solve(shops, name)]
        assert found[name]["cost"] == pytest.approx(np.mean(shares))
    assert found["search"]["difference_high"] < 0


def test_general_shops_get_a_table_for_each_kind(cli):
    shops = "data=ffsp", "data.test=3", "~data.kinds.ffsp100", "data.kinds.ffsp50.jobs=5"
    output = cli("evaluate", "ffsp_policy", "spt", "shop_selector", *shops, "--json")[1]
    alone = json.loads(cli("evaluate", "ffsp_policy", *shops, "--json")[1])["kinds"]
    for kind in ("ffsp20", "ffsp50"):
        assert rows(output, kind)["ffsp_policy"]["cost"] == pytest.approx(alone[kind]["cost"])
        assert rows(output, kind)["spt"]["cost"] >= alone[kind]["oracle_cost"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("shop_policy serach", "Did you mean 'search'"),
        ("flowshop_selector all-edd-longst", "Did you mean 'all-edd-longest'"),
        ("flowshop_selector shop_policy data=plants", "two-stage flow shops"),
    ],
)
def test_a_wrong_contender_is_named(cli, words, message):
    status, _, error = cli("evaluate", *words.split())
    assert (status, message in error) == (2, True)
