"""Solving assignment problems with the two Hopfield networks."""

import math
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import torch
from numpy.typing import ArrayLike

from hybrid_sched.assignment.batch import LoadBatch
from hybrid_sched.assignment.bounds import best_bound, checked_result
from hybrid_sched.assignment.problem import AssignmentProblem
from hybrid_sched.budget import Budget, pass_seconds
from hybrid_sched.compute import numbered, one_thread, resolve_device
from hybrid_sched.methods import Request
from hybrid_sched.nn.annealer import RESTARTS, HopfieldAnnealer
from hybrid_sched.nn.cascade import RBFHopfield, checked_size
from hybrid_sched.nn.cascade_training import CascadeCost, descend
from hybrid_sched.result import Result
from hybrid_sched.threads import in_threads

ANNEALING_STEPS, TRAINING_STEPS = 2000, 500
CHUNK_PAIRS = {"cpu": 2**17, "cuda": 2**26}
"""Restarts × instances × jobs × machines in one batch."""

LARGE = 2**18
"""Jobs × machines above which time is better spent on steps than on restarts."""

CHECKING, BUILDING = 1.5, 80
"""In the time that it takes to make a batch: about what is needed to bound and check its answers,
and to build one restart of the usual cascade and train it for a step."""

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
    network, device = (
        HopfieldAnnealer(objective, restarts),
        numbered(resolve_device(request.device)),
    )

    def anneal(indices: list[int]) -> None:
        chunk = [problems[index] for index in indices]
        budget = request.budget(ANNEALING_STEPS, len(chunk))
        if len(chunk) > 1 and budget.steps == math.inf:
            alone = _steps_a_second(network, LoadBatch.of(chunk[:1], device))
            budget = replace(budget, steps=math.ceil(alone * budget.seconds / len(chunk)))
        batch, batching = _timed_batch(chunk, device)
        found = network(batch, budget.sparing(CHECKING * batching), request.seed)
        for index, problem, machine, prices in zip(
            indices, chunk, found.machine.cpu().numpy(), found.prices.cpu().numpy(), strict=True
        ):
            answer = machine[: len(problem)]
            request.finished[index] = checked_result(
                problem, "hopfield", objective, answer, *prices
            )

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
        batch, batching = _timed_batch([problem], device)
        prices = batch.prices(budget.sparing(CHECKING * batching))
        bound = best_bound(problem, objective, prices[0, :, 0].cpu().numpy())
        guide = batch.for_makespan(prices)
        answer = guide.priced(prices)[0].min(dim=0).indices.cpu().numpy()  # where training begins

        size = copies * max(units / (2 * machines), 1)
        if budget.sparing(BUILDING * size * batching).spent < 1:
            with torch.random.fork_rng(devices=[]):  # `prepare` replaces the weights drawn here
                cascade = RBFHopfield(jobs, machines, objective, units, copies).to(device)
            cascade.prepare(problem, request.seed, preference)
            cascade.follow_prices(guide, prices)
            cost = CascadeCost(cascade, batch, prices, budget, request.seed)
            if sum(1 for _ in descend(cost, budget)):
                answer = cascade.assignment()
        request.finished[index] = Result.of_assignment(
            problem, "rbf_hopfield", objective, answer, bound
        )
        return request.finished[index]

    torch.optim.Adam([torch.zeros(1)])  # the first one imports for a second; not on the clock
    with one_thread():
        return in_threads(train, range(len(problems)), 1)


def _timed_batch(problems: Problems, device: torch.device) -> tuple[LoadBatch, float]:
    """The seconds that it takes are a measure of this machine's speed on these problems."""
    before = time.perf_counter()
    batch = LoadBatch.of(problems, device)
    return batch, pass_seconds(before, batch.times.numel())


def _chunks(problems: Problems, pairs: int) -> list[list[int]]:
    """Indices of problems with the same machines and within twice the jobs, in equal parts."""
    alike = defaultdict(list)
    for index, problem in enumerate(problems):
        alike[len(problem.machines), len(problem).bit_length()].append(index)
    chunks = []
    for indices in alike.values():
        each = max(1, pairs // max(problems[index].times.size for index in indices))
        parts = math.ceil(len(indices) / each)
        chunks += [indices[part::parts] for part in range(parts)]
    return chunks


def _steps_a_second(network: HopfieldAnnealer, batch: LoadBatch) -> float:
    """The network's pace on one problem, from the difference between two short runs."""
    took = []
    for steps in (1, 1, 101):
        start = time.perf_counter()
        network(batch, Budget(steps))
        took.append(time.perf_counter() - start)
    return 100 / max(took[2] - min(took[:2]), took[2] / 10)
