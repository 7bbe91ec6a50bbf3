"""Several models and methods on the same shops, in one table with 95% intervals."""

import math
from collections.abc import Iterable, Mapping, Sequence
from time import perf_counter
from typing import Any

import numpy as np
import torch
from scipy.special import stdtrit

from hybrid_sched.arrays import Floats
from hybrid_sched.evaluation.contenders import FLOW_SHOPS, Contender
from hybrid_sched.evaluation.shops import Chosen, Evaluation, seen_note
from hybrid_sched.flowshop.features import features
from hybrid_sched.flowshop.heuristics import label_picks
from hybrid_sched.flowshop.problem import FlowShopProblem
from hybrid_sched.io.output import as_csv
from hybrid_sched.io.text import text_table
from hybrid_sched.learning.mix import Batch
from hybrid_sched.nn import DispatchPolicy, Selector
from hybrid_sched.selection.sketch import share_seen
from hybrid_sched.solver import solve
from hybrid_sched.zoo.cards import card_of

_LEGEND = "± gives a 95% interval. A difference whose interval spans 0 may be chance."


class Contest:
    """It gathers each contender's cost on each shop, and its time, by kind of shop."""

    def __init__(
        self, contenders: Sequence[Contender], device: torch.device, samples: int, iterations: int
    ) -> None:
        self.contenders, self._device, self._effort = contenders, device, (samples, iterations)
        self._costs: dict[str, list[Floats]] = {}  # parts of [contenders, shops]
        self._seconds: dict[str, Floats] = {}

    def on_flow_shops(self, chosen: Chosen[Iterable[Sequence[FlowShopProblem]]]) -> Evaluation:
        """Labels are compared if all the contenders have them, and otherwise whole schedules."""
        by_label = all(each.made_for == FLOW_SHOPS for each in self.contenders)
        seen, count = np.zeros(len(self.contenders)), 0
        for shops in chosen.shops:
            self._run(FLOW_SHOPS, shops, None if by_label else "tardy_jobs")
            self._costs[FLOW_SHOPS][-1] /= [_total_weight(shop, by_label) for shop in shops]
            seen += [len(shops) * _share_seen(each, shops) for each in self.contenders]
            count += len(shops)
        notes = list(chosen.notes)
        for each, share in zip(self.contenders, seen / count, strict=True):
            notes += seen_note(share, each.name)
        measure = "Not placed on time" if by_label else "Tardy jobs"
        return self._evaluation({FLOW_SHOPS: measure}, "{:.2%}", chosen.names, notes)

    def on_general_shops(self, chosen: Chosen[Mapping[str, Batch]]) -> Evaluation:
        for kind, (shops, objective) in chosen.shops.items():
            self._run(kind, shops, objective)
        measures = {kind: batch.objective for kind, batch in chosen.shops.items()}
        return self._evaluation(measures, "{:,.2f}", chosen.names, chosen.notes)

    def _run(self, kind: str, shops: Sequence[Any], objective: str | None) -> None:
        costs, seconds = [], self._seconds.setdefault(kind, np.zeros(len(self.contenders)))
        for number, contender in enumerate(self.contenders):
            if not self._costs:  # so that loading and compiling are not timed
                self._cost(contender, [min(shops, key=len)], objective)
            start = perf_counter()
            costs.append(self._cost(contender, shops, objective))
            seconds[number] += perf_counter() - start
        self._costs.setdefault(kind, []).append(np.array(costs, np.float64))

    def _cost(self, each: Contender, shops: Sequence[Any], objective: str | None) -> list[float]:
        """That objective of its checked schedules; or with None, its labels."""
        if objective is not None:
            options = each.options(*self._effort)
            found = solve(shops, each.method, objective=objective, device=self._device, **options)
            return [result.objective for result in found]
        if isinstance(each.model, DispatchPolicy):
            return each.model.label(shops, samples=self._effort[0]).tolist()
        if isinstance(each.model, Selector):
            return label_picks(shops, each.model.select(shops), self._device).tolist()
        return label_picks(shops, [each.method] * len(shops), self._device).tolist()

    def _evaluation(
        self,
        measures: Mapping[str, str],
        number: str,
        names: Sequence[str] | None,
        notes: Sequence[str],
    ) -> Evaluation:
        """`measures` says what each kind's costs are, and `number` is their format."""
        costs = {kind: np.hstack(parts) for kind, parts in self._costs.items()}
        scores = {kind: self._scores(kind, table, measures[kind]) for kind, table in costs.items()}
        tables = [_table(kind, own, number) for kind, own in scores.items()]
        shops = [(kind, shop) for kind, table in costs.items() for shop in range(table.shape[1])]
        columns: dict[str, Sequence[Any]] = {
            "kind": [kind for kind, _ in shops],
            "instance": names or [number for _, number in shops],
        }
        every = zip(self.contenders, np.hstack(list(costs.values())).tolist(), strict=True)
        csv = as_csv(columns | {each.name: row for each, row in every}).decode()
        return Evaluation(scores, "\n\n".join([*tables, _LEGEND]), csv, notes)

    def _scores(self, kind: str, costs: Floats, measure: str) -> dict[str, Any]:
        rows = {
            each.name: _with_interval("cost", own)
            | _with_interval("difference", own - costs[0])
            | {"seconds": float(seconds)}
            for each, own, seconds in zip(self.contenders, costs, self._seconds[kind], strict=True)
        }
        return {"measure": measure, "shops": costs.shape[1], "contenders": rows}


def _with_interval(name: str, values: Floats) -> dict[str, float | None]:
    """The mean, and the ends of Student's interval for it. One value has none."""
    mean, count = float(values.mean()), len(values)
    if count < 2:
        return {name: mean, f"{name}_low": None, f"{name}_high": None}
    margin = float(stdtrit(count - 1, 0.975) * values.std(ddof=1) / math.sqrt(count))
    return {name: mean, f"{name}_low": mean - margin, f"{name}_high": mean + margin}


def _table(kind: str, scores: Mapping[str, Any], number: str) -> str:
    def shown(row: Mapping[str, Any], name: str, sign: str = "") -> str:
        mean, high = number.replace(":", f":{sign}").format(row[name]), row[f"{name}_high"]
        return mean if high is None else f"{mean} ± {number.format(high - row[name])}"

    first = next(iter(scores["contenders"]))
    rows = [
        [
            name,
            shown(row, "cost"),
            "" if name == first else shown(row, "difference", "+"),
            f"{row['seconds']:,.2f}",
        ]
        for name, row in scores["contenders"].items()
    ]
    shops = f"{scores['shops']:,} {kind if kind == FLOW_SHOPS else f'shops: {kind}'}"
    return text_table([shops, scores["measure"], "Against the first", "Seconds"], rows)


def _total_weight(shop: FlowShopProblem, by_label: bool) -> float:
    """What the cost would be if every job were late. A label counts jobs, whatever they weigh."""
    return len(shop) if by_label or shop.weight is None else float(shop.weight.sum()) or 1.0


def _share_seen(contender: Contender, shops: Sequence[FlowShopProblem]) -> float:
    model = contender.model
    if not (isinstance(model, Selector) and model.for_flow_shops):
        return 0.0
    return share_seen(features(shops, model.feature_names), card_of(model).get("trained_on", []))
