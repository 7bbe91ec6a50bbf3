"""The environment, against the plain reference in `plain_shop`, which shares no code with it."""

from math import inf, nan

import numpy as np
import pytest
import torch
from plain_shop import all_scores, as_shop, scores_of
from torch.utils._python_dispatch import TorchDispatchMode

import hybrid_sched as hs
from hybrid_sched.env import PAIR_INPUTS, SHOP_INPUTS


def random_episodes(env, samples=1, seed=0):
    state, total = env.reset(samples), 0
    generator = torch.Generator(env.device).manual_seed(seed)
    for _ in range(env.steps):
        state, reward = env.step(state, env.random_actions(state, generator))
        total = total + reward
    return state, total


def replayed(env, actions):
    state = env.reset()
    for action in actions:
        assert env.mask(state).gather(1, action[:, None]).all()
        state, _ = env.step(state, action)
    return state


@pytest.mark.parametrize("objective", hs.OBJECTIVES)
def test_rewards_add_up_to_what_the_reference_scores(small, objective, device):
    specs, shops = zip(*small, strict=True)
    env = hs.ShopEnv(shops, objective, device)
    state, total = random_episodes(env, seed=hs.OBJECTIVES.index(objective))
    assert state.done.all()
    rows = (~state.failed).nonzero()[:, 0]
    assert len(rows) > 0.9 * len(shops)
    for row, result in zip(rows.tolist(), env.results(state.rows(rows)), strict=True):
        assert scores_of(specs[row], result.schedule)[objective] == -float(total[row])


@pytest.mark.parametrize("objective", hs.OBJECTIVES)
def test_the_legal_actions_reach_the_optimum_and_no_less(small, objective):
    """Every path through the masks is followed, in one batch of all the shops."""
    specs, shops = zip(*small[hs.OBJECTIVES.index(objective) :: 6], strict=True)
    env = hs.ShopEnv(shops, objective)
    state = env.reset()
    for _ in range(env.steps):
        row, action = env.mask(state).nonzero().T
        state, _ = env.step(state.rows(row), action)
        placed = torch.cat([part.reshape(len(row), -1).long() for part in state], dim=1)
        state = state.rows(torch.tensor(np.unique(placed, axis=0, return_index=True)[1]))
    for number, spec in enumerate(specs):
        costs = state.cost[(state.shop == number) & ~state.failed].tolist()
        assert set(costs) == {scores[objective] for scores in all_scores(spec)}
        assert (state.cost[(state.shop == number) & state.failed] > max(costs, default=0)).all()


def test_a_machine_can_wait_for_a_job_that_is_still_to_come():
    shop = hs.Shop([hs.Stage([4, 1]), hs.Stage([2, 1])], due=[8, 6], release=[0, 3])
    env = hs.ShopEnv([shop])
    (result,) = env.results(replayed(env, torch.tensor([[0], [1], [1], [0]])))
    assert result.objective == 0
    assert result.start.tolist() == [[0, 4], [6, 5]]


def test_an_action_fails_exactly_if_it_is_outside_the_mask(small):
    env = hs.ShopEnv([shop for _, shop in small], "makespan")
    state, generator = env.reset(), torch.Generator().manual_seed(0)
    count = env.machines * env.jobs
    for _ in range(env.steps):
        copies = state.rows(torch.arange(len(small)).repeat_interleave(count))
        tried, _ = env.step(copies, torch.arange(count).repeat(len(small)))
        works, running = ~tried.failed.view(-1, count), ~state.done
        has_way_on = works.any(dim=1)
        assert torch.equal(works[running & has_way_on], env.mask(state)[running & has_way_on])
        assert (env.mask(state)[~running | ~has_way_on].nonzero()[:, 1] == 0).all()
        state, _ = env.step(state, env.random_actions(state, generator))
    for action in (-1, count):
        assert env.step(env.reset(), torch.full((len(small),), action))[0].failed.all()


def test_a_step_leaves_its_state_and_finished_rows_alone():
    env = hs.ShopEnv([hs.Shop([hs.Stage([3])]), *hs.generate_shops("ffsp", jobs=3)])
    first = env.reset()
    second, reward = env.step(first, torch.tensor([0, 0]))
    torch.testing.assert_close(first, env.reset(), rtol=0, atol=0)
    assert second.done.tolist() == [True, False]
    assert reward[0] == -3
    third, reward = env.step(second, torch.tensor([5, 1]))
    torch.testing.assert_close(third.rows([0]), second.rows([0]), rtol=0, atol=0)
    assert reward[0] == 0


@pytest.mark.parametrize("objective", ["makespan", "tardiness", "setup_time"])
def test_a_schedule_becomes_actions_that_are_no_worse(objective, device):
    shops = [*hs.generate_shops("plant", 6, 12), *hs.generate_shops("varied", 6, 9, 2)]
    found = hs.solve(shops, "search", objective=objective, iterations=3)
    env = hs.ShopEnv(shops, objective, device)
    actions = env.actions_of(found)
    assert torch.equal(actions, env.actions_of(result.schedule for result in found))
    for ours, theirs in zip(env.results(replayed(env, actions)), found, strict=True):
        assert (ours.machine == theirs.machine).all()
        assert not (ours.start > theirs.start).any()
        assert ours.bound <= ours.objective <= theirs.objective


@pytest.mark.parametrize("unit", [0.1, 1 / 3, 10**9])
def test_another_unit_of_time_scales_the_costs(small, unit):
    plain = hs.ShopEnv([shop for _, shop in small], "flow_time")
    scaled = hs.ShopEnv([as_shop(spec, unit) for spec, _ in small], "flow_time")
    (one, _), (other, _) = random_episodes(plain), random_episodes(scaled)
    assert torch.equal(one.machine, other.machine)
    torch.testing.assert_close(one.cost[~one.failed] * unit, other.cost[~one.failed])


def test_work_that_cannot_pause_skips_many_short_windows():
    down = [(day * 10 + 5, day * 10 + 10) for day in range(300) if day != 257]
    env = hs.ShopEnv([hs.Shop([hs.Stage([7, 16], down=down, pause=False)])])
    (result,) = env.results(replayed(env, torch.tensor([[0], [1]])))
    assert result.start.tolist() == [[2570, 3000]]


@pytest.mark.parametrize("objective", hs.OBJECTIVES)
def test_the_shortlist_holds_legal_actions_with_bounded_inputs(small, objective, device):
    env = hs.ShopEnv([shop for _, shop in small], objective, device)
    state = env.reset()
    for _ in range(env.steps + 1):
        seen = env.observe(state, shortlist=5)
        assert seen.pairs.shape == (len(small), 5, len(PAIR_INPUTS))
        assert seen.shop.shape == (len(small), len(SHOP_INPUTS))
        assert max(seen.pairs.abs().max(), seen.shop.abs().max()) <= 4
        on_offer = seen.mask & seen.pairs.any(dim=2)
        assert env.mask(state).gather(1, seen.actions)[on_offer].all()
        state, _ = env.step(state, seen.actions[:, 0])
    dead_ends = [small[row][0] for row in state.failed.nonzero()[:, 0].tolist()]
    assert sum(bool(all_scores(spec)) for spec in dead_ends) <= 2  # the others have no schedule


def test_what_is_seen_depends_on_neither_the_batch_nor_the_clock():
    times = np.random.default_rng(0).integers(5, 90, (2, 7, 3))

    def shop(since):
        stages = [hs.Stage(own, busy_until=since, down=[(since + 50, since + 70)]) for own in times]
        return hs.Shop(stages, due=since + 40 * np.arange(7), release=[since] * 7)

    alone = hs.ShopEnv([shop(0)])
    among = hs.ShopEnv([shop(1_800_000_000), *hs.generate_shops("plant", 3, 11, 4, 5)])
    one, other = alone.reset(), among.reset()
    for _ in range(alone.steps):
        seen, also = alone.observe(one, 3), among.observe(other, 3)
        torch.testing.assert_close(seen.pairs[0], also.pairs[0], rtol=0, atol=0.03)
        torch.testing.assert_close(seen.shop[0], also.shop[0], rtol=0, atol=0.03)
        one, other = (
            alone.step(one, seen.actions[:, 0])[0],
            among.step(other, also.actions[:, 0])[0],
        )


def test_prices_send_the_load_where_it_belongs():
    """Both machines are fastest at nothing but the first, yet the second must take a third."""
    env = hs.ShopEnv([hs.Shop([hs.Stage([[2, 4]] * 30)])])
    assert env.outlook.price[0, 0].tolist() == pytest.approx([4 / 3, 2 / 3], abs=0.03)
    assert env.outlook.share[0, 0].sum(dim=1).tolist() == pytest.approx([20, 10], abs=0.5)


class _NoSync(TorchDispatchMode):
    """These are the operations whose results, or whose shapes, the host must wait for."""

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        assert not {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape} & set(
            function.tags
        ) or (function is torch.ops.aten.index.Tensor and args[1][-1].dtype != torch.bool), function
        return function(*args, **(kwargs or {}))


def test_no_step_waits_for_the_device(small):
    env = hs.ShopEnv([shop for _, shop in small], "tardiness")
    state, _ = env.reset(), env.outlook
    with _NoSync():
        for action in (env.random_actions(state), env.rule_actions(state, "atc")):
            env.observe(env.step(state, action)[0])
        with pytest.raises(AssertionError):
            bool(state.done.all())


def test_a_compiled_step_is_one_graph_with_the_same_result(small):
    env = hs.ShopEnv([shop for _, shop in small], "tardiness")
    step = torch.compile(env.step, fullgraph=True, backend="aot_eager")
    state = env.reset()
    for _ in range(env.steps):
        action = env.random_actions(state)
        torch.testing.assert_close(step(state, action), env.step(state, action), rtol=0, atol=0)
        state, _ = env.step(state, action)


def test_mistakes_are_explained():
    shops = [hs.Shop([hs.Stage([[1, inf], [2, 2]]), hs.Stage([nan, 1])])]
    env, dated = hs.ShopEnv(shops), hs.Shop([hs.Stage([1])], due=[1])
    failed, _ = env.step(env.reset(), torch.tensor([2]))
    for message, mistake in {
        "at least one shop": lambda: hs.ShopEnv([]),
        "list of Shop": lambda: hs.ShopEnv(shops[0]),
        "different objectives": lambda: hs.ShopEnv([*shops, dated]),
        "Did you mean 'makespan'": lambda: hs.ShopEnv(shops, "makspan"),
        "up to 100,000,000": lambda: hs.ShopEnv([hs.Shop([hs.Stage([1] * 200, 10**6)])]),
        "whole number for each row": lambda: env.step(env.reset(), torch.tensor([0, 1])),
        "not over yet": lambda: env.results(env.reset()),
        "row 0 failed": lambda: env.results(failed),
        "0 schedules for 1 shops": lambda: env.actions_of([]),
        "Did you mean 'spt'": lambda: env.rule_actions(env.reset(), "sptt"),
    }.items():
        with pytest.raises(hs.InputError, match=message):
            mistake()
