"""Write a dataset of flow shops, labelled by the 20 heuristics, as shards in a folder.

Run it again to finish an interrupted dataset, to mend a damaged one, or with more replicates.

examples:
  hybrid-sched generate out=shops                        the paper's 6,000
  hybrid-sched generate out=million data.replicates=1667 data.seed=1
  hybrid-sched generate out=long data.jobs=[200,400] device=cuda
  hybrid-sched generate out=big data.replicates=10000 executor=ray executor.address=auto
  hybrid-sched generate out=ours data.path=shops.jsonl    your own; also a folder of job files
  hybrid-sched train data.path=shops
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from hybrid_sched.errors import InputError
from hybrid_sched.targets import pop_target


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("overrides", nargs="*", metavar="key=value", help="Hydra overrides")


def run(arguments: Namespace) -> None:
    from hybrid_sched.cli import config

    settings = config.compose("generate", config.quote_paths(arguments.overrides))

    import torch

    from hybrid_sched.compute import resolve_device
    from hybrid_sched.flowshop.dataset.writer import write_dataset

    try:
        recipe = _recipe(**settings["data"])
        executor = pop_target(settings["executor"])(**settings["executor"])
    except TypeError as error:
        raise InputError(f"In the settings: {error}.") from None
    remote = settings["executor"].get("address") and str(settings["device"]).startswith("cuda")
    if remote and settings["device"] != "cuda":
        raise InputError("A cluster gives each task a GPU of its own choosing. Use device=cuda.")
    folder = Path(settings["out"])
    device = torch.device("cuda") if remote else resolve_device(settings["device"])
    made = write_dataset(folder, recipe, executor, device, settings["overwrite"])
    shops = sum(map(recipe.count, range(recipe.shards)))
    print(
        f"{shops:,} flow shops are in {folder}. Shards: {recipe.shards:,}, of which {made:,} new."
    )


def _recipe(path: str | None, read: dict[str, Any], **generator: Any) -> Any:
    from hybrid_sched.flowshop.dataset.shards import OwnRecipe, Recipe
    from hybrid_sched.flowshop.dataset.sources import open_source
    from hybrid_sched.planning.own_shops import OwnShops

    if path is None:
        return Recipe.of(**generator)
    if not isinstance(source := open_source(path, read), OwnShops):
        raise InputError(f"{path} is a generated dataset already. To mend it, give it as out=.")
    return OwnRecipe.of(source)
