"""Train and test a model, and leave it in a run folder with its scores and TensorBoard logs.

examples:
  hybrid-sched train                          the two-tier selector, by the genetic algorithm
  hybrid-sched train experiment=paper         also: paper_all_weights, one_tier, reduced
  hybrid-sched train experiment=flowshop_selector    also: dispatch_policy
  hybrid-sched train experiment=shop_policy   for any shop; also: ffsp_policy, shop_selector
  hybrid-sched train experiment=shop_policy data=plants algorithm=imitation
                                              also: reinforce, self_imitation, evolution
  hybrid-sched train experiment=tabular data.features=features.csv data.costs=costs.csv
  hybrid-sched train experiment=aslib data.path=SAT11-HAND
  hybrid-sched train data.path=shops          on a dataset that generate wrote
  hybrid-sched train init_from=flowshop_selector data.path=shops.jsonl    fine-tune on your shops
  hybrid-sched train experiment=shop_policy data.path=weeks               a folder of job files
  hybrid-sched train callbacks=early_stopping logger=csv trainer.precision=bf16-mixed optimizer=adam
  hybrid-sched train optimizer=adam seed=1 out=runs/adam
  hybrid-sched train optimizer.generations=200 data.replicates=2 device=cuda
  hybrid-sched train init_from=two_tier_selector data.jobs=[200]    train a model further
  hybrid-sched train experiment=rbf_hopfield  Cui and Shin's network; also data=random
  hybrid-sched train -m model.hidden=4,6,8    a sweep: a subfolder for each run, and a table
  hybrid-sched train resume=runs/adam         go on; add optimizer.steps=5000 to go further
  hybrid-sched train --cfg                    print every setting
"""

import re
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from hybrid_sched.cli.words import import_modules
from hybrid_sched.errors import InputError
from hybrid_sched.targets import find_target

_OWN_EXPERIMENTS = (
    *("flowshop_selector", "dispatch_policy"),
    *("shop_policy", "ffsp_policy", "shop_selector"),
)
"""The models that the default experiment cannot train, each of which has one of its name."""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("overrides", nargs="*", metavar="key=value", help="Hydra overrides")
    parser.add_argument("-m", "--multirun", action="store_true", help="sweep over lists of values")
    parser.add_argument("--config-dir", type=Path, help="a folder with config groups of your own")
    parser.add_argument("--cfg", action="store_true", help="print the settings and stop")


def run(arguments: Namespace) -> None:
    from hybrid_sched.cli import config

    folders = [word for word in arguments.overrides if word.startswith("resume=")]
    words = [word for word in arguments.overrides if word not in folders]
    overrides, earlier = config.quote_paths(words, arguments.config_dir), None
    keys = {re.split("[.=]", item)[0].lstrip("+") for item in overrides}
    if {"init_from", "model"} <= keys:
        raise InputError("init_from= brings its own model settings, so give no model= or model.*.")
    if "init_from" in keys and not (folders or keys & {"experiment", "task"}):
        overrides = _experiment_for_tuning(overrides) + overrides
    if folders:
        folder = Path(folders[-1].removeprefix("resume=")).expanduser()
        earlier = find_target("hybrid_sched.trainers.folder:stored_config")(folder)
        settings = config.resumed("train", earlier, overrides)
        if arguments.multirun or (
            "out" in keys and Path(settings["out"]).resolve() != folder.resolve()
        ):
            raise InputError("resume= goes on with one run in its own folder: drop -m and out=.")
        settings["out"] = str(folder)
    elif arguments.multirun and not arguments.cfg:
        from hybrid_sched.cli.sweeps import report_sweep

        report_sweep(*config.sweep("train", overrides, _task))
        return
    else:
        settings = config.compose("train", overrides)
    if arguments.cfg:
        print(config.as_yaml(settings), end="")
    else:
        _task(settings, earlier)()


def _experiment_for_tuning(overrides: list[str]) -> list[str]:
    """The override that chooses the experiment for the model that `init_from` names, if needed."""
    from hybrid_sched.cli import config
    from hybrid_sched.zoo.catalogue import find_model
    from hybrid_sched.zoo.registry import describe

    if any(word.startswith("data.profile=") for word in overrides):
        return []  # the default experiment has been fitted to the model by hand
    own = [word for word in overrides if word.startswith(("init_from=", "imports="))]
    settings = config.compose("train", own)
    import_modules(settings["imports"])
    name = describe(find_model(settings["init_from"]))[0]
    return [f"experiment={name}"] if name in _OWN_EXPERIMENTS else []


def _task(settings: dict[str, Any], earlier: dict[str, Any] | None = None) -> Any:
    import_modules(settings["imports"])
    return find_target(settings["task"])(settings, earlier)
