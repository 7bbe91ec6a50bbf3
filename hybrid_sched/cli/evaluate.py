"""Score a selector or a policy on fresh shops, or compare several models and methods.

examples:
  hybrid-sched evaluate shop_policy                         also: shop_selector
  hybrid-sched evaluate ffsp_policy data=ffsp samples=128   also: data=plants data.jobs=100
  hybrid-sched evaluate flowshop_selector
  hybrid-sched evaluate runs/first data.seed=7 data.jobs=[200] data.machines=[4,8]
  hybrid-sched evaluate runs/first flowshop_selector all-emdd-makespan    one table, with intervals
  hybrid-sched evaluate shop_policy atc search data=plants
  hybrid-sched evaluate dispatch_policy data.path=shops.jsonl   also job files, or a dataset
  hybrid-sched evaluate model.safetensors out=picks.csv    each instance's pick and cost
  hybrid-sched evaluate runs/mine imports=my_lab --json    a model from your own package
"""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hybrid_sched.cli.words import import_modules
from hybrid_sched.errors import InputError, whole_number

if TYPE_CHECKING:
    from hybrid_sched.evaluation.contenders import Contender
    from hybrid_sched.evaluation.shops import Evaluation


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", help="a zoo name, a model file, a run folder or a method")
    parser.add_argument(
        "overrides", nargs="*", metavar="key=value", help="more of those, and Hydra overrides"
    )
    parser.add_argument("--json", action="store_true", help="print the scores as one object")


def run(arguments: Namespace) -> None:
    from hybrid_sched.cli import config

    others = [word for word in arguments.overrides if _names_a_contender(word)]
    overrides = config.quote_paths([word for word in arguments.overrides if word not in others])
    imports = [word for word in overrides if word.startswith("imports=")]
    import_modules(config.compose("evaluate", imports)["imports"])

    from hybrid_sched.evaluation.contenders import find_contender
    from hybrid_sched.io.files import check_target, write_bytes

    contenders = [find_contender(name) for name in dict.fromkeys([arguments.model, *others])]
    general = _on_general_shops(contenders)
    settings = config.compose("evaluate_shops" if general else "evaluate", overrides)
    if (out := settings["out"]) is not None:
        check_target(out, [".csv"], settings["overwrite"], settings["data"].get("path"))
    found = _evaluate(contenders, settings, general)
    if out is not None:
        write_bytes(out, found.csv.encode(), settings["overwrite"])
    print(json.dumps(found.scores) if arguments.json else found.summary)
    for note in found.notes:
        print(note, file=sys.stderr if arguments.json else sys.stdout)


def _names_a_contender(word: str) -> bool:
    """A path may hold `=` or begin with `~`, as an override does."""
    could_be_override = "=" in word or (word.startswith("~") and "/" not in word)
    return not could_be_override or Path(word).exists()


def _on_general_shops(contenders: Sequence["Contender"]) -> bool:
    """Whatever runs on general shops runs on flow shops too, so one that needs those decides."""
    from hybrid_sched.evaluation.contenders import FLOW_SHOPS

    return all(each.made_for != FLOW_SHOPS for each in contenders)


def _evaluate(
    contenders: Sequence["Contender"], settings: dict[str, Any], general: bool
) -> "Evaluation":
    from hybrid_sched.compute import resolve_device
    from hybrid_sched.env.rollout import MAX_SAMPLES
    from hybrid_sched.evaluation import shops
    from hybrid_sched.evaluation.flow_shops import score_on_flow_shops
    from hybrid_sched.evaluation.general import score_on_general_shops

    device, keep_seen = resolve_device(settings["device"]), settings["keep_seen"]
    samples = whole_number("samples", settings["samples"], most=MAX_SAMPLES)
    iterations = whole_number("iterations", settings["iterations"])
    if not isinstance(keep_seen, bool):
        raise InputError(f"keep_seen must be true or false, not {keep_seen!r}.")
    models = [each.model.to(device) for each in contenders if each.model is not None]
    choose: Any = shops.kinds_of_shops if general else shops.flow_shops
    chosen = choose(settings["data"], models, keep_seen)
    if len(contenders) == len(models) == 1 and general:
        return score_on_general_shops(models[0], chosen, device, samples)
    if len(contenders) == len(models) == samples == 1:
        return score_on_flow_shops(models[0], chosen, device, settings["out"] is not None)

    from hybrid_sched.evaluation.contest import Contest

    contest = Contest(contenders, device, samples, iterations)
    return contest.on_general_shops(chosen) if general else contest.on_flow_shops(chosen)
