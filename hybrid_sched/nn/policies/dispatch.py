"""A learned order and drop rule for Algorithm ST."""

from collections.abc import Iterable, Mapping
from functools import partial

import torch
from torch import Tensor, nn

from hybrid_sched.errors import seed_number, whole_number
from hybrid_sched.flowshop.heuristics import checked_shops, count_tardy
from hybrid_sched.flowshop.lists import as_lanes, ordered
from hybrid_sched.flowshop.problem import FlowShopProblem
from hybrid_sched.flowshop.rules import last_largest
from hybrid_sched.flowshop.schedules import Placed
from hybrid_sched.flowshop.simulator.algorithm import simulate
from hybrid_sched.flowshop.simulator.batch import ShopBatch, rank
from hybrid_sched.flowshop.simulator.conflict import Conflict
from hybrid_sched.nn.policies.inputs import JOB_INPUTS, SHOP_INPUTS, policy_inputs

Weights = Mapping[str, Tensor]
"""Parameters by name, each with a leading member axis."""

MAX_SAMPLES = 1000
VARIATION = 0.1
"""The deviation of the noise on the weights of each sample after the first."""

_STATE, _TRAITS = 5, 6


class DispatchPolicy(nn.Module):
    """A learned order and drop rule for Algorithm ST.

    One network moves each job from its place by d − b, or defers it to a second chance at the end.
    When a newcomer is late, another looks at the schedule so far, and weighs the traits by which a
    job is dropped. Untrained, it drops the job that loads the two stages most.

    Args:
        hidden: Units in each network's hidden layer.
    """

    trained: Tensor
    for_flow_shops = True

    def __init__(self, hidden: int = 12) -> None:
        super().__init__()
        self.settings = {"hidden": whole_number("hidden", hidden, most=256)}
        self.job = nn.Linear(JOB_INPUTS, hidden)
        self.shop = nn.Linear(SHOP_INPUTS, hidden, bias=False)
        self.place = nn.Linear(hidden, 4)
        self.state = nn.Linear(_STATE, hidden)
        self.drop = nn.Linear(hidden, _TRAITS)
        for parameter in (*self.place.parameters(), *self.drop.parameters()):
            nn.init.zeros_(parameter)
        self.register_buffer("trained", torch.tensor(False))

    def forward(self, shops: ShopBatch, weights: Weights | None = None) -> Placed:
        """One pass over the `shops` for each member of `weights` in turn, or for the policy."""
        weights = self.samples(1) if weights is None else weights
        w, seen = {name: each.float() for name, each in weights.items()}, policy_inputs(shops)
        members, (jobs, count) = len(w["job.bias"]), shops.real.shape
        context = w["shop.weight"] @ seen.shop + w["job.bias"][..., None]
        hidden = (w["job.weight"] @ seen.jobs.flatten(1)).view(members, -1, jobs, count)
        hidden = hidden.add_(context[:, :, None]).relu_().flatten(2)
        outputs = torch.baddbmm(w["place.bias"][..., None], w["place.weight"], hidden)
        short, long, defer, dislike = outputs.view(members, 4, jobs, count).permute(1, 2, 0, 3)
        key = torch.addcmul(seen.latest[:, None], short, seen.moves[0]).addcmul_(
            long, seen.moves[1]
        )
        key.addcmul_((defer - 0.1).sign_().relu_(), seen.moves[2])
        order = rank(key.reshape(jobs, -1), shops.real.repeat(1, members))
        lists = as_lanes(shops, ordered(shops, order))
        dislike = dislike.reshape(jobs, -1).gather(0, order)
        rule = partial(_victim, w, seen.pace.repeat(members), dislike, count)
        on_time = simulate(lists, [(rule, members * count)])
        return Placed(order, lists.jobs[2].bool(), on_time)

    def samples(self, count: int, seed: int = 0) -> Weights:
        """`count` weight sets: the policy's own, then copies with noise drawn from the `seed`."""
        count, varied = whole_number("samples", count, most=MAX_SAMPLES), {}
        random = torch.Generator().manual_seed(seed_number("seed", seed))
        for name, own in self.named_parameters():
            noise = torch.randn(count, *own.shape, generator=random)
            noise[0] = 0
            varied[name] = own.detach() + VARIATION * noise.to(own)
        return varied

    def best_of(self, shops: ShopBatch, weights: Weights) -> Placed:
        """For each of the `shops`, the first pass under `weights` with the most jobs on time."""
        order, kept, on_time = self(shops, weights)
        count = len(shops.machines)
        if len(on_time) == count:
            return Placed(order, kept, on_time)
        lanes = on_time.view(-1, count).argmax(0) * count + torch.arange(count, device=order.device)
        return Placed(order[:, lanes], kept[:, lanes], on_time[lanes])

    def label(self, shops: Iterable[FlowShopProblem], samples: int = 1, seed: int = 0) -> Tensor:
        """Count the jobs that it does not place on time, as `hs.label` counts them.

        Args:
            shops: The flow shops.
            samples: Passes for each shop, of which the best counts.
            seed: It decides the noise on the weights of all but the first.

        Returns:
            An int64 tensor [shops], on the policy's device.

        Raises:
            InputError: If a shop has unequal weights or over 5,000 jobs.
        """
        problems = checked_shops(shops)
        run = partial(self.best_of, weights=self.samples(samples, seed))
        return count_tardy(problems, run, self.trained.device, int(samples))


def _victim(w: Weights, pace: Tensor, dislike: Tensor, shops: int, conflict: Conflict) -> Tensor:
    member, scale = conflict.lanes // shops, 1 / pace[conflict.lanes]
    a, b = conflict.stage1 * scale, conflict.stage2 * (scale / conflict.machines)
    arrival = conflict.clock + conflict.stage1[-1]
    alone = (arrival + conflict.stage2[-1] - conflict.newcomer_due) * scale  # late with no wait
    wait = (conflict.first_free - arrival) * scale
    state = torch.stack([alone, wait, alone + wait.relu(), a[-1], b[-1]]).tanh_()
    hidden = _layer(w, "state", member, state).relu_()
    first, second, liking, too_short, recent, newcomer = _layer(w, "drop", member, hidden)
    age = (conflict.newcomer - conflict.places) / conflict.machines
    score = conflict.gather(dislike).mul_(1 + liking).addcmul_(a, 1 + first)
    score.addcmul_(b, (recent / (1 + age)).add_(1 + second))
    score.addcmul_(a.sub_(alone).clamp_(-1, 0), 1 + too_short)
    score[-1] += newcomer
    return last_largest(score.add_(conflict.present, alpha=1000), conflict.places.float())


def _layer(w: Weights, name: str, member: Tensor, inputs: Tensor) -> Tensor:
    """A linear layer on [inputs, lanes], with each lane's own member's weights."""
    weight, bias = w[f"{name}.weight"], w[f"{name}.bias"]
    if len(bias) == 1:
        return torch.addmm(bias.T, weight[0], inputs)
    return (weight[member] * inputs.T[:, None]).sum(2).add_(bias[member]).T.contiguous()
