"""Score a selector or a policy on flow shops, beside the single best heuristic and the best of all.

examples:
  hybrid-sched evaluate flowshop_selector
  hybrid-sched evaluate runs/first data.seed=7 data.jobs=[200] data.machines=[4,8]
  hybrid-sched evaluate dispatch_policy data.path=shops    a dataset that generate wrote
  hybrid-sched evaluate model.safetensors out=picks.csv    each instance's pick and cost
  hybrid-sched evaluate runs/mine imports=my_lab --json    a model from your own package
"""

import json
import sys
from argparse import ArgumentParser, Namespace

from hybrid_sched.cli.words import import_modules


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", help="a zoo name, a model file or a run folder")
    parser.add_argument("overrides", nargs="*", metavar="key=value", help="Hydra overrides")
    parser.add_argument("--json", action="store_true", help="print the scores as one object")


def run(arguments: Namespace) -> None:
    from hybrid_sched.cli import config

    settings = config.compose("evaluate", config.quote_paths(arguments.overrides))
    import_modules(settings["imports"])

    from hybrid_sched.compute import resolve_device
    from hybrid_sched.io.files import check_target, write_bytes
    from hybrid_sched.zoo.catalogue import find_model
    from hybrid_sched.zoo.evaluation import evaluate

    out, device = settings["out"], resolve_device(settings["device"])
    if out is not None:
        check_target(out, [".csv"], settings["overwrite"], None)
    model = find_model(arguments.model).to(device)
    found = evaluate(model, dict(settings["data"]), device, itemise=out is not None)
    if out is not None:
        write_bytes(out, found.csv.encode(), settings["overwrite"])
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
