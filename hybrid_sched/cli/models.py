"""List the zoo with its scores, or print one model's card.

examples:
  hybrid-sched models
  hybrid-sched models two_tier_selector
  hybrid-sched models runs/first             a run folder, or a model file
  hybrid-sched models runs/mine imports=my_lab
"""

from argparse import ArgumentParser, Namespace

from hybrid_sched.cli.words import import_modules


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "words", nargs="*", metavar="MODEL", help="a zoo name, a model file or a run folder"
    )


def run(arguments: Namespace) -> None:
    from hybrid_sched.zoo.cards import card_text, listing
    from hybrid_sched.zoo.catalogue import find_model

    imports = [word for word in arguments.words if word.startswith("imports=")]
    import_modules([word.removeprefix("imports=") for word in imports])
    cards = [card_text(find_model(word)) for word in arguments.words if word not in imports]
    print("\n\n".join(cards) or listing())
