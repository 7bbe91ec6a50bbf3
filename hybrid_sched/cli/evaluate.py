"""Score a selector on generated flow shops, beside the single best heuristic and the best of all.

examples:
  hybrid-sched evaluate two_tier_selector
  hybrid-sched evaluate runs/first data.seed=7 data.jobs=[200] data.machines=[4,8]
  hybrid-sched evaluate model.safetensors out=picks.csv    each instance's pick and cost
  hybrid-sched evaluate runs/mine imports=my_lab --json    a model from your own package
"""

import json
import sys
from argparse import ArgumentParser, Namespace

from hybrid_sched.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", help="a zoo name, a model file or a run folder")
    parser.add_argument("overrides", nargs="*", metavar="key=value", help="Hydra overrides")
    parser.add_argument("--json", action="store_true", help="print the scores as one object")


def run(arguments: Namespace) -> None:
    from hybrid_sched.cli import config

    settings = config.compose("evaluate", config.quote_paths(arguments.overrides))
    config.import_modules(settings["imports"])

    from hybrid_sched.compute import resolve_device
    from hybrid_sched.flowshop.dataset import labelled_table
    from hybrid_sched.flowshop.generator import generate
    from hybrid_sched.io.files import check_writable, writing
    from hybrid_sched.nn import Selector
    from hybrid_sched.selection.metrics import per_instance, score, summary
    from hybrid_sched.selection.sketch import share_seen
    from hybrid_sched.zoo.cards import card_of
    from hybrid_sched.zoo.catalogue import find_model

    out, device = settings["out"], resolve_device(settings["device"])
    if out is not None and check_writable(out, settings["overwrite"]).suffix.lower() != ".csv":
        raise InputError(f"out= writes CSV, so its name must end in .csv, unlike {out}.")
    model = find_model(arguments.model)
    if not isinstance(model, Selector) or not model.trained:
        raise InputError(f"evaluate scores trained selectors, and {arguments.model} is not one.")

    card = card_of(model)
    table = labelled_table(generate(**settings["data"]), model.algorithms, device)
    model.check_table(table)
    picks = model.to(device).picks(table.features).cpu()
    baseline = card.get("single_best", table.algorithms[table.single_best])
    scores = score(table, picks, table.algorithms.index(baseline))
    seen = share_seen(table.features, card.get("trained_on", []))
    if out is not None:
        with writing(out, settings["overwrite"]) as temporary:
            per_instance(table, picks, table.algorithms.index(baseline)).to_csv(temporary)
    if arguments.json:
        print(json.dumps(scores | {"single_best": baseline, "share_trained_on": seen}))
    else:
        print(summary(scores, f"{len(table):,} flow shops", baseline))
    if seen:
        print(
            f"The model was trained on about {seen:.0%} of these shops, so the scores flatter it. "
            "Use another data.seed.",
            file=sys.stderr if arguments.json else sys.stdout,
        )
