"""Score a selector or a policy on fresh shops, beside the single best rule and the best of all.

examples:
  hybrid-sched evaluate shop_policy                         also: shop_selector
  hybrid-sched evaluate ffsp_policy data=ffsp samples=128   also: data=plants data.jobs=100
  hybrid-sched evaluate flowshop_selector
  hybrid-sched evaluate runs/first data.seed=7 data.jobs=[200] data.machines=[4,8]
  hybrid-sched evaluate dispatch_policy data.path=shops    a dataset that generate wrote
  hybrid-sched evaluate model.safetensors out=picks.csv    each instance's pick and cost
  hybrid-sched evaluate runs/mine imports=my_lab --json    a model from your own package
"""

import json
import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from hybrid_sched.cli.words import import_modules


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", help="a zoo name, a model file or a run folder")
    parser.add_argument("overrides", nargs="*", metavar="key=value", help="Hydra overrides")
    parser.add_argument("--json", action="store_true", help="print the scores as one object")


def run(arguments: Namespace) -> None:
    from hybrid_sched.cli import config

    overrides = config.quote_paths(arguments.overrides)
    imports = [word for word in overrides if word.startswith("imports=")]
    import_modules(config.compose("evaluate", imports)["imports"])

    from hybrid_sched.compute import resolve_device
    from hybrid_sched.io.files import check_target, write_bytes
    from hybrid_sched.learning import evaluation as general
    from hybrid_sched.zoo import evaluation as flow_shops
    from hybrid_sched.zoo.catalogue import find_model

    model = find_model(arguments.model)
    is_general = general.is_for_general_shops(model)
    settings = config.compose("evaluate_shops" if is_general else "evaluate", overrides)
    out, device = settings["out"], resolve_device(settings["device"])
    if out is not None:
        check_target(out, [".csv"], settings["overwrite"], None)
    found: Any
    if is_general:
        found = general.evaluate(model.to(device), settings["data"], device, settings["samples"])
    else:
        found = flow_shops.evaluate(model.to(device), settings["data"], device, out is not None)
    if out is not None:
        write_bytes(out, found.csv.encode(), settings["overwrite"])
    if is_general:
        print(json.dumps(found.scores) if arguments.json else found.summary)
    else:
        _print_flow_shops(found, arguments)


def _print_flow_shops(found: Any, arguments: Namespace) -> None:
    scores, baseline, seen = found.scores, found.single_best, found.share_trained_on
    if arguments.json:
        print(json.dumps(scores | {"single_best": baseline, "share_trained_on": seen}))
    else:
        print(found.summary)
    if seen:
        print(
            f"The model was trained on about {seen:.0%} of these shops, so the scores flatter it. "
            "Use another data.seed.",
            file=sys.stderr if arguments.json else sys.stdout,
        )
