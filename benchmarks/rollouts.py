"""Random rollouts of 1,024 FFSP shops, in our environment and in RL4CO's, taking turns.

Usage: python benchmarks/rollouts.py PYTHON_WITH_RL4CO

RL4CO pins other versions than ours, so it runs in an interpreter of its own. Both sides start from
shops that are already tensors, and get their best number of threads.
"""

import subprocess
import sys
from functools import partial

import torch
from timing import medians, seconds

SHOPS, JOBS, THREADS, ROUNDS = 1024, (20, 50, 100), (1, 2), 3


def ours(env, threads):
    def rollout():
        state = env.reset()
        for _ in range(env.steps):
            state, _ = env.step(state, env.random_actions(state))
        assert state.done.all()

    torch.set_num_threads(threads)
    return seconds(rollout)


def theirs(peer, jobs, threads):
    print(jobs, threads, file=peer.stdin, flush=True)
    return float(peer.stdout.readline())


def serve():
    """In the peer's interpreter: time a rollout for each line of input."""
    from rl4co.envs import FFSPEnv
    from rl4co.utils.decoding import random_policy

    def rollout(env, shops):
        state = env.reset(shops)
        while not state["done"].all():
            state = env.step(random_policy(state))["next"]

    for line in sys.stdin:
        jobs, threads = map(int, line.split())
        env = FFSPEnv(generator_params={"num_stage": 3, "num_machine": 4, "num_job": jobs})
        torch.set_num_threads(threads)
        print(seconds(partial(rollout, env, env.generator(SHOPS))), flush=True)


def compare(python):
    import hybrid_sched as hs

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    print("| Jobs | Ours | RL4CO | Ratio | Making our environment from `Shop`s |")
    with subprocess.Popen([python, __file__, "serve"], **pipes) as peer:
        for jobs in JOBS:
            shops = hs.generate_shops("ffsp", SHOPS, jobs)
            making, env = seconds(partial(hs.ShopEnv, shops)), hs.ShopEnv(shops)
            measures = {("ours", count): partial(ours, env, count) for count in THREADS}
            measures |= {("peer", count): partial(theirs, peer, jobs, count) for count in THREADS}
            took = medians(measures, ROUNDS)
            own, other = (min(took[side, count] for count in THREADS) for side in ("ours", "peer"))
            print(f"| {jobs} | {own:.3f} s | {other:.2f} s | {other / own:.1f}× | {making:.2f} s |")


if __name__ == "__main__":
    serve() if sys.argv[1] == "serve" else compare(sys.argv[1])
