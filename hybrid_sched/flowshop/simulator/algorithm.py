"""Algorithm ST of Gupta, Sexton and Tunc, run on many job lists in step.

Jobs are taken in list order. When the newcomer would be late, a rule names a job to drop.
"""

from collections.abc import Sequence
from itertools import accumulate

import torch
from torch import Tensor

from hybrid_sched.flowshop.simulator.conflict import JobLists, Now, Rule, skip
from hybrid_sched.flowshop.simulator.dispatch import Machines, idle, step
from hybrid_sched.flowshop.simulator.drops import resolve
from hybrid_sched.threads import stop_if_told


def simulate(lists: JobLists, rules: Sequence[tuple[Rule | None, int]]) -> Tensor:
    """How many jobs each lane places on time. The jobs that it drops become gaps in `lists`.

    `rules` pairs each rule with its number of lanes, in lane order. Where the rule is None,
    late jobs stay in the list and use the machines.
    """
    start = idle(lists.machines, lists.horizon, lists.due.dtype)
    before, after = Machines.of(start.clone()), Machines.of(start.clone())
    clock, tardy, end, late = (torch.zeros_like(before.first) for _ in range(4))
    places = torch.arange(len(lists.due)).to(clock)[:, None]
    listed, stops = lists.jobs[2].sum(0, dtype=clock.dtype), _stops(rules, clock.device)
    skips = _lanes_where([rule is skip for rule, _ in rules], rules, clock)
    asks = _lanes_where([rule not in (None, skip) for rule, _ in rules], rules, clock)
    for place, (job, due) in enumerate(zip(lists.jobs.unbind(1), lists.due, strict=True)):
        stage1, stage2, _ = job
        torch.maximum(torch.add(clock, stage1, out=end), before.first, out=end).add_(stage2)
        tardy.add_(torch.gt(end, due, out=late))
        for dropping in (skips, None if place else asks):  # the first job has none before it
            if dropping is not None:
                job.addcmul_(job, late * dropping, value=-1)
        if place and asks is not None and len(lanes := (late * asks).nonzero()[:, 0]):
            stop_if_told()
            firsts = torch.searchsorted(lanes, stops).tolist() if len(stops) else []
            shares = zip(rules, lanes.tensor_split(firsts), strict=True)
            asked = [(rule, own) for (rule, _), own in shares if rule is not None and len(own)]
            resolve(lists, place, asked, Now(clock, before.lower, start, places))
        step(before, clock.add_(stage1), stage2, end, after.lower)
        before, after = after, before
    return (listed - tardy).long()


def _stops(rules: Sequence[tuple[Rule | None, int]], device: torch.device) -> Tensor:
    """Where one rule's lanes end and the next one's begin."""
    return torch.tensor([*accumulate(count for _, count in rules[:-1])], device=device).long()


def _lanes_where(
    chosen: Sequence[bool], rules: Sequence[tuple[Rule | None, int]], like: Tensor
) -> Tensor | None:
    """1 in the lanes of the `chosen` rules and 0 in the others; None if there are none."""
    parts = [like.new_full([count], own) for own, (_, count) in zip(chosen, rules, strict=True)]
    return torch.cat(parts) if any(chosen) else None
