"""Line charts of a table's columns against its index."""

from collections.abc import Mapping

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from pandas import DataFrame


def lines(table: DataFrame, xlabel: str, ylabel: str) -> Figure:
    figure, axes = _chart(xlabel, ylabel)
    for name, values in table.items():
        axes.plot(table.index, values, marker="o", markersize=4, label=name)
    figure.legend(loc="outside right upper", frameon=False)
    return figure


def cost_curves(costs: DataFrame, levels: Mapping[str, float]) -> Figure:
    """Each column faintly, its running minimum boldly, and dotted `levels` for comparison."""
    figure, axes = _chart("Iteration", "Cost")
    for name, values in costs.items():
        (best,) = axes.plot(costs.index, values.cummin(), linewidth=2, label=name)
        axes.plot(costs.index, values, color=best.get_color(), alpha=0.3, linewidth=0.7)
    for title, level in levels.items():
        axes.axhline(level, color="black", linestyle=":", label=title)
    axes.set_yscale("log")
    figure.legend(loc="outside right upper", frameon=False)
    return figure


def _chart(xlabel: str, ylabel: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(8, 3.4), layout="constrained")
    axes = figure.subplots()
    axes.set(xlabel=xlabel, ylabel=ylabel)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes
