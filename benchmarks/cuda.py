"""Labelling and the policies on a GPU, beside the CPU. The counts must be the same."""

import sys
import time

import torch

import hybrid_sched as hs


def timed(work):
    start = time.perf_counter()
    counts = work().cpu()
    return counts, time.perf_counter() - start


if __name__ == "__main__":
    device = sys.argv[1] if sys.argv[1:] else "cuda"
    replicates = int(sys.argv[2]) if sys.argv[2:] else 1667
    shops, policy = hs.generate(replicates), hs.create_model("dispatch_policy", pretrained=True)
    hs.label(shops[:600], device=device)
    there, fast = timed(lambda: hs.label(shops, device=device))
    here, slow = timed(lambda: hs.label(shops))
    assert torch.equal(there, here)
    print(f"Labelling {len(shops):,} shops: {fast:.1f} s on {device}, {slow:.1f} s on the CPU")
    here, slow = timed(lambda: policy.label(shops))
    there, fast = timed(lambda: policy.to(device).label(shops))
    same = (there == here).float().mean()
    print(f"The policy: {fast:.1f} s and {slow:.1f} s, with equal counts on {same:.3%}")

    benchmark, network = hs.generate_shops("ffsp", 200), hs.create_model("ffsp_policy", True)
    for where in (device, "cpu"):
        env, network = hs.ShopEnv(benchmark, device=where), network.to(where)
        costs, took = timed(lambda: hs.rollout(env, network, 128).cost)  # noqa: B023
        best = costs.view(len(benchmark), -1).amin(dim=1).mean()
        print(f"128 samples of 200 FFSP shops on {where}: {best:.2f} in {took:.1f} s")
