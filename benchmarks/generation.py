"""One generation of the genetic algorithm beside EvoTorch and PyGAD.

All train the paper's first tier (8-6-20) on its 3,000 training instances, with 20 members.
Ours is timed through the command line, as the difference between a long run and a short one.
Each peer gets the better of one and two torch threads.
"""

import logging
from functools import partial

import pygad
import torch
from evotorch import Problem
from evotorch.algorithms import GeneticAlgorithm
from evotorch.neuroevolution import NEProblem
from evotorch.operators import GaussianMutation, OnePointCrossOver
from timing import medians, seconds, train

import hybrid_sched as hs
from hybrid_sched import optim
from hybrid_sched.flowshop.dataset import labelled_table

MEMBERS, GENERATIONS = 20, 300
SHORT, LONG = 100, 20_100

table = labelled_table(hs.generate()[::2])
model = hs.create_model("one_tier_selector", scaling="max", target="beta", output_layer="searched")
model.adapt(table)
objective = model.objective("tier1", table)
inputs, targets = model.scaler(table.features), table.relative_costs.float()
weights = sum(parameter.numel() for parameter in model.first.parameters())
scorer = optim.GeneticAlgorithm(objective.parameters())
closure = scorer.closure(objective)


@torch.no_grad()
def error(network):
    return torch.nn.functional.mse_loss(network(inputs), targets, reduction="sum")


@torch.no_grad()
def batched_error(members):
    scorer.candidates = torch.as_tensor(members, dtype=torch.float32).as_subclass(torch.Tensor)
    return closure()


def evotorch_run(batched):
    if batched:
        problem = Problem(
            "min", batched_error, solution_length=weights, initial_bounds=(-1, 1), vectorized=True
        )
    else:
        problem = NEProblem("min", model.first, error, initial_bounds=(-1, 1))
    operators = [
        OnePointCrossOver(problem, tournament_size=2, num_children=MEMBERS),
        GaussianMutation(problem, stdev=0.1, mutation_probability=0.05),
    ]
    search = GeneticAlgorithm(problem, popsize=MEMBERS, operators=operators, re_evaluate=False)
    return partial(search.run, GENERATIONS)


def pygad_run(batched):
    def one(search, member, index):
        torch.nn.utils.vector_to_parameters(torch.tensor(member).float(), model.first.parameters())
        return -float(error(model.first))

    search = pygad.GA(
        num_generations=GENERATIONS,
        num_parents_mating=MEMBERS // 2,
        sol_per_pop=MEMBERS,
        num_genes=weights,
        init_range_low=-1,
        init_range_high=1,
        mutation_percent_genes=5,
        fitness_func=(lambda _, members, __: -batched_error(members).numpy()) if batched else one,
        fitness_batch_size=MEMBERS if batched else None,
        suppress_warnings=True,
    )
    return search.run


def peer(prepare, batched):
    times = []
    for threads in (1, 2):
        torch.set_num_threads(threads)
        times.append(seconds(prepare(batched)) / GENERATIONS)
    return min(times)


def ours(*overrides, tiers=1):
    short, long = (train(*overrides, f"optimizer.generations={n}")[0] for n in (SHORT, LONG))
    return (long - short) / (LONG - SHORT) / tiers


if __name__ == "__main__":
    logging.getLogger("evotorch").setLevel(logging.WARNING)
    times = medians(
        {
            "`train`, mean of both tiers": partial(ours, tiers=2),
            "`train experiment=one_tier`": partial(ours, "experiment=one_tier"),
            "`train experiment=paper_all_weights model=paper_one_tier`": partial(
                ours, "experiment=paper_all_weights", "model=paper_one_tier"
            ),
            "EvoTorch": partial(peer, evotorch_run, False),
            "PyGAD": partial(peer, pygad_run, False),
            "EvoTorch with our batched fitness": partial(peer, evotorch_run, True),
            "PyGAD with our batched fitness": partial(peer, pygad_run, True),
        },
        rounds=3,
    )
    best_peer = min(times["EvoTorch"], times["PyGAD"])
    print("| Optimizer | A generation | Speed against the faster peer |\n" + "| --- " * 3 + "|")
    for name, took in times.items():
        print(f"| {name} | {took * 1e3:.2f} ms | {best_peer / took:.1f}× |")
