"""The report: what each section shows, and writing it as one page with its tables and charts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from io import BytesIO
from pathlib import Path

from matplotlib.figure import Figure
from pandas import DataFrame

from hybrid_sched.io.files import write_bytes
from hybrid_sched.plot.curves import cost_curves, lines
from hybrid_sched.reproduce import selection
from hybrid_sched.reproduce.assignment import NETWORKS, assignments
from hybrid_sched.reproduce.study import Settings, run_trials
from hybrid_sched.reproduce.timing import timings

PAGE = "report.html"

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 80em; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }
th, td { padding: 2px 6px; border-bottom: 1px solid #ddd } tbody { white-space: nowrap }
td, thead th { text-align: right } tbody th, th[colspan] { text-align: left; vertical-align: top }
th[colspan] { border-left: 2px solid #999 } div { overflow-x: auto } img { max-width: 100% }
p { max-width: 50em }
"""


@dataclass(frozen=True)
class Section:
    name: str  # of its files
    title: str
    text: str
    table: DataFrame
    chart: Figure | None = None
    decimals: int | None = 2  # None: the table is too long for the page


def sections(
    recipes: Mapping[tuple[str, str], Settings], replicates: int, seeds: Sequence[int]
) -> list[Section]:
    """Run every experiment."""
    trials = run_trials(recipes, replicates, seeds)
    for settings in selection.SETTINGS:
        trials[settings, "hidden 6"] = trials[settings, "all"]

    def hit_rates(number: int, title: str, variant: str, phase: str | None = None) -> Section:
        table = selection.hit_rates(trials, f"gupta_{number}", variant, phase)
        tested = table.drop("overall", level=0).filter(like="test_").T.groupby(level=0, sort=False)
        chart = lines(tested.mean().T.groupby("jobs").mean(), "Jobs", "Test hit rate, %")
        text = "Hit rates. A column is a half of the data and a number of machines."
        return Section(f"table_{number}", title, text, table, chart, decimals=0)

    shares = (
        "best: the share of instances on which it ties the best heuristic. The rest are the mean "
        "and deviation of the share of tardy jobs, overall and by class. The paper's rows match "
        "these heuristics only with N and N' exchanged; row is their number there."
    )
    times = timings(trials["our defaults", "all"][0].model, replicates)
    found, curves = assignments(seeds)
    first_seed = {title: curves[title, seeds[0]] for title in NETWORKS}
    return [
        Section(
            "summary",
            "Gupta, Sexton and Tunc: summary",
            "Test scores. Single best always runs the heuristic with the fewest tardy jobs in "
            "training. The paper's own most frequent winner scores 93.53, or 55.17 when reduced.",
            selection.headline(trials),
        ),
        hit_rates(4, "Table IV: the one-tier network", "all", "tier1"),
        hit_rates(5, "Table V: the two-tier network", "all"),
        Section(
            "table_6",
            "Table VI: all heuristics",
            shares,
            selection.tardy_shares(trials, "gupta_6", "all"),
        ),
        hit_rates(7, "Table VII: the reduced model", "reduced"),
        Section(
            "table_8",
            "Table VIII: the reduced model's heuristics",
            f"{shares} The selector's printed 73.45 is the mean over both halves of the data.",
            selection.tardy_shares(trials, "gupta_8", "reduced"),
        ),
        Section(
            "timing",
            "Figure 3: time",
            f"Microseconds a shop, in batches of {60 * replicates:,}. The paper expects to "
            "select and run in a twentieth of the time of all 20. Here the 20 share one batch, and "
            "the heuristics worth picking are the slow ones.",
            times,
            lines(times, "Jobs", "Microseconds a shop"),
            decimals=1,
        ),
        Section(
            "hidden_sizes",
            "Hidden sizes",
            "The paper found 6 units better than 4, 8 and 10, and prints no figures for them.",
            selection.hidden_sizes(trials),
        ),
        Section(
            "sole_winners",
            "Instances that only one heuristic solves best",
            "Their share of the test set, and the share of them on which that heuristic is picked.",
            selection.sole_winners(trials),
        ),
        Section(
            "optimizers",
            "The genetic algorithm against backpropagation",
            "The paper prefers the genetic algorithm, and prints no comparison. Errors can be "
            "compared only under the same settings, since their targets differ.",
            selection.optimizers(trials),
        ),
        Section(
            "cui_shin_table_2",
            "Cui and Shin: Table 2",
            "The best assignment of Table 1 in 500 iterations, by Eq. 12; the optimum is 17.5. "
            "Paper settings means one network with a hidden unit for each job. Its training "
            "algorithm is not printed, so both use ours.",
            found,
            decimals=3,
        ),
        Section(
            "cui_shin_costs",
            "Cui and Shin: the cost during training",
            "The first seed's cost at each iteration, and the least so far.",
            curves,
            cost_curves(DataFrame(first_seed), {"printed": found["cost"].iloc[0]}),
            decimals=None,
        ),
    ]


def write(parts: Sequence[Section], folder: Path, preface: str, overwrite: bool) -> None:
    """A CSV file for each table and a PNG for each chart, then the page that shows them."""
    title = "Both papers, reproduced"
    page = [f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>']
    page.append(f"<style>{_STYLE}</style><h1>{title}</h1><p>{escape(preface)}</p>")
    for part in parts:
        flat = part.table.set_axis([_joined(column) for column in part.table.columns], axis=1)
        write_bytes(folder / f"{part.name}.csv", flat.round(4).to_csv().encode(), overwrite)
        link = f'<a href="{part.name}.csv">CSV</a>'
        page.append(f"<h2>{escape(part.title)}</h2><p>{escape(part.text)} {link}</p>")
        if part.chart is not None:
            part.chart.savefig(picture := BytesIO(), format="png")
            write_bytes(folder / f"{part.name}.png", picture.getvalue(), overwrite)
            page.append(f'<img src="{part.name}.png" alt="{escape(part.title)}">')
        if part.decimals is not None:
            spaced = part.table.rename(columns=lambda name: str(name).replace("_", " "))
            table = spaced.to_html(
                float_format=f"{{:.{part.decimals}f}}".format, na_rep="", border=0
            )
            page.append(f"<div>{table}</div>")
    write_bytes(folder / PAGE, "\n".join(page).encode(), overwrite)


def _joined(column: object) -> str:
    return ": ".join(map(str, column)) if isinstance(column, tuple) else str(column)
