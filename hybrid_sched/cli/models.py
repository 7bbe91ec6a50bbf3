"""List the zoo with its scores, or print one model's card.

examples:
  hybrid-sched models
  hybrid-sched models two_tier_selector
  hybrid-sched models runs/first             a run folder, or a model file
"""

from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", nargs="?", help="a zoo name, a model file or a run folder")


def run(arguments: Namespace) -> None:
    from hybrid_sched.zoo.cards import card_text, listing
    from hybrid_sched.zoo.catalogue import find_model

    print(card_text(find_model(arguments.model)) if arguments.model else listing())
