"""Solving assignment problems with the two Hopfield networks."""

import math
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import torch
from numpy.typing import ArrayLike

from hybrid_sched.assignment.batch import LoadBatch
from hybrid_sched.assignment.bounds import checked_result
from hybrid_sched.assignment.problem import AssignmentProblem
from hybrid_sched.budget import Budget
from hybrid_sched.compute import map_on_cores, one_thread, resolve_device
from hybrid_sched.methods import Request
from hybrid_sched.nn.annealer import RESTARTS, HopfieldAnnealer
from hybrid_sched.nn.cascade import RBFHopfield
from hybrid_sched.nn.cascade_training import descend
from hybrid_sched.result import Result

ANNEALING_STEPS, TRAINING_STEPS = 2000, 500
CHUNK_PAIRS = {"cpu": 2**17, "cuda": 2**26}
"""Restarts × instances × jobs × machines in one batch."""

LARGE = 2**18
"""Jobs × machines above which time is better spent on steps than on restarts."""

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
    network, device = HopfieldAnnealer(objective, restarts), resolve_device(request.device)

    def anneal(indices: list[int]) -> dict[int, Result]:
        chunk = [problems[index] for index in indices]
        budget = request.budget(ANNEALING_STEPS, len(chunk))
        if len(chunk) > 1 and budget.steps == math.inf:
            alone = _steps_a_second(network, LoadBatch.of(chunk[:1], device))
            budget = replace(budget, steps=math.ceil(alone * budget.seconds / len(chunk)))
        found = network(LoadBatch.of(chunk, device), budget, request.seed)
        answers = zip(
            indices, chunk, found.machine.cpu().numpy(), found.prices.cpu().numpy(), strict=True
        )
        return {
            index: checked_result(problem, "hopfield", objective, machine[: len(problem)], *prices)
            for index, problem, machine, prices in answers
        }

    chunks = _chunks(problems, CHUNK_PAIRS[device.type] // network.settings["restarts"])
    results = {k: v for part in map_on_cores(anneal, chunks, device) for k, v in part.items()}
    return [results[index] for index in range(len(problems))]


def rbf_hopfield(
    problems: Problems,
    request: Request,
    *,
    objective: str = "makespan",
    restarts: int | None = None,
    hidden: int | None = None,
    preference: ArrayLike | None = None,
) -> list[Result]:
    device = resolve_device(request.device)

    def train(problem: AssignmentProblem) -> Result:
        jobs, machines = problem.times.shape
        with torch.random.fork_rng(devices=[]):  # `prepare` replaces the weights drawn here
            cascade = RBFHopfield(jobs, machines, objective, hidden, restarts).to(device)
        budget = request.budget(TRAINING_STEPS)
        batch = cascade.prepare(problem, request.seed, preference)
        prices = batch.prices(budget)[0, :, 0].cpu().numpy()
        for _ in descend(cascade, batch, budget, request.seed):
            pass
        return checked_result(problem, "rbf_hopfield", objective, cascade.assignment(), prices)

    with one_thread(), torch.inference_mode(False), torch.enable_grad():
        return [train(problem) for problem in problems]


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
