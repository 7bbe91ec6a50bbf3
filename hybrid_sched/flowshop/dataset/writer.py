"""Filling a dataset's folder with the shards that it lacks."""

import json
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from hybrid_sched.errors import InputError
from hybrid_sched.executors import Executor
from hybrid_sched.flowshop.dataset.shards import MANIFEST, SHARDS, OwnRecipe, Recipe, make_shards
from hybrid_sched.flowshop.dataset.stored import Dataset
from hybrid_sched.io.files import OwnFiles, claimed, remove_partial

GROUPS = {"cpu": 1, "cuda": 22}
"""Shards that are labelled together: about one chunk of the simulator's."""


def write_dataset(
    folder: Path,
    recipe: Recipe | OwnRecipe,
    executor: Executor,
    device: torch.device,
    overwrite: bool = False,
) -> int:
    """Make the missing and damaged shards, and return how many those were."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"out={folder} is a file. Give a folder.")
    with claimed(folder):
        return _fill(_prepare(folder, recipe, overwrite), executor, device, overwrite)


def _fill(dataset: Dataset, executor: Executor, device: torch.device, overwrite: bool) -> int:
    recipe = dataset.recipe
    missing = [number for number in range(recipe.shards) if not _sound(dataset, number)]
    size = GROUPS[device.type]
    groups = [missing[first : first + size] for first in range(0, len(missing), size)]
    tasks = [(recipe.only(numbers), numbers) for numbers in groups]
    with (
        tqdm(total=recipe.shards, initial=recipe.shards - len(missing), unit=" shards") as bar,
        closing(executor(partial(_make, make_shards), tasks, device)) as made,
    ):
        for (_, numbers), contents in made:
            for number, content in zip(numbers, contents, strict=True):
                OwnFiles(overwrite).write(dataset.path(number), content)
            bar.update(len(numbers))
    return len(missing)


def _make(make: Callable[..., list[bytes]], task: Sequence[Any], device: str) -> list[bytes]:
    return make(*task, device)


def _prepare(folder: Path, recipe: Recipe | OwnRecipe, overwrite: bool) -> Dataset:
    """A folder that holds another dataset is taken only with `overwrite`. One may grow, though."""
    taken = not overwrite and (any(folder.glob(SHARDS)) or _foreign(folder))
    if taken and (held := _other_dataset(Dataset.open(folder).recipe, recipe)):
        raise InputError(
            f"{folder} has a dataset {held}. Choose another out=, or add overwrite=true."
        )
    remove_partial(folder)
    manifest = {"version": recipe.version, "data": recipe.settings}
    OwnFiles(overwrite).write(folder / MANIFEST, json.dumps(manifest).encode() + b"\n")
    dataset = Dataset(folder, recipe)
    if overwrite:
        for stale in set(folder.glob(SHARDS)) - set(map(dataset.path, range(recipe.shards))):
            stale.unlink()
    return dataset


def _other_dataset(stored: Recipe | OwnRecipe, wanted: Recipe | OwnRecipe) -> str | None:
    """What sets the stored dataset apart, unless it is the wanted one or the start of it."""
    if isinstance(stored, OwnRecipe):
        same = isinstance(wanted, OwnRecipe) and wanted.fingerprint == stored.fingerprint
        return None if same else f"of other shops, from {stored.source!r}"
    if isinstance(wanted, OwnRecipe):
        return "of generated shops"
    for name, old in stored.settings.items():
        new = wanted.settings[name]
        if old > new if name == "replicates" else old != new:
            return f"with data.{name}={old}"
    return None


def _foreign(folder: Path) -> bool:
    """Whether a file with the manifest's name is something else."""
    try:
        Dataset.open(folder)
    except InputError:
        return (folder / MANIFEST).exists()
    return False


def _sound(dataset: Dataset, number: int) -> bool:
    try:
        dataset.stored(number)
    except InputError:
        if dataset.path(number).exists():
            print(f"{dataset.path(number)} is damaged or outdated; remaking it.", file=sys.stderr)
        return False
    return True
