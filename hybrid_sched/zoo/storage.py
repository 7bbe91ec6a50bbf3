"""Saving and loading models. A file holds weights and plain settings, never code."""

import torch
from torch import nn

from hybrid_sched.errors import InputError
from hybrid_sched.io.files import PathLike
from hybrid_sched.io.tensors import read_tensors, write_tensors
from hybrid_sched.zoo.registry import create_model, registered_name

FORMAT_VERSION = 1


def save_model(model: nn.Module, path: PathLike, overwrite: bool = False) -> None:
    """Write the model's weights, and the settings that rebuild it."""
    header = {"model": registered_name(model), "settings": model.settings}
    write_tensors(path, "model", FORMAT_VERSION, model.state_dict(), header, overwrite)


def load_model(path: PathLike) -> nn.Module:
    """The model in a file, on the CPU and in evaluation mode."""
    weights, header = read_tensors(path, "model", FORMAT_VERSION)
    with torch.random.fork_rng(
        devices=[]
    ):  # the new weights are discarded: draw none of the caller's
        model = create_model(header["model"], **header["settings"])
    try:
        model.load_state_dict(weights, assign=True)
    except RuntimeError as error:
        raise InputError(f"The weights in {path} do not fit {header['model']}: {error}") from None
    return model.eval()
