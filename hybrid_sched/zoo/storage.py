"""Saving and loading models. A file holds weights and plain settings, never code."""

from pathlib import Path
from typing import Any

import torch
from torch import nn

from hybrid_sched.errors import InputError
from hybrid_sched.io.files import PathLike, write_bytes
from hybrid_sched.io.tensors import pack_tensors, read_tensors
from hybrid_sched.zoo.registry import build, describe, model_names, origin

FORMAT_VERSION = 1
RUN_MODEL = "model.safetensors"
"""The model's name in a run folder."""


def save_model(model: nn.Module, path: PathLike, overwrite: bool = False) -> None:
    """Write a model's weights, the settings that rebuild it, and its `card` if it has one.

    Args:
        model: A Module whose class is in the zoo.
        path: The file, which is in the safetensors format.
        overwrite: Whether an existing file may be replaced.

    Raises:
        InputError: If the file may not be written, or the model could not be rebuilt from it.

    Example:
        >>> import hybrid_sched as hs
        >>> model = hs.create_model("two_tier_selector", hidden=4)
        >>> hs.save_model(model, "mine.safetensors")
        >>> hs.load_model("mine.safetensors").settings["hidden"]
        4
    """
    write_bytes(path, model_bytes(model), overwrite)


def model_bytes(model: nn.Module) -> bytes:
    """The content of the model's file."""
    name, settings = describe(model)
    header = {
        "model": name,
        "class": origin(type(model)),
        "settings": settings,
        "card": getattr(model, "card", {}),
    }
    return pack_tensors("model", FORMAT_VERSION, model.state_dict(), header)


def load_model(path: PathLike, **settings: Any) -> nn.Module:
    """Read a model. The file holds no code, and none is run.

    Args:
        path: A model file, or a run folder.
        settings: These replace the stored ones, such as a `flowshop_selector`'s `time_weight`.

    Returns:
        The model, on the CPU and in evaluation mode.

    Raises:
        InputError: If the file is damaged or newer, or the model's class is not registered.
    """
    if (path := Path(path).expanduser()).is_dir():
        path /= RUN_MODEL
    weights, header = read_tensors(path, "model", FORMAT_VERSION)
    name = header["model"]
    if name not in model_names():
        module = header["class"].partition(":")[0]
        raise InputError(
            f"{path} holds a {name!r}, which is not registered. If you trust the module {module}, "
            f"import it first; on the command line, add imports={module}."
        )
    with torch.random.fork_rng(devices=[]):  # these first weights are discarded
        model = build(name, **header["settings"] | settings)
    for key, tensor in model.state_dict(keep_vars=True).items():
        tensor.data = tensor.data.to(weights.get(key, tensor).dtype)  # keep the stored precision
    try:
        model.load_state_dict(weights)
    except RuntimeError as error:
        raise InputError(f"The weights in {path} do not fit {name}: {error}") from None
    vars(model)["card"] = header["card"]
    return model.eval()
