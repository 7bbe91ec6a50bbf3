"""Solving assignment problems with the two Hopfield networks."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import ArrayLike

from hybrid_sched.arrays import Floats, Integers
from hybrid_sched.assignment.batch import LoadBatch
from hybrid_sched.assignment.bounds import best_bound, priced_bound
from hybrid_sched.assignment.greedy import greedy_at
from hybrid_sched.assignment.problem import AssignmentProblem
from hybrid_sched.assignment.results import checked_result
from hybrid_sched.budget import Budget, pass_seconds
from hybrid_sched.chunks import alike_chunks
from hybrid_sched.compute import numbered, one_thread, resolve_device
from hybrid_sched.methods import Request
from hybrid_sched.nn.hopfield.annealer import RESTARTS, HopfieldAnnealer
from hybrid_sched.nn.hopfield.cascade import RBFHopfield, checked_preference, checked_size
from hybrid_sched.nn.hopfield.training import CascadeCost, descend
from hybrid_sched.shop.result import Result
from hybrid_sched.threads import in_threads

ANNEALING_STEPS, TRAINING_STEPS = 2000, 500
CHUNK_PAIRS = {"cpu": 2**17, "cuda": 2**26}
"""Restarts × instances × jobs × machines in one batch."""

LARGE = 2**18
"""Jobs × machines above which time is better spent on steps than on restarts."""

CHECKING, ANNEALING, BUILDING = 3, 25, 120
"""In the time that it takes to make a batch, about what is needed: to bound and check its answers;
to anneal for a step; and to build one restart of the usual cascade and train it for a step."""

QUICK_SECONDS = 0.02
"""A cascade that is built this quickly is read once, however short the time limit."""

Problems = Sequence[AssignmentProblem]


def hopfield(
    problems: Problems,
    request: Request,
    *,
    objective: str = "makespan",
    restarts: int | None = None,
) -> list[Result]:
    if restarts is None:
        restarts = RESTARTS if max(each.times.size for each in problems) <= LARGE else 1
    network = HopfieldAnnealer(objective, restarts)
    device = numbered(resolve_device(request.device))

    def anneal(indices: list[int]) -> None:
        chunk = [problems[index] for index in indices]
        budget = request.budget(ANNEALING_STEPS, len(chunk))
        if len(chunk) > 1 and budget.steps == math.inf:
            alone = _steps_a_second(network, LoadBatch.of(chunk[:1], device))
            budget = replace(budget, steps=math.ceil(alone * budget.seconds / len(chunk)))
        batch, batching = _timed_batch(chunk, device)
        left, machines = budget.sparing(CHECKING * batching), None
        if left.sparing(ANNEALING * batching).spent < 1:
            machines, all_prices = (
                each.cpu().numpy() for each in network(batch, left, request.seed)
            )
        else:
            all_prices = batch.prices(left).mT.cpu().numpy()
        cut_short = request.time_limit is not None or budget.spent > 0.5
        for place, (index, problem, prices) in enumerate(
            zip(indices, chunk, all_prices, strict=True)
        ):
            answer = None if machines is None else machines[place, : len(problem)]
            if answer is None or cut_short:
                answer = _or_greedy(problem, objective, prices[0], answer)
            bound = best_bound(problem, objective, *prices)
            request.finished[index] = checked_result(problem, "hopfield", objective, answer, bound)

    chunks = _chunks(problems, CHUNK_PAIRS[device.type] // network.settings["restarts"])
    with one_thread() as threads:
        in_threads(anneal, chunks, threads if device.type == "cpu" else 1)
    return [request.finished[index] for index in range(len(problems))]


def rbf_hopfield(
    problems: Problems,
    request: Request,
    *,
    objective: str = "makespan",
    restarts: int | None = None,
    hidden: int | None = None,
    preference: ArrayLike | None = None,
) -> list[Result]:
    device = numbered(resolve_device(request.device))

    def train(index: int) -> Result:
        problem, budget = problems[index], request.budget(TRAINING_STEPS)
        jobs, machines = problem.times.shape
        units, copies = checked_size(jobs, machines, hidden, restarts)
        liking = checked_preference(preference, jobs, machines)
        batch, batching = _timed_batch([problem], device)
        budget = budget.sparing(CHECKING * batching)
        prices = batch.prices(budget)
        own_prices, answer = prices[0, :, 0].cpu().numpy(), None
        bound = best_bound(problem, objective, own_prices)

        building = BUILDING * batching * copies * max(units / (2 * machines), 1)
        if building < QUICK_SECONDS or budget.sparing(building).spent < 1:
            with torch.random.fork_rng(devices=[]):  # `prepare` replaces the weights drawn here
                cascade = RBFHopfield(jobs, machines, objective, units, copies).to(device)
            cascade.prepare(problem, request.seed, liking)
            cascade.follow_prices(batch.for_makespan(prices), prices)
            cost = CascadeCost(cascade, batch, prices, budget, request.seed)
            if not sum(1 for _ in descend(cost, budget)):
                cascade.remember(cascade().detach(), batch, Budget(seconds=QUICK_SECONDS))
            answer = cascade.assignment()
        if answer is None or budget.spent > 0.5:
            answer = _or_greedy(problem, objective, own_prices, answer)
        request.finished[index] = checked_result(problem, "rbf_hopfield", objective, answer, bound)
        return request.finished[index]

    torch.optim.Adam([torch.zeros(1)])  # the first one imports for a second; not on the clock
    with one_thread():
        return in_threads(train, range(len(problems)), 1)


def _or_greedy(
    problem: AssignmentProblem, objective: str, prices: Floats, answer: Integers | None
) -> Integers:
    """The answer of a network that the clock has stopped; or the greedy one, if that is better."""
    shifted = problem.from_zero
    bound = max(priced_bound(shifted, "makespan", each) for each in (prices, shifted.speeds))
    greedy = greedy_at(shifted, prices, np.full_like(prices, bound))
    if answer is None or shifted.cost(greedy, objective) < shifted.cost(answer, objective):
        return greedy
    return answer


def _timed_batch(problems: Problems, device: torch.device) -> tuple[LoadBatch, float]:
    """The seconds that it takes are a measure of this machine's speed on these problems."""
    before = time.perf_counter()
    batch = LoadBatch.of(problems, device)
    return batch, pass_seconds(before, batch.times.numel())


def _chunks(problems: Problems, pairs: int) -> list[list[int]]:
    """Indices of problems with the same machines, and within twice the jobs."""
    jobs, machines = np.array([problem.times.shape for problem in problems]).T
    kind = 64 * machines + np.log2(jobs).astype(int)
    return [chunk.tolist() for chunk in alike_chunks(kind, jobs, machines, pairs)]


def _steps_a_second(network: HopfieldAnnealer, batch: LoadBatch) -> float:
    """The network's pace on one problem, from the difference between two short runs."""
    took = []
    for steps in (1, 1, 101):
        start = time.perf_counter()
        network(batch, Budget(steps))
        took.append(time.perf_counter() - start)
    return 100 / max(took[2] - min(took[:2]), took[2] / 10)
