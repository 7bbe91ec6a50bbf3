"""What the words under `data.` mean once `data.path` names a user's own shops."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from hybrid_sched.errors import InputError

_FOR_READING = ("machines", "stages", "format", "settings")
"""These say how to read the job files, so they are short for `data.read.` and the same name."""

_FOR_GENERATING = (
    *("jobs", "classes", "due_from", "due_to", "stage1", "stage2", "family", "kinds"),
    *("replicates", "validation_replicates", "train", "validation", "test"),
    *("longer", "varied", "correlated", "varied_machines"),
)

_WITHOUT_SHOPS = ("experiment=aslib", "data=aslib", "data=file")
"""Under these, `data.path` is something else."""


def with_own_shops(words: Sequence[str]) -> list[str]:
    """The overrides, with the reader's settings named in full. None may be left without effect."""
    given = dict(word.partition("=")[::2] for word in words)
    path = given.get("data.path")
    if not path or set(words) & set(_WITHOUT_SHOPS) or _is_generated(Path(path).expanduser()):
        return list(words)
    for key in given:
        if key.startswith("data.") and key.split(".")[1] in _FOR_GENERATING:
            raise InputError(
                f"{key}= is for generated shops, and data.path= gives your own. Drop it; "
                "data.split= sets the shares to train, validate and test on."
            )
    short = tuple(f"data.{name}{end}" for name in _FOR_READING for end in "=.")
    return [w.replace("data.", "data.read.", 1) if w.startswith(short) else w for w in words]


def _is_generated(folder: Path) -> bool:
    """A damaged dataset counts as generated, and is left for its reader to explain."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        return "source" not in json.loads((folder / "dataset.json").read_bytes())["data"]
    return (folder / "dataset.json").exists()
