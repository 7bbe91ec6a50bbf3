"""Train and test a model, and leave it in a run folder with its scores and TensorBoard logs.

examples:
  hybrid-sched train                          the two-tier selector, by the genetic algorithm
  hybrid-sched train experiment=paper         also: one_tier, reduced, without_best
  hybrid-sched train optimizer=adam seed=1 out=runs/adam
  hybrid-sched train optimizer.generations=200 data.replicates=2 device=cuda
  hybrid-sched train init_from=two_tier_selector data.jobs=[200]    train a model further
  hybrid-sched train experiment=rbf_hopfield  Cui and Shin's network; also data=random
  hybrid-sched train -m model.hidden=4,6,8    a sweep, with a subfolder for each run
  hybrid-sched train resume=runs/adam         go on from the last checkpoint
  hybrid-sched train --cfg                    print every setting
"""

import re
from argparse import ArgumentParser, Namespace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from hybrid_sched.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("overrides", nargs="*", metavar="key=value", help="Hydra overrides")
    parser.add_argument("-m", "--multirun", action="store_true", help="sweep over lists of values")
    parser.add_argument("--config-dir", type=Path, help="a folder with config groups of your own")
    parser.add_argument("--cfg", action="store_true", help="print the settings and stop")


def run(arguments: Namespace) -> None:
    from hybrid_sched.cli import config

    overrides = config.quote_paths(arguments.overrides, arguments.config_dir)
    keys = {re.split("[.=]", item)[0].lstrip("+") for item in overrides}
    if {"init_from", "model"} <= keys:
        raise InputError("init_from= brings its own model settings, so give no model= or model.*.")
    if resumed := [item for item in arguments.overrides if item.startswith("resume=")]:
        if len(overrides) > 1:
            raise InputError("resume= goes on with the run's own settings; give it no others.")
        folder = Path(resumed[0].removeprefix("resume=")).expanduser()
        settings = config.stored(folder / "config.yaml") | {"out": str(folder)}
    elif arguments.multirun and not arguments.cfg:
        config.sweep("train", overrides, _task)
        return
    else:
        settings = config.compose("train", overrides)
    if arguments.cfg:
        print(config.as_yaml(settings), end="")
    else:
        _task(settings, resume=bool(resumed))()


def _task(settings: dict[str, Any], resume: bool = False) -> Any:
    from hybrid_sched.cli import config

    config.import_modules(settings["imports"])
    return resolve_name(settings["task"])(settings, resume)
