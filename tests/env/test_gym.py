import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import hybrid_sched as hs
from hybrid_sched.env.gym import GymShop


@pytest.mark.filterwarnings("error")
def test_it_passes_gymnasiums_checker():
    shops = hs.generate_shops("plant", 3, 8) + hs.generate_shops("varied", 3, 2, 2, 2)
    check_env(GymShop(shops), skip_render_check=True)


def test_an_episode_ends_in_a_checked_result_that_its_rewards_add_up_to():
    shops = hs.generate_shops("plant", 2, 3)
    env, random = GymShop(shops, "flow_time"), np.random.default_rng(0)
    (seen, _), total, over = env.reset(options={"shop": 1}), 0, False
    while not over:
        assert seen in env.observation_space
        seen, reward, over, _, info = env.step(random.integers(env.action_space.n))
        total += reward
    assert hs.check(shops[1], info["result"].schedule, "flow_time").objective == -total > 0
