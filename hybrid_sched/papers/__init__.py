"""The tables printed in the two papers, as package data."""

from importlib.resources import files
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pandas import DataFrame


def printed(name: str) -> "DataFrame":
    """The table in `NAME.csv`. The first line of each file says where it is from."""
    import pandas as pd

    with files(__name__).joinpath(f"{name}.csv").open(encoding="utf-8") as file:
        return pd.read_csv(file, skiprows=1)
